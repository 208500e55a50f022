#include "mismatch.h"

#include "base/text.h"
#include "scenario/steps.h"
#include "timeline.h"
#include "traffic.h"

#include <pawl/gpio.h>
#include <pawl/harness/event.h>

enum { SHOWN_OUTPUT_MAX = 300 };

static const char *level_name(uint64_t level)
{
    return level == PAWL_LEVEL_MODULATED ? "under PWM" : level ? "high" : "low";
}

static char *output_since(const serial_log *log, uint64_t offset)
{
    const uint64_t size = log->size - MIN(offset, log->size);
    if (!size) {
        return NULL;
    }
    const size_t shown = MIN(size, SHOWN_OUTPUT_MAX);
    g_autoptr(GString) bytes = serial_log_read(log, log->size - shown, shown);
    g_autofree char *output = text_quoted(bytes->str, bytes->len);
    return g_strconcat(size > shown ? "..." : "", output, NULL);
}

static char *heard_by_part(const session *run)
{
    for (unsigned i = 0; i < run->post_mortem->len; i++) {
        const pawl_message *each = &g_array_index(run->post_mortem, pawl_message, i);
        if (each->kind == PAWL_MESSAGE_HEARD && each->text.length) {
            return text_quoted(each->text.bytes, each->text.length);
        }
    }
    return NULL;
}

static char *latest_transfer(const session *run, const part *owner)
{
    for (unsigned i = owner ? run->post_mortem->len : 0; i--;) {
        const pawl_message *each = &g_array_index(run->post_mortem, pawl_message, i);
        if (each->kind == PAWL_MESSAGE_RECENT_EVENT && each->event.kind == PAWL_EVENT_TRANSFER &&
            traffic_part(run->test, each) == owner) {
            return traffic_describe(run->test, each);
        }
    }
    return NULL;
}

static void describe(step_mismatch *it, const script_entry *entry)
{
    const step_wording *wording = steps_wording_of(entry->kind);
    if (wording) {
        wording->describe(it);
    } else if (entry->kind == PAWL_STEP_READ_PIN) {
        it->expected_text = g_strdup_printf("%s, which the test reads, is in use", it->pin);
    } else { /* A broken target can blame a step that judges nothing. */
        it->expected_text = g_strdup_printf("`%s` is played", entry->name);
        it->seen_text = g_strdup("the target reports that it failed");
    }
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
    g_autofree char *task = timeline_task_name(run->verdict.text, run->verdict.verdict.seen_us);
    const part *owner = scenario_part_numbered(run->test, step->part);
    g_autofree char *transfer = latest_transfer(run, owner);
    g_autofree char *output =
        owner ? heard_by_part(run) : output_since(&run->serial, run->verdict.verdict.seen);
    step_mismatch it = {
        .step = step,
        .part = owner,
        .text = run->step->text,
        .timed_out = run->verdict.verdict.outcome == PAWL_VERDICT_TIMEOUT,
        .seen = run->verdict.verdict.seen,
        .seen_us = run->verdict.verdict.seen_us,
        .pin = pin,
        .level = level_name(step->level),
        .seen_level = level_name(run->verdict.verdict.seen),
        .duration = duration,
        .seen_time = seen_time,
        .seen_task = task,
        .seen_output = output,
        .seen_transfer = transfer,
    };
    describe(&it, run->step);
    if (run->is_vacuous) {
        g_autofree char *pins = pins_in_use(run);
        g_free(it.seen_text);
        it.seen_text = g_strconcat("nothing claims or drives it in the whole run; ", pins, NULL);
    }
    *expected = it.expected_text;
    *seen = it.seen_text;
}
