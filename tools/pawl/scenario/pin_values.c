#include "pin_values.h"

const part *read_part(step_reader *reader, node *name)
{
    const char *text = document_text(reader->doc, name, NULL);
    const part *found = scenario_part_named(reader->test, name);
    if (name && !reader->test->parts->len) {
        document_fail(reader->doc, name,
                      "unknown part `%.60s`; give its `type` and `pin` under `parts`", text);
    } else if (name && !found) {
        const char *names[PAWL_PARTS_MAX + 1] = {NULL};
        for (unsigned i = 0; i < reader->test->parts->len; i++) {
            names[i] = scenario_part_at(reader->test, i)->name;
        }
        document_fail_unknown(reader->doc, name, "part", names);
    }
    return found;
}

/* Wokwi's names for a part's own pins. Either contact of a button may be the one that is wired. */
static const char *const led_terminals[] = {"C", "A", NULL}; /* By the active level. */
static const char *const button_terminals[] = {"1.l", "1.r", "2.l", "2.r", NULL};

const value_type pin_type = {
    "pin",
    .any_of = ANY_OF(
        &pin_number_type,
        TYPE(.schema = "{'type': 'string', 'pattern': '^(?!(GPIO|GP|gpio|gp)[0-9]+$)[^0-9]'}"),
        TYPE(.words = button_terminals)),
};

static bool is_terminal(node *pin)
{
    return document_match(pin, led_terminals) >= 0 || document_match(pin, button_terminals) >= 0;
}

static void check_terminal(document *doc, const part *owner, node *pin)
{
    const int terminal =
        document_match(pin, part_is_button(owner) ? button_terminals : led_terminals);
    const char *wired = part_is_button(owner) ? "1.l" : led_terminals[owner->active_level];
    if (terminal < 0) {
        document_fail(doc, pin, "give either the part or the pin, or the part's own pin `%s`",
                      wired);
    } else if (!part_is_button(owner) && terminal != owner->active_level) {
        document_fail(doc, pin, "`%s` is active %s, so its `%s` is on pin %u and its `%s` on none",
                      owner->name, owner->active_level ? "high" : "low", wired, owner->pin,
                      led_terminals[terminal]);
    }
}

static unsigned pin_of(document *doc, node *at, const part *owner)
{
    if (owner && owner->pin == PAWL_PIN_COUNT) {
        document_fail(doc, at, "`%s` has no one `pin`; give the pin's number", owner->name);
    }
    return owner ? owner->pin % PAWL_PIN_COUNT : 0;
}

/* A number, or a part's name. As in Wokwi, `part-id` beside a pin names the board, or the part
   whose own pin that is. */
static unsigned read_any_pin(step_reader *reader, const fields *given)
{
    document *doc = reader->doc;
    node *part_id = fields_get(given, "part-id");
    document_text(doc, part_id, NULL); /* Checked even where it is ignored. */
    node *pin = fields_get(given, "pin");
    const char *text = document_text(doc, pin, NULL);
    const bool names_part = scenario_part_named(reader->test, pin);
    if (!pin || scenario_part_named(reader->test, part_id) ||
        (part_id && !names_part && is_terminal(pin))) {
        const part *owner = read_part(reader, part_id);
        if (owner && pin && owner->pin < PAWL_PIN_COUNT) {
            check_terminal(doc, owner, pin);
        }
        return pin_of(doc, part_id, owner);
    }
    if (!names_part && !(reader->test->parts->len && g_ascii_isalpha(text[0]) &&
                         g_ascii_strncasecmp(text, "gp", 2) != 0)) {
        return scenario_read_pin_number(doc, pin);
    }
    return pin_of(doc, pin, read_part(reader, pin));
}

/* A bus carries whole bytes, so its pins have no levels that a step could set or judge. */
unsigned read_pin(step_reader *reader, const fields *given)
{
    const unsigned pin = read_any_pin(reader, given);
    const part *each;
    for (unsigned number = 1; (each = scenario_part_numbered(reader->test, number)); number++) {
        const char *key = part_controller_pin_key(each, pin);
        if (key) {
            document_fail(reader->doc, fields_get(given, "pin") ?: given->value,
                          "pin %u is the `%s` of `%s`, and has no level in a test; use %s", pin,
                          key, each->name,
                          each->kind->bus == PAWL_ON_SERIAL
                              ? "`write-serial` or `wait-serial`"
                              : "`inject-fault` or `expect-transfer`");
        }
    }
    return pin;
}

bool active_level(const step_reader *reader, unsigned pin)
{
    const part *on_pin = scenario_part_on(reader->test, pin);
    return !on_pin || on_pin->active_level;
}

#define LEVEL_WORDS "0", "1", "low", "high", "false", "true", "off", "on"
enum { FIRST_PART_WORD = 6, FLOATING_WORD = 8 };

const value_type level_type = {"level", .words = WORDS(LEVEL_WORDS)};

/* `on` and `off` follow the part on the pin; the other words are plain levels. */
unsigned read_level(step_reader *reader, node *value, unsigned pin, bool may_float)
{
    const int word = document_word(reader->doc, value, "level",
                                   may_float ? WORDS(LEVEL_WORDS, "z") : WORDS(LEVEL_WORDS));
    if (word == FLOATING_WORD) {
        return PAWL_LEVEL_FLOATING;
    }
    return word >= FIRST_PART_WORD ? word % 2 == active_level(reader, pin) : word % 2;
}

pawl_step read_pin_and_level(step_reader *reader, const fields *given, bool may_float)
{
    const unsigned pin = read_pin(reader, given);
    node *value = fields_get(given, "value");
    return (pawl_step){.pin = pin, .level = read_level(reader, value, pin, may_float)};
}
