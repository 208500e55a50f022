#include "part_clashes.h"

#include "control.h"
#include "scenario.h"

/* The pins that it takes, as roles: 1 for its own, and 2 on for those that its bus shares. */
static bool list_roles(const part *one, uint8_t roles[PAWL_PIN_COUNT], unsigned *twice)
{
    uint8_t pins[PAWL_CONTROLS_MAX + sizeof one->wiring.pins];
    unsigned count = 0;
    for (; part_bus_pin_key(one, count); count++) {
        pins[count] = one->wiring.pins[count];
    }
    const unsigned shared = one->kind->bus == PAWL_ON_I2C   ? count
                            : one->kind->bus == PAWL_ON_SPI ? PAWL_CS
                                                            : 0;
    const pawl_control *control;
    for (unsigned i = 0; !one->source && (control = control_at(one, i)); i++) {
        if (control->unit == PAWL_UNIT_PIN) {
            pins[count++] = (uint8_t)*pawl_control_field(one->state, control);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        *twice = pins[i];
        if (roles[pins[i]]) {
            return false;
        }
        roles[pins[i]] = (uint8_t)(i < shared ? sizeof one->wiring.pins * one->kind->bus + i : 1);
    }
    return true;
}

static void check_against(document *doc, node *at, const part *one, const uint8_t *roles,
                          const part *other)
{
    uint8_t others[PAWL_PIN_COUNT] = {0};
    unsigned pin;
    list_roles(other, others, &pin);
    for (pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        if (roles[pin] && others[pin] && (roles[pin] == 1 || roles[pin] != others[pin])) {
            document_fail(doc, at, "pin %u already belongs to `%s`", pin, other->name);
        }
    }
    if (one->wiring.address && one->wiring.address == other->wiring.address &&
        one->wiring.pins[PAWL_SDA] == other->wiring.pins[PAWL_SDA]) {
        document_fail(doc, at, "the address 0x%02X already belongs to `%s`", one->wiring.address,
                      other->name);
    }
    if (one->source && other->source && !g_str_equal(one->source, other->source) &&
        g_str_equal(one->kind->name, other->kind->name)) {
        document_fail(doc, at, "this file and that of `%s` both call their kind `%s`", other->name,
                      one->kind->name);
    }
}

void part_refuse_clashes(const scenario *test, document *doc, node *name, const part *one)
{
    uint8_t roles[PAWL_PIN_COUNT] = {0};
    unsigned twice;
    if (g_ascii_isdigit(one->name[0])) {
        document_fail(doc, name, "a part's name may not start with a digit, as pins do");
    } else if (scenario_part_named(test, name)) {
        document_fail(doc, name, "there are two parts named `%s`", one->name);
    } else if (test->parts->len == PAWL_PARTS_MAX) {
        document_fail(doc, name, "there are more parts than the limit of %d", PAWL_PARTS_MAX);
    } else if (!list_roles(one, roles, &twice)) {
        document_fail(doc, name, "`%s` has pin %u twice", one->name, twice);
    }
    for (unsigned i = 0; i < test->parts->len && !doc->error; i++) {
        check_against(doc, name, one, roles, scenario_part_at(test, i));
    }
}
