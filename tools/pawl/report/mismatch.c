#include "mismatch.h"

#include "base/text.h"
#include "timeline.h"

#include <pawl/gpio.h>

enum { SHOWN_OUTPUT_MAX = 300 };

/* A failed step, with the words that most descriptions need. */
typedef struct {
    const session *run;
    const pawl_step *step;
    bool timed_out;
    uint64_t seen;
    uint64_t seen_us;
    const char *pin;
    const char *level;
    const char *seen_level;
    const char *duration;
    const char *seen_time;
    char *expected_text;
    char *seen_text;
} failure;

static const char *level_name(uint64_t level)
{
    return level ? "high" : "low";
}

static char *resting_level(const failure *it)
{
    return it->seen_us ? g_strdup_printf("it has been %s since %s", it->seen_level, it->seen_time)
                       : g_strdup_printf("it has been %s from the start", it->seen_level);
}

static void describe_level(failure *it)
{
    it->expected_text = g_strdup_printf("%s is %s", it->pin, it->level);
    it->seen_text = resting_level(it);
}

static void describe_wait(failure *it)
{
    it->expected_text = g_strdup_printf("%s is %s within %s", it->pin, it->level, it->duration);
    it->seen_text = resting_level(it);
}

static void describe_hold(failure *it)
{
    it->expected_text = g_strdup_printf("%s stays %s for %s", it->pin, it->level, it->duration);
    it->seen_text = it->seen_us ? g_strdup_printf("it went %s at %s", it->seen_level, it->seen_time)
                                : resting_level(it);
}

static void describe_edge(failure *it, const char *origin)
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

static double percent(const failure *it, uint64_t us)
{
    return 100.0 * (double)us / (double)it->step->duration_us;
}

static void describe_duty(failure *it)
{
    it->expected_text = g_strdup_printf("%s is %s for %g%% to %g%% of %s", it->pin, it->level,
                                        percent(it, it->step->least_us),
                                        MIN(percent(it, it->step->most_us), 100), it->duration);
    it->seen_text = g_strdup_printf("it was %s for %g%% (%s)", it->level, percent(it, it->seen_us),
                                    it->seen_time);
}

static void describe_write(failure *it)
{
    it->expected_text = g_strdup_printf("room for more serial input within %s", it->duration);
    it->seen_text = g_strdup("the firmware has left over 3 KiB of earlier input unread");
}

static void describe_output(failure *it)
{
    const pawl_text text = it->run->step->text;
    g_autofree char *pattern = text_quoted(text.bytes, text.length);
    it->expected_text = g_strdup_printf("serial output %s within %s", pattern, it->duration);

    const uint64_t end = it->run->serial.size;
    const uint64_t size = end - MIN(it->seen, end);
    const size_t shown = MIN(size, SHOWN_OUTPUT_MAX);
    g_autoptr(GString) bytes = serial_log_read(&it->run->serial, end - shown, shown);
    g_autofree char *output = text_quoted(bytes->str, bytes->len);
    it->seen_text =
        g_strdup_printf("%s%s%s", size > shown ? "..." : "", size ? output : "no output",
                        it->seen ? " since the last match" : "");
}

static void describe_order(failure *it)
{
    const pawl_text names = it->run->step->text;
    g_autoptr(GString) order = g_string_new(NULL);
    g_autoptr(GString) ran = g_string_new(NULL);
    const char *awaited = "";
    for (size_t offset = 0; offset < names.length; offset += strlen(names.bytes + offset) + 1) {
        const char *name = names.bytes + offset;
        g_string_append_printf(order, "%s%s", offset ? ", " : "", name);
        if (offset < it->seen) {
            g_string_append_printf(ran, "%s, ", name);
        } else if (offset == it->seen) {
            awaited = name;
        }
    }
    it->expected_text = g_strdup_printf("tasks run in the order %s", order->str);
    g_autofree char *intruder = timeline_task_name(it->run->verdict.text, it->seen_us);
    const char *then = ran->len ? "then " : "";
    it->seen_text =
        it->timed_out
            ? g_strdup_printf("%s%sno run of %s within %s", ran->str, then, awaited, it->duration)
            : g_strdup_printf("%s%s%s in place of %s", ran->str, then, intruder, awaited);
}

static void describe_reading(failure *it)
{
    it->expected_text = g_strdup_printf("%s, which the test reads, is in use", it->pin);
}

static char *pins_in_use(const session *run)
{
    GString *text = g_string_new(run->pins_in_use ? NULL : "no pin is in use");
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        if (run->pins_in_use >> pin & 1) {
            g_autofree char *name = timeline_pin_name(run->test, pin);
            g_string_append_printf(text, "%s%s", text->len ? ", " : "in use: ", name);
        }
    }
    return g_string_free(text, false);
}

void mismatch_append_hint(GString *report, const session *run)
{
    const uint64_t outcome = run->verdict.verdict.outcome;
    if ((outcome == PAWL_VERDICT_MISMATCH || outcome == PAWL_VERDICT_TIMEOUT) && run->step &&
        !run->is_vacuous && session_judges_unused_pin(run, run->step)) {
        g_autofree char *pins = pins_in_use(run);
        g_string_append_printf(report, "  nothing has claimed or driven this pin; %s\n", pins);
    }
}

void mismatch_describe(const session *run, char **expected, char **seen)
{
    const pawl_step *step = &run->step->step;
    g_autofree char *pin = timeline_pin_name(run->test, step->pin);
    g_autofree char *duration = text_duration(step->duration_us);
    g_autofree char *seen_time = text_duration(run->verdict.verdict.seen_us);
    failure it = {
        .run = run,
        .step = step,
        .timed_out = run->verdict.verdict.outcome == PAWL_VERDICT_TIMEOUT,
        .seen = run->verdict.verdict.seen,
        .seen_us = run->verdict.verdict.seen_us,
        .pin = pin,
        .level = level_name(step->level),
        .seen_level = level_name(run->verdict.verdict.seen),
        .duration = duration,
        .seen_time = seen_time,
    };
    switch (run->step->kind) {
    case PAWL_STEP_WAIT_PIN:
        describe_wait(&it);
        break;
    case PAWL_STEP_HOLD:
        describe_hold(&it);
        break;
    case PAWL_STEP_EDGE:
        describe_edge(&it, "the edge or step before");
        break;
    case PAWL_STEP_PULSE:
        describe_edge(&it, step->level ? "it went low" : "it went high");
        break;
    case PAWL_STEP_DUTY:
        describe_duty(&it);
        break;
    case PAWL_STEP_WRITE_SERIAL:
        describe_write(&it);
        break;
    case PAWL_STEP_WAIT_SERIAL:
        describe_output(&it);
        break;
    case PAWL_STEP_ORDER:
        describe_order(&it);
        break;
    case PAWL_STEP_READ_PIN:
        describe_reading(&it);
        break;
    default:
        describe_level(&it);
    }
    if (run->is_vacuous) {
        g_autofree char *pins = pins_in_use(run);
        g_free(it.seen_text);
        it.seen_text = g_strconcat("nothing claims or drives it in the whole run; ", pins, NULL);
    }
    *expected = it.expected_text;
    *seen = it.seen_text;
}
