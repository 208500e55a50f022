/* The steps that drive pins and buttons. */
#include "pin_values.h"

enum { DEFAULT_PRESS_US = 20 * G_TIME_SPAN_MILLISECOND, DEFAULT_BOUNCES = 3 };

static const value_type drive_type = {.any_of = ANY_OF(&level_type, TYPE(.words = WORDS("z")))};
static const value_type control_type = {.words = WORDS("pressed")};
static const value_type pressed_type = {.words = WORDS("0", "1", "false", "true")};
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

/* Drives a pin to `level`. A bounce then goes back to `former` and returns, at even intervals. */
static void emit_change(step_reader *reader, pawl_step change, uint64_t former, node *bounce)
{
    step_emit(reader, PAWL_STEP_SET_PIN, change);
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
    for (uint64_t edge = 1; edge <= edges; edge++) {
        const uint64_t gap_us = length_us * edge / edges - length_us * (edge - 1) / edges;
        step_emit(reader, PAWL_STEP_DELAY, (pawl_step){.duration_us = gap_us});
        step_emit(reader, PAWL_STEP_SET_PIN,
                  (pawl_step){.pin = change.pin, .level = edge % 2 ? former : change.level});
    }
}

static void parse_set_pin(step_reader *reader, const fields *given)
{
    const pawl_step change = read_pin_and_level(reader, given, true);
    node *bounce = fields_get(given, "bounce");
    if (bounce && change.level == PAWL_LEVEL_FLOATING) {
        document_fail(reader->doc, bounce, "`z` cannot bounce; release a button part instead");
    }
    emit_change(reader, change, !change.level, bounce);
}

/* A released button leaves its pin to the firmware's pull, as a real one does. */
static void emit_button(step_reader *reader, node *name, bool pressed, node *bounce)
{
    const part *button = read_part(reader, name);
    if (!button) {
        return;
    }
    if (!button->is_button) {
        document_fail(reader->doc, name, "`%s` is not a button", button->name);
    }
    const uint64_t levels[] = {PAWL_LEVEL_FLOATING, button->active_level};
    emit_change(reader, (pawl_step){.pin = button->pin, .level = levels[pressed]}, levels[!pressed],
                bounce);
}

static void parse_set_control(step_reader *reader, const fields *given)
{
    document *doc = reader->doc;
    document_word(doc, fields_get(given, "control"), "control", control_type.words);
    const int pressed = document_word(doc, fields_get(given, "value"), "value", pressed_type.words);
    emit_button(reader, fields_get(given, "part-id"), pressed % 2, fields_get(given, "bounce"));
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
        .summary = "Presses (1) or releases (0) a button.",
        .takes.keys = KEYS({"part-id", &word_type, .is_required = true},
                           {"control", &control_type, .is_required = true, .alias = "name"},
                           {"value", &pressed_type, .is_required = true}, BOUNCE_KEY),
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
