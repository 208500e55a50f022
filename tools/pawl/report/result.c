#include "result.h"

#include "base/text.h"
#include "mismatch.h"
#include "post_mortem.h"
#include "timeline.h"

#include <pawl/check.h>

#include <inttypes.h>

enum { SOURCE_SHOWN_MAX = 160 };

void result_free(result *outcome)
{
    g_string_free(outcome->serial, true);
    g_array_unref(outcome->measures);
    g_free(outcome->measured_on);
    g_free(outcome->file);
    g_free(outcome->message);
    g_free(outcome->expected);
    g_free(outcome->seen);
    g_free(outcome->report);
    g_free(outcome->search);
    g_clear_pointer(&outcome->caveats, g_ptr_array_unref);
    g_free(outcome);
}

bool result_is_stopped(const result *outcome)
{
    return g_strcmp0(outcome->kind, RESULT_KIND_STOPPED) == 0;
}

void result_add_caveat(result *outcome, const char *sentence)
{
    if (!outcome->caveats) {
        outcome->caveats = g_ptr_array_new_with_free_func(g_free);
    }
    g_ptr_array_add(outcome->caveats, g_strdup(sentence));
}

result *result_of_error(const scenario *test, const GError *error)
{
    result *outcome = g_new(result, 1);
    *outcome = (result){
        .test = test,
        .status = RESULT_ERROR,
        .serial = g_string_new(NULL),
        .measures = measures_new(),
        .kind = "input",
        .message = g_strndup(error->message, strcspn(error->message, "\n")),
        .report = g_strconcat(error->message, "\n", NULL),
    };
    /* Its message starts with the test's path, and then the line if there is one. */
    const char *rest =
        g_str_has_prefix(error->message, test->path) ? error->message + strlen(test->path) : "";
    if (rest[0] == ':' && g_ascii_isdigit(rest[1])) {
        outcome->file = g_strdup(test->path);
        outcome->line = (unsigned)g_ascii_strtoull(rest + 1, NULL, 10);
    }
    return outcome;
}

result *result_of_skip(const scenario *test)
{
    g_autofree char *names = g_strjoinv(", ", test->targets);
    result *outcome = g_new(result, 1);
    *outcome = (result){.test = test,
                        .status = RESULT_SKIPPED,
                        .serial = g_string_new(NULL),
                        .measures = measures_new(),
                        .message = g_strconcat("only for ", names, NULL)};
    return outcome;
}

/* ", round 2 of 3" for each repeat around the step. */
static char *describe_rounds(const session *run)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < run->cursor.depth; i++) {
        const script_entry *repeat =
            &g_array_index(run->test->script, script_entry, run->cursor.repeats[i].index);
        /* The first blink stands before its repeat. */
        const bool is_blink = g_str_equal(repeat->name, "expect-blink");
        g_string_append_printf(text, ", %s %" PRIu64 " of %" PRIu64, is_blink ? "blink" : "round",
                               run->cursor.repeats[i].round + is_blink, repeat->times + is_blink);
    }
    return g_string_free(text, false);
}

static void blame_step(result *outcome, const session *run, const char *time)
{
    g_autofree char *rounds = describe_rounds(run);
    outcome->kind = "step";
    outcome->file = g_strdup(run->test->path);
    outcome->line = run->step->line;
    outcome->is_late = run->verdict.verdict.outcome == PAWL_VERDICT_TIMEOUT &&
                       run->step->kind >= PAWL_STEP_WAIT_PIN && run->step->kind <= PAWL_STEP_PULSE;
    outcome->message = g_strdup_printf("%s failed at %s%s", run->step->name, time, rounds);
    mismatch_describe(run, &outcome->expected, &outcome->seen);
}

static const char *fault_name(uint64_t fault)
{
    static const char *const names[] = {
        [PAWL_FAULT_ASSERT] = "assert",     [PAWL_FAULT_MISUSE] = "misuse",
        [PAWL_FAULT_CRASH] = "crash",       [PAWL_FAULT_DEADLOCK] = "deadlock",
        [PAWL_FAULT_LIVELOCK] = "livelock",
    };
    return fault < G_N_ELEMENTS(names) && names[fault] ? names[fault] : "crash";
}

/* The line tells which task it was. It does not tell the thread, as threads share functions. */
static void append_culprit(GString *text, const session *run)
{
    const uint64_t fault = run->verdict.verdict.seen;
    const pawl_message *task = post_mortem_culprit(run, 0);
    const pawl_message *host = post_mortem_culprit(run, 1);
    if (task && fault != PAWL_FAULT_DEADLOCK &&
        (fault == PAWL_FAULT_MISUSE || task->task.is_thread || host)) {
        g_autofree char *title = timeline_task_title(task);
        g_autofree char *hosts_title = host ? timeline_task_title(host) : NULL;
        g_string_append_printf(text, " in %s%s%s", title, host ? " of " : "",
                               host ? hosts_title : "");
    }
}

/* The primitives word their rules for tasks. */
static void append_reason(GString *text, const session *run)
{
    const pawl_message *culprit = post_mortem_culprit(run, 0);
    const char *reason = run->verdict.text.bytes;
    if (culprit && culprit->task.is_thread && g_str_has_prefix(reason, "a task ")) {
        g_string_append_printf(text, ": a thread %s", reason + strlen("a task "));
    } else {
        g_string_append_printf(text, ": %s", reason);
    }
    const pawl_message *unserved = post_mortem_unserved(run);
    if (unserved && run->verdict.verdict.seen == PAWL_FAULT_DEADLOCK) {
        g_autofree char *title = timeline_task_title(unserved);
        g_string_append_printf(text, "; no thread serves the executor of %s", title);
    }
}

static char *describe_fault(const session *run, const char *time)
{
    const uint64_t fault = run->verdict.verdict.seen;
    const pawl_message *site = post_mortem_site(run, 0);
    const bool is_assertion = fault == PAWL_FAULT_ASSERT && site;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s at %s", is_assertion ? "assertion failed" : fault_name(fault), time);
    append_culprit(text, run);
    if (is_assertion) {
        g_string_append_printf(text, ": %s", site->code.bytes);
        return g_string_free(text, false);
    }
    append_reason(text, run);
    if (fault == PAWL_FAULT_MISUSE && site && site->code.length) {
        g_string_append_printf(text, " (%s)", site->code.bytes);
    }
    const pawl_message *earlier = post_mortem_site(run, 1);
    if (earlier) {
        g_autofree char *file = text_path(earlier->file.bytes);
        g_string_append_printf(text, "; the earlier use is at %s:%" PRIu64, file, earlier->line);
    }
    return g_string_free(text, false);
}

/* A C library has line numbers too, but its source is not here. */
static const location *first_with_source(const GArray *backtrace)
{
    for (unsigned i = 0; i < backtrace->len; i++) {
        if (g_file_test(g_array_index(backtrace, location, i).file, G_FILE_TEST_EXISTS)) {
            return &g_array_index(backtrace, location, i);
        }
    }
    return &g_array_index(backtrace, location, 0);
}

static void blame_firmware(result *outcome, const session *run, const GArray *backtrace,
                           const char *time)
{
    const pawl_message *site = post_mortem_site(run, 0);
    if (site) {
        outcome->file = text_path(site->file.bytes);
        outcome->line = (unsigned)site->line;
    } else if (backtrace->len) {
        const location *culprit = first_with_source(backtrace);
        outcome->file = g_strdup(culprit->file);
        outcome->line = culprit->line;
    }
    if (run->verdict.verdict.outcome == PAWL_VERDICT_EXIT) {
        outcome->kind = "exit";
        outcome->message = g_strdup_printf("the firmware exited with status %d at %s",
                                           (int)run->verdict.verdict.seen, time);
    } else {
        outcome->kind = fault_name(run->verdict.verdict.seen);
        outcome->message = describe_fault(run, time);
    }
}

static void append_cause(GString *report, const result *outcome)
{
    if (outcome->file) {
        g_autofree char *place = image_place(outcome->file, outcome->line);
        g_string_append_printf(report, "%s: ", place);
    }
    g_string_append_printf(report, "%s\n", outcome->message);
    g_autofree char *source = outcome->file ? text_source_line(outcome->file, outcome->line) : NULL;
    if (source) {
        g_string_append_printf(report, "  %u | %.*s\n", outcome->line, SOURCE_SHOWN_MAX, source);
    }
    if (outcome->expected) {
        g_string_append_printf(report, "  expected: %s\n  seen:     %s\n", outcome->expected,
                               outcome->seen);
    }
}

#define WIDE_HOST_CAVEAT                                                                           \
    "This simulator is 64-bit, so `long` and pointers are wider than on the chip. For a 32-bit "   \
    "one, build Pawl on x86-64 with gcc-multilib."

static bool is_on_wide_host(const session *run)
{
    return g_str_equal(run->built->chip->name, "sim") && image_is_64_bit(run->built);
}

static void judge_limits(result *outcome)
{
    const limit_entry *broken =
        measures_judge(outcome->test, outcome->measures, &outcome->expected, &outcome->seen);
    if (broken) {
        outcome->status = RESULT_FAILED;
        outcome->kind = "limit";
        outcome->file = g_strdup(outcome->test->path);
        outcome->line = broken->line;
        outcome->message = g_strdup_printf("the limit on %s is not met, as measured on %s",
                                           measure_names[broken->kind], outcome->measured_on);
        g_autoptr(GString) report = g_string_new(NULL);
        append_cause(report, outcome);
        outcome->report = text_printable(report->str, report->len, true);
    }
}

static char *compose_report(const result *outcome, const session *run, const GArray *backtrace)
{
    g_autoptr(GString) report = g_string_new(NULL);
    append_cause(report, outcome);
    if (!outcome->expected && run->step && run->step->line) {
        g_autofree char *rounds = describe_rounds(run);
        g_string_append_printf(report, "  the next step to finish was %s at %s:%u%s\n",
                               run->step->name, run->test->path, run->step->line, rounds);
    }
    post_mortem_append(report, run, backtrace);
    if (is_on_wide_host(run)) {
        g_string_append(report, "\n" WIDE_HOST_CAVEAT "\n");
    }
    return text_printable(report->str, report->len, true);
}

/* Only the Pico 2 and its model have the erratum. */
static void note_released_inputs(result *outcome, const session *run)
{
    const GArray *script = run->test->script;
    uint32_t driven_high = 0;
    for (unsigned i = 0; i < script->len && !strstr(run->built->chip->name, "pico2"); i++) {
        const script_entry *entry = &g_array_index(script, script_entry, i);
        pawl_step drive;
        if (!part_step_drives_pin(run->test, entry, &drive)) {
            continue;
        }
        const uint32_t bit = 1U << drive.pin;
        if (drive.level == PAWL_LEVEL_FLOATING && driven_high & bit) {
            g_autofree char *caveat = g_strdup_printf(
                "Line %u lets go of pin %u while it is high. On an RP2350 it stays high, even "
                "with the pull-down (erratum E9); `--target pico2-model` shows what follows.",
                entry->line, (unsigned)drive.pin);
            result_add_caveat(outcome, caveat);
            return;
        }
        driven_high = drive.level == 1 ? driven_high | bit : driven_high & ~bit;
    }
}

result *result_of_session(const session *run)
{
    const uint64_t verdict = run->verdict.verdict.outcome;
    const size_t kept = MIN(run->serial.size, RESULT_SERIAL_MAX);
    result *outcome = g_new(result, 1);
    *outcome = (result){
        .test = run->test,
        .status = verdict == PAWL_VERDICT_PASSED ? RESULT_PASSED : RESULT_FAILED,
        .time_us = run->verdict.verdict.time_us,
        .serial = serial_log_read(&run->serial, run->serial.size - kept, kept),
        .serial_size = run->serial.size,
        .measures = measures_of(run),
    };
    outcome->measured_on = outcome->measures->len ? g_strdup(run->built->chip->name) : NULL;
    if (is_on_wide_host(run)) {
        result_add_caveat(outcome, WIDE_HOST_CAVEAT);
    }
    for (unsigned i = 0; i < run->post_mortem->len; i++) {
        const pawl_message *each = &g_array_index(run->post_mortem, pawl_message, i);
        if (each->kind == PAWL_MESSAGE_CAVEAT) {
            g_autofree char *caveat = text_one_line(each->text.bytes);
            result_add_caveat(outcome, caveat);
        }
    }
    if (outcome->status == RESULT_PASSED) {
        note_released_inputs(outcome, run);
        judge_limits(outcome);
        return outcome;
    }

    g_autoptr(GArray) backtrace = post_mortem_backtrace(run);
    g_autofree char *time = text_duration(outcome->time_us);
    if (run->step && (verdict == PAWL_VERDICT_MISMATCH || verdict == PAWL_VERDICT_TIMEOUT)) {
        blame_step(outcome, run, time);
    } else {
        g_autoptr(GArray) culprits = post_mortem_culprits_backtrace(run);
        blame_firmware(outcome, run, culprits->len ? culprits : backtrace, time);
    }
    outcome->report = compose_report(outcome, run, backtrace);
    return outcome;
}
