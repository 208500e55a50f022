/* The steps that reset the chip, and that expect it to reset itself. */
#include "step_reader.h"

const value_type power_cuts_type = {.most = 1000000};

/* In the order of pawl_reset_cause. */
static const value_type outside_cause_type = {.words = WORDS("power", "pin")};
static const value_type own_cause_type = {.words = WORDS("request", "watchdog", "any")};

static void parse_reset(step_reader *reader, const fields *given)
{
    const int cause = document_word(reader->doc, given->value, "reset", outside_cause_type.words);
    step_emit(reader, PAWL_STEP_RESET, (pawl_step){.level = (uint64_t)MAX(cause, 0)});
}

static void parse_expect_reset(step_reader *reader, const fields *given)
{
    const int cause =
        document_word(reader->doc, fields_get(given, "by"), "cause", own_cause_type.words);
    step_emit(reader, PAWL_STEP_WAIT_RESET,
              (pawl_step){.level = PAWL_RESET_BY_REQUEST + (uint64_t)MAX(cause, 0),
                          .duration_us = step_timeout(given)});
}

static void parse_power_cuts(step_reader *reader, const fields *given)
{
    step_emit(reader, PAWL_STEP_CUTS,
              (pawl_step){.level = value_number(reader->doc, given->value, &power_cuts_type)});
}

static const char *reset_named(uint64_t cause)
{
    return cause == PAWL_RESET_BY_REQUEST    ? "a reset that the firmware asks for"
           : cause == PAWL_RESET_BY_WATCHDOG ? "a reset by the watchdog"
                                             : "a reset";
}

static void describe_expect_reset(step_mismatch *it)
{
    it->expected_text = g_strdup_printf("%s within %s", reset_named(it->step->level), it->duration);
    it->seen_text = g_strdup(it->timed_out ? "none" : reset_named(it->seen));
}

const step_descriptor reset_steps[] = {
    {
        .name = "reset",
        .summary = "Starts the firmware again: by its reset `pin`, or by cycling its `power`.",
        .takes.any_of = ANY_OF(&outside_cause_type),
        .parse = parse_reset,
    },
    {
        .name = "expect-reset",
        .summary =
            "The firmware asks for a reset, or its watchdog causes one; it then starts again.",
        .takes.keys =
            KEYS({"by", &own_cause_type, .is_required = true, .stands_alone = true}, TIMEOUT_KEY),
        .parse = parse_expect_reset,
        .mismatch = {PAWL_STEP_WAIT_RESET, describe_expect_reset},
    },
    {
        .name = "power-cuts",
        .summary = "From now on the power may fail so many times, at any moment. 0 ends that.",
        .takes.any_of = ANY_OF(&power_cuts_type),
        .parse = parse_power_cuts,
    },
    {0},
};
