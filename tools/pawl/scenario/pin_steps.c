/* Reads the steps that drive and judge pins. */
#include "base/quantity.h"
#include "step_reader.h"

enum {
    DEFAULT_PRESS_US = 20 * G_TIME_SPAN_MILLISECOND,
    DEFAULT_BOUNCES = 3,
    BOUNCES_MAX = 1000,
    DEFAULT_DUTY_TOLERANCE_PPM = QUANTITY_WHOLE_PPM / 100,
};

static void emit(step_reader *reader, pawl_message_kind kind, pawl_step step)
{
    step_emit(reader, kind, step, (pawl_text){0});
}

static const part *read_part(step_reader *reader, node *name)
{
    const char *text = document_text(reader->doc, name, NULL);
    const part *found = scenario_part_named(reader->test, name);
    if (name && !reader->test->parts->len) {
        document_fail(reader->doc, name,
                      "unknown part `%.60s`; give its `type` and `pin` under `parts`", text);
    } else if (name && !found) {
        const GArray *parts = reader->test->parts;
        g_autofree const char **names = g_new0(const char *, parts->len + 1);
        for (unsigned i = 0; i < parts->len; i++) {
            names[i] = g_array_index(parts, part, i).name;
        }
        document_fail_unknown(reader->doc, name, "part", names);
    }
    return found;
}

/* Wokwi's names for a part's own pins. Either contact of a button may be the one that is wired. */
static const char *const led_terminals[] = {"C", "A", NULL}; /* By the active level. */
static const char *const button_terminals[] = {"1.l", "1.r", "2.l", "2.r", NULL};

static bool is_terminal(node *pin)
{
    return document_match(pin, led_terminals) >= 0 || document_match(pin, button_terminals) >= 0;
}

static void check_terminal(document *doc, const part *owner, node *pin)
{
    const int terminal = document_match(pin, owner->is_button ? button_terminals : led_terminals);
    const char *wired = owner->is_button ? "1.l" : led_terminals[owner->active_level];
    if (terminal < 0) {
        document_fail(doc, pin, "give either the part or the pin, or the part's own pin `%s`",
                      wired);
    } else if (!owner->is_button && terminal != owner->active_level) {
        document_fail(doc, pin, "`%s` is active %s, so its `%s` is on pin %u and its `%s` on none",
                      owner->name, owner->active_level ? "high" : "low", wired, owner->pin,
                      led_terminals[terminal]);
    }
}

/* A number, or a part's name. As in Wokwi, `part-id` beside a pin names the board, or the part
   whose own pin that is. */
static unsigned read_pin(step_reader *reader, node *fields)
{
    document *doc = reader->doc;
    node *part_id = document_optional(doc, fields, "part-id");
    document_text(doc, part_id, NULL); /* Checked even where it is ignored. */
    node *pin = document_either(doc, fields, "pin", "name");
    if (!pin && !part_id) {
        document_required(doc, fields, "pin");
    }
    const char *text = document_text(doc, pin, NULL);
    const bool names_part = scenario_part_named(reader->test, pin);
    if (!pin || scenario_part_named(reader->test, part_id) ||
        (part_id && !names_part && is_terminal(pin))) {
        const part *owner = read_part(reader, part_id);
        if (owner && pin) {
            check_terminal(doc, owner, pin);
        }
        return owner ? owner->pin : 0;
    }
    if (!names_part && !(reader->test->parts->len && g_ascii_isalpha(text[0]) &&
                         g_ascii_strncasecmp(text, "gp", 2) != 0)) {
        return scenario_read_pin_number(doc, pin);
    }
    const part *named = read_part(reader, pin);
    return named ? named->pin : 0;
}

/* A key that must be there, under one of its two names. */
static node *required_either(document *doc, node *fields, const char *key, const char *alias)
{
    node *value = document_either(doc, fields, key, alias);
    return value ? value : document_required(doc, fields, key);
}

static bool active_level(const step_reader *reader, unsigned pin)
{
    const part *on_pin = scenario_part_on(reader->test, pin);
    return !on_pin || on_pin->active_level;
}

#define LEVEL_WORDS "0", "1", "low", "high", "false", "true", "off", "on"
enum { FIRST_PART_WORD = 6, FLOATING_WORD = 8 };

/* `on` and `off` follow the part on the pin; the other words are plain levels. */
static unsigned read_level(step_reader *reader, node *value, unsigned pin, bool may_float)
{
    const int word = document_word(reader->doc, value, "level",
                                   may_float ? WORDS(LEVEL_WORDS, "z") : WORDS(LEVEL_WORDS));
    if (word == FLOATING_WORD) {
        return PAWL_LEVEL_FLOATING;
    }
    return word >= FIRST_PART_WORD ? word % 2 == active_level(reader, pin) : word % 2;
}

static pawl_step read_pin_and_level(step_reader *reader, node *fields, bool may_float)
{
    const unsigned pin = read_pin(reader, fields);
    node *value = required_either(reader->doc, fields, "value", "expected");
    return (pawl_step){.pin = pin, .level = read_level(reader, value, pin, may_float)};
}

/* Drives a pin to `level`. A bounce then goes back to `former` and returns, at even intervals. */
static void emit_change(step_reader *reader, pawl_step change, uint64_t former, node *bounce)
{
    emit(reader, PAWL_STEP_SET_PIN, change);
    if (!bounce) {
        return;
    }
    document *doc = reader->doc;
    node *length = bounce;
    uint64_t times = DEFAULT_BOUNCES;
    if (node_is_mapping(bounce)) {
        document_keys(doc, bounce, WORDS("for", "times"));
        length = document_required(doc, bounce, "for");
        node *count = document_optional(doc, bounce, "times");
        times = count ? document_number(doc, count, 1, BOUNCES_MAX) : times;
    }
    const uint64_t length_us = document_duration(doc, length);
    const uint64_t edges = 2 * times;
    for (uint64_t edge = 1; edge <= edges; edge++) {
        const uint64_t gap_us = length_us * edge / edges - length_us * (edge - 1) / edges;
        emit(reader, PAWL_STEP_DELAY, (pawl_step){.duration_us = gap_us});
        emit(reader, PAWL_STEP_SET_PIN,
             (pawl_step){.pin = change.pin, .level = edge % 2 ? former : change.level});
    }
}

void step_set_pin(step_reader *reader, node *value)
{
    document_keys(reader->doc, value, WORDS("pin", "part-id", "value", "bounce"));
    const pawl_step change = read_pin_and_level(reader, value, true);
    node *bounce = document_optional(reader->doc, value, "bounce");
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

void step_set_control(step_reader *reader, node *value)
{
    document *doc = reader->doc;
    document_keys(doc, value, WORDS("part-id", "control", "name", "value", "bounce"));
    document_word(doc, required_either(doc, value, "control", "name"), "control", WORDS("pressed"));
    const int pressed = document_word(doc, document_required(doc, value, "value"), "value",
                                      WORDS("0", "1", "false", "true"));
    emit_button(reader, document_required(doc, value, "part-id"), pressed % 2,
                document_optional(doc, value, "bounce"));
}

void step_press(step_reader *reader, node *value)
{
    document *doc = reader->doc;
    node *name = value;
    if (node_is_mapping(value)) {
        document_keys(doc, value, WORDS("part-id", "for", "bounce"));
        name = document_required(doc, value, "part-id");
    }
    node *length = document_optional(doc, value, "for");
    node *bounce = document_optional(doc, value, "bounce");
    emit_button(reader, name, true, bounce);
    emit(reader, PAWL_STEP_DELAY,
         (pawl_step){.duration_us = length ? document_duration(doc, length) : DEFAULT_PRESS_US});
    emit_button(reader, name, false, bounce);
}

void step_expect_pin(step_reader *reader, node *value)
{
    document_keys(reader->doc, value, WORDS("pin", "name", "part-id", "value", "expected"));
    emit(reader, PAWL_STEP_EXPECT_PIN, read_pin_and_level(reader, value, false));
}

void step_wait_pin(step_reader *reader, node *value)
{
    document_keys(reader->doc, value,
                  WORDS("pin", "name", "part-id", "value", "expected", "timeout"));
    pawl_step step = read_pin_and_level(reader, value, false);
    step.duration_us = step_timeout(reader, value);
    emit(reader, PAWL_STEP_WAIT_PIN, step);
}

static uint64_t required_duration(step_reader *reader, node *fields, const char *key)
{
    return document_duration(reader->doc, document_required(reader->doc, fields, key));
}

void step_expect_hold(step_reader *reader, node *value)
{
    document_keys(reader->doc, value, WORDS("pin", "part-id", "value", "for"));
    pawl_step step = read_pin_and_level(reader, value, false);
    step.duration_us = required_duration(reader, value, "for");
    emit(reader, PAWL_STEP_HOLD, step);
}

static pawl_step bounded(pawl_step step, uint64_t nominal_us, uint64_t tolerance_us)
{
    step.least_us = nominal_us - MIN(tolerance_us, nominal_us);
    step.most_us = nominal_us + tolerance_us;
    return step;
}

/* The tolerance is a duration, or a share of the nominal time; none is zero. */
static pawl_step timed(step_reader *reader, pawl_step step, uint64_t nominal_us, node *tolerance)
{
    const bool is_share = strchr(document_text(reader->doc, tolerance, NULL), '%');
    return bounded(step, nominal_us,
                   is_share ? quantity_share(nominal_us, document_percent(reader->doc, tolerance))
                            : document_duration(reader->doc, tolerance));
}

void step_expect_edges(step_reader *reader, node *value)
{
    document *doc = reader->doc;
    document_keys(doc, value, WORDS("pin", "part-id", "edges", "tolerance"));
    const unsigned pin = read_pin(reader, value);
    node *edges = document_required(doc, value, "edges");
    node *common_tolerance = document_optional(doc, value, "tolerance");
    timed(reader, (pawl_step){0}, 0, common_tolerance); /* Checked even if no edge uses it. */
    for (size_t i = 0; i < document_items(doc, edges, "edges"); i++) {
        node *edge = node_item(edges, i);
        document_keys(doc, edge, WORDS("value", "after", "tolerance"));
        const unsigned level =
            read_level(reader, document_required(doc, edge, "value"), pin, false);
        node *tolerance = document_optional(doc, edge, "tolerance");
        reader->at = edge;
        emit(reader, PAWL_STEP_EDGE,
             timed(reader, (pawl_step){.pin = pin, .level = level},
                   required_duration(reader, edge, "after"),
                   tolerance ? tolerance : common_tolerance));
    }
}

void step_expect_blink(step_reader *reader, node *value)
{
    document *doc = reader->doc;
    document_keys(doc, value,
                  WORDS("pin", "part-id", "on", "off", "times", "tolerance", "timeout"));
    const unsigned pin = read_pin(reader, value);
    const pawl_step on = {.pin = pin, .level = active_level(reader, pin)};
    const pawl_step off = {.pin = pin, .level = !on.level};
    node *tolerance = document_optional(doc, value, "tolerance");
    const pawl_step goes_off =
        timed(reader, off, required_duration(reader, value, "on"), tolerance);
    const pawl_step goes_on = timed(reader, on, required_duration(reader, value, "off"), tolerance);
    const uint64_t times = step_times(reader, document_required(doc, value, "times"));

    emit(reader, PAWL_STEP_WAIT_PIN,
         (pawl_step){.pin = pin, .level = on.level, .duration_us = step_timeout(reader, value)});
    emit(reader, PAWL_STEP_PULSE, goes_off);
    if (times > 1) {
        step_begin_repeat(reader, times - 1);
        emit(reader, PAWL_STEP_PULSE, goes_on);
        emit(reader, PAWL_STEP_PULSE, goes_off);
        step_end_repeat(reader, times - 1);
    }
    /* The last gap has no edge to end it, so it need only be long enough. */
    if (goes_on.least_us) {
        emit(reader, PAWL_STEP_HOLD,
             (pawl_step){.pin = pin, .level = off.level, .duration_us = goes_on.least_us});
    }
}

void step_expect_duty(step_reader *reader, node *value)
{
    document *doc = reader->doc;
    document_keys(doc, value, WORDS("pin", "part-id", "duty", "for", "tolerance"));
    const unsigned pin = read_pin(reader, value);
    const uint64_t window_us = required_duration(reader, value, "for");
    if (!window_us) {
        document_fail(doc, value, "a duty cycle needs some time to be measured in");
    }
    const uint64_t duty_ppm = document_percent(doc, document_required(doc, value, "duty"));
    node *tolerance = document_optional(doc, value, "tolerance");
    const uint64_t tolerance_ppm =
        tolerance ? document_percent(doc, tolerance) : DEFAULT_DUTY_TOLERANCE_PPM;
    emit(reader, PAWL_STEP_DUTY,
         bounded(
             (pawl_step){.pin = pin, .level = active_level(reader, pin), .duration_us = window_us},
             quantity_share(window_us, duty_ppm), quantity_share(window_us, tolerance_ppm)));
}
