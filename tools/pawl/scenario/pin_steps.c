/* The steps that judge pins. */
#include "base/quantity.h"
#include "base/text.h"
#include "pin_values.h"

enum { DEFAULT_DUTY_TOLERANCE_PPM = QUANTITY_WHOLE_PPM / 100 };

#define TOLERANCE_KEY                                                                              \
    {                                                                                              \
        "tolerance", .type = &tolerance_type                                                       \
    }

/* With Wokwi's second names. */
#define PIN_AND_LEVEL_KEYS                                                                         \
    PIN_KEYS_WITH_ALIAS("name"),                                                                   \
    {                                                                                              \
        "value", &level_type, .is_required = true, .alias = "expected"                             \
    }

static const value_type tolerance_type = {"tolerance",
                                          .any_of = ANY_OF(&duration_type, &percentage_type)};
static const value_type edge_type = {
    .keys = KEYS({"value", &level_type, .is_required = true},
                 {"after", &duration_type, .is_required = true}, TOLERANCE_KEY),
};

static uint64_t duration_of(const fields *given, const char *key)
{
    return document_duration(given->doc, fields_get(given, key));
}

static void parse_expect_pin(step_reader *reader, const fields *given)
{
    step_emit(reader, PAWL_STEP_EXPECT_PIN, read_pin_and_level(reader, given, false));
}

static void parse_wait_pin(step_reader *reader, const fields *given)
{
    pawl_step step = read_pin_and_level(reader, given, false);
    step.duration_us = step_timeout(given);
    step_emit(reader, PAWL_STEP_WAIT_PIN, step);
}

static void parse_expect_hold(step_reader *reader, const fields *given)
{
    pawl_step step = read_pin_and_level(reader, given, false);
    step.duration_us = duration_of(given, "for");
    step_emit(reader, PAWL_STEP_HOLD, step);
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

static void parse_expect_edges(step_reader *reader, const fields *given)
{
    document *doc = reader->doc;
    const unsigned pin = read_pin(reader, given);
    node *edges = fields_get(given, "edges");
    node *common_tolerance = fields_get(given, "tolerance");
    timed(reader, (pawl_step){0}, 0, common_tolerance); /* Checked even if no edge uses it. */
    for (size_t i = 0; i < document_items(doc, edges, "edges"); i++) {
        const fields edge = fields_read(doc, node_item(edges, i), edge_type.keys);
        const unsigned level = read_level(reader, fields_get(&edge, "value"), pin, false);
        node *tolerance = fields_get(&edge, "tolerance");
        reader->at = edge.value;
        step_emit(reader, PAWL_STEP_EDGE,
                  timed(reader, (pawl_step){.pin = pin, .level = level},
                        duration_of(&edge, "after"), tolerance ? tolerance : common_tolerance));
    }
}

static void parse_expect_blink(step_reader *reader, const fields *given)
{
    const unsigned pin = read_pin(reader, given);
    const pawl_step on = {.pin = pin, .level = active_level(reader, pin)};
    const pawl_step off = {.pin = pin, .level = !on.level};
    node *tolerance = fields_get(given, "tolerance");
    const pawl_step goes_off = timed(reader, off, duration_of(given, "on"), tolerance);
    const pawl_step goes_on = timed(reader, on, duration_of(given, "off"), tolerance);
    const uint64_t times = value_number(reader->doc, fields_get(given, "times"), &times_type);

    step_emit(reader, PAWL_STEP_WAIT_PIN,
              (pawl_step){.pin = pin, .level = on.level, .duration_us = step_timeout(given)});
    step_emit(reader, PAWL_STEP_PULSE, goes_off);
    if (times > 1) {
        step_begin_repeat(reader, times - 1);
        step_emit(reader, PAWL_STEP_PULSE, goes_on);
        step_emit(reader, PAWL_STEP_PULSE, goes_off);
        step_end_repeat(reader, times - 1);
    }
    /* The last gap has no edge to end it, so it need only be long enough. */
    if (goes_on.least_us) {
        step_emit(reader, PAWL_STEP_HOLD,
                  (pawl_step){.pin = pin, .level = off.level, .duration_us = goes_on.least_us});
    }
}

static void parse_expect_duty(step_reader *reader, const fields *given)
{
    document *doc = reader->doc;
    const unsigned pin = read_pin(reader, given);
    const uint64_t window_us = duration_of(given, "for");
    if (!window_us) {
        document_fail(doc, given->value, "a duty cycle needs some time to be measured in");
    }
    const uint64_t duty_ppm = document_percent(doc, fields_get(given, "duty"));
    node *tolerance = fields_get(given, "tolerance");
    const uint64_t tolerance_ppm =
        tolerance ? document_percent(doc, tolerance) : DEFAULT_DUTY_TOLERANCE_PPM;
    step_emit(
        reader, PAWL_STEP_DUTY,
        bounded(
            (pawl_step){.pin = pin, .level = active_level(reader, pin), .duration_us = window_us},
            quantity_share(window_us, duty_ppm), quantity_share(window_us, tolerance_ppm)));
}

static char *resting_level(const step_mismatch *it)
{
    return it->seen_us ? g_strdup_printf("it has been %s since %s", it->seen_level, it->seen_time)
                       : g_strdup_printf("it has been %s from the start", it->seen_level);
}

static void describe_level(step_mismatch *it)
{
    it->expected_text = g_strdup_printf("%s is %s", it->pin, it->level);
    it->seen_text = resting_level(it);
}

static void describe_wait(step_mismatch *it)
{
    it->expected_text = g_strdup_printf("%s is %s within %s", it->pin, it->level, it->duration);
    it->seen_text = resting_level(it);
}

static void describe_hold(step_mismatch *it)
{
    it->expected_text = g_strdup_printf("%s stays %s for %s", it->pin, it->level, it->duration);
    it->seen_text = it->seen_us ? g_strdup_printf("it went %s at %s", it->seen_level, it->seen_time)
                                : resting_level(it);
}

static void describe_change(step_mismatch *it, const char *origin)
{
    g_autofree char *least = text_duration(it->step->least_us);
    g_autofree char *most = text_duration(it->step->most_us);
    const bool is_exact = it->step->least_us == it->step->most_us;
    it->expected_text = g_strdup_printf("%s goes %s %s%s%s after %s", it->pin, it->level, least,
                                        is_exact ? "" : " to ", is_exact ? "" : most, origin);
    it->seen_text = it->timed_out
                        ? resting_level(it)
                        : g_strdup_printf("it went %s after %s", it->seen_level, it->seen_time);
}

static void describe_edge(step_mismatch *it)
{
    describe_change(it, "the edge or step before");
}

static void describe_pulse(step_mismatch *it)
{
    describe_change(it, it->step->level ? "it went low" : "it went high");
}

static double percent(const step_mismatch *it, uint64_t us)
{
    return 100.0 * (double)us / (double)it->step->duration_us;
}

static void describe_duty(step_mismatch *it)
{
    it->expected_text = g_strdup_printf("%s is %s for %g%% to %g%% of %s", it->pin, it->level,
                                        percent(it, it->step->least_us),
                                        MIN(percent(it, it->step->most_us), 100), it->duration);
    it->seen_text = g_strdup_printf("it was %s for %g%% (%s)", it->level, percent(it, it->seen_us),
                                    it->seen_time);
}

const step_descriptor pin_steps[] = {
    {
        .name = "expect-pin",
        .summary = "The pin has the level now.",
        .takes.keys = KEYS(PIN_AND_LEVEL_KEYS),
        .parse = parse_expect_pin,
        .mismatch = {PAWL_STEP_EXPECT_PIN, describe_level},
    },
    {
        .name = "wait-pin",
        .summary = "The pin has the level, or gets it in time.",
        .takes.keys = KEYS(PIN_AND_LEVEL_KEYS, TIMEOUT_KEY),
        .parse = parse_wait_pin,
        .mismatch = {PAWL_STEP_WAIT_PIN, describe_wait},
    },
    {
        .name = "expect-hold",
        .summary = "The pin has the level and keeps it.",
        .takes.keys = KEYS(PIN_KEYS, {"value", &level_type, .is_required = true},
                           {"for", &duration_type, .is_required = true}),
        .parse = parse_expect_hold,
        .mismatch = {PAWL_STEP_HOLD, describe_hold},
    },
    {
        .name = "expect-edges",
        .summary = "The pin's next edges are those listed.",
        .takes.keys = KEYS(PIN_KEYS, {"edges", TYPE(.items = &edge_type), .is_required = true},
                           TOLERANCE_KEY),
        .parse = parse_expect_edges,
        .mismatch = {PAWL_STEP_EDGE, describe_edge},
    },
    {
        .name = "expect-blink",
        .summary = "The pin blinks with these lengths.",
        .takes.keys = KEYS(PIN_KEYS, {"on", &duration_type, .is_required = true},
                           {"off", &duration_type, .is_required = true},
                           {"times", &times_type, .is_required = true}, TOLERANCE_KEY, TIMEOUT_KEY),
        .parse = parse_expect_blink,
        .mismatch = {PAWL_STEP_PULSE, describe_pulse},
    },
    {
        .name = "expect-duty",
        .summary = "The pin is on for this share of the time.",
        .takes.keys = KEYS(PIN_KEYS, {"duty", &percentage_type, .is_required = true},
                           {"for", &duration_type, .is_required = true},
                           {"tolerance", .type = &percentage_type}),
        .parse = parse_expect_duty,
        .mismatch = {PAWL_STEP_DUTY, describe_duty},
    },
    {0},
};
