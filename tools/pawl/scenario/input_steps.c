/* The steps that drive pins and controls. */
#include "control.h"
#include "pin_values.h"

enum { DEFAULT_PRESS_US = 20 * G_TIME_SPAN_MILLISECOND, DEFAULT_BOUNCES = 3 };

static const value_type drive_type = {.any_of = ANY_OF(&level_type, TYPE(.words = WORDS("z")))};
static const value_type bounces_type = {.least = 1, .most = 1000};
static const value_type bounce_type = {
    "bounce",
    .keys = KEYS({"for", &duration_type, .is_required = true, .stands_alone = true},
                 {"times", .type = &bounces_type}),
};

#define BOUNCE_KEY                                                                                 \
    {                                                                                              \
        "bounce", .type = &bounce_type                                                             \
    }

/* One end of a contact's travel: a pin's level, or a value of a part's control. */
typedef struct {
    const part *owner;
    const pawl_control *control;
    unsigned pin;
    int32_t value;
} position;

static void emit_position(step_reader *reader, position at)
{
    if (at.owner) {
        step_emit_values(reader, at.owner, at.control, 0, &at.value, 1);
    } else {
        step_emit(reader, PAWL_STEP_SET_PIN,
                  (pawl_step){.pin = at.pin, .level = (uint64_t)at.value});
    }
}

/* For the search: the one that was emitted last. */
static void mark_edge(step_reader *reader, uint64_t mark, uint64_t length_us)
{
    GArray *script = reader->test->script;
    if (!reader->doc->error) {
        pawl_step *edge = &g_array_index(script, script_entry, script->len - 1).step;
        edge->most_us = mark;
        edge->duration_us = length_us;
    }
}

/* A bounce then goes back to the other end and returns, at even intervals. */
static void emit_change(step_reader *reader, position change, node *bounce)
{
    emit_position(reader, change);
    if (!bounce) {
        return;
    }
    document *doc = reader->doc;
    const fields given = fields_read(doc, bounce, bounce_type.keys);
    node *length = fields_get(&given, "for");
    node *count = fields_get(&given, "times");
    const uint64_t times = count ? value_number(doc, count, &bounces_type) : DEFAULT_BOUNCES;
    const uint64_t length_us = document_duration(doc, length);
    const uint64_t edges = 2 * times;
    mark_edge(reader, edges, length_us);
    for (uint64_t edge = 1; edge <= edges; edge++) {
        const uint64_t gap_us = length_us * edge / edges - length_us * (edge - 1) / edges;
        step_emit(reader, PAWL_STEP_DELAY, (pawl_step){.duration_us = gap_us});
        change.value = !change.value;
        emit_position(reader, change);
        mark_edge(reader, PAWL_ONLY_BOUNCES, 0);
    }
}

static void parse_set_pin(step_reader *reader, const fields *given)
{
    const pawl_step change = read_pin_and_level(reader, given, true);
    node *bounce = fields_get(given, "bounce");
    if (bounce && change.level == PAWL_LEVEL_FLOATING) {
        document_fail(reader->doc, bounce, "`z` cannot bounce; release a button part instead");
    }
    emit_change(reader, (position){.pin = (unsigned)change.pin, .value = (int32_t)change.level},
                bounce);
}

static void emit_button(step_reader *reader, node *name, bool pressed, node *bounce)
{
    const part *button = read_part(reader, name);
    const pawl_control *control = button ? control_pressed(button) : NULL;
    if (control) {
        emit_change(reader, (position){button, control, .value = pressed}, bounce);
    } else if (button) {
        document_fail(reader->doc, name, "`%s` is not a button", button->name);
    }
}

static void parse_set_control(step_reader *reader, const fields *given)
{
    document *doc = reader->doc;
    const part *owner = read_part(reader, fields_get(given, "part-id"));
    node *name = fields_get(given, "control");
    if (owner && document_match(name, WORDS("pressed")) == 0 && !control_pressed(owner) &&
        !owner->source) {
        document_fail(doc, name, "`%s` is not a button", owner->name);
    }
    const pawl_control *control = owner ? control_read(doc, owner, name) : NULL;
    if (!control) {
        return;
    }
    node *value = fields_get(given, "value");
    node *bounce = fields_get(given, "bounce");
    if (control->access == PAWL_READ_ONLY) {
        document_fail(doc, name, "`%s` can be read, but not set", control->name);
    } else if (bounce && (control->unit != PAWL_UNIT_FLAG || pawl_control_is_list(control))) {
        document_fail(doc, bounce, "only a control that is true or false can bounce");
    }
    g_autoptr(GArray) values = control_read_values(doc, owner, control, value);
    const int32_t *numbers = (const int32_t *)values->data;
    const uint32_t first =
        control_read_index(doc, owner, control, fields_get(given, "at"), value, values->len);
    if (bounce && !doc->error) {
        emit_change(reader, (position){owner, control, .value = *numbers}, bounce);
    } else {
        step_emit_values(reader, owner, control, first, numbers, values->len);
    }
}

static void parse_press(step_reader *reader, const fields *given)
{
    document *doc = reader->doc;
    node *name = fields_get(given, "part-id");
    node *length = fields_get(given, "for");
    node *bounce = fields_get(given, "bounce");
    emit_button(reader, name, true, bounce);
    step_emit(
        reader, PAWL_STEP_DELAY,
        (pawl_step){.duration_us = length ? document_duration(doc, length) : DEFAULT_PRESS_US});
    emit_button(reader, name, false, bounce);
}

const step_descriptor input_steps[] = {
    {
        .name = "set-pin",
        .summary = "Drives a pin; `z` lets go of it.",
        .takes.keys = KEYS(PIN_KEYS, {"value", &drive_type, .is_required = true}, BOUNCE_KEY),
        .parse = parse_set_pin,
    },
    {
        .name = "set-control",
        .summary = "Sets a part's control, such as whether a button is `pressed`.",
        .takes.keys = KEYS({"part-id", &word_type, .is_required = true},
                           {"control", &word_type, .is_required = true, .alias = "name"},
                           {"at", .type = &index_type},
                           {"value", TYPE(.any_of = ANY_OF(&word_type, TYPE(.items = &word_type))),
                            .is_required = true},
                           BOUNCE_KEY),
        .parse = parse_set_control,
    },
    {
        .name = "press",
        .summary = "Presses a button, holds it, and releases it.",
        .takes.keys = KEYS({"part-id", &word_type, .is_required = true, .stands_alone = true},
                           {"for", .type = &duration_type}, BOUNCE_KEY),
        .parse = parse_press,
    },
    {0},
};
