#include "hints.h"

#include "base/text.h"

#include <inttypes.h>

G_GNUC_PRINTF(2, 3) static void add(finding *found, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(found->hints, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void add_wrap(finding *found, uint64_t uptime_us, uint64_t tick_us, bool is_race)
{
    enum { MILLI = 1000 };
    const uint64_t halves = (uptime_us >> JOB_WRAP_BITS) + 1;
    const bool is_micro = halves % MILLI, is_signed = (is_micro ? halves : halves / MILLI) % 2;
    const uint64_t count_us = is_micro ? 1 : tick_us ?: MILLI;
    const uint64_t first_us = count_us << (JOB_WRAP_BITS + !is_signed);
    const bool takes_days = first_us >= 2 * G_TIME_SPAN_DAY;
    const char *cure = is_race
                           ? "Compare only the differences of times, and use a critical section "
                             "for a shared time of 64 bits"
                       : tick_us ? "Compare only the differences of times"
                                 : "Use pawl_instant, or compare only the differences of times";
    add(found,
        "In this run the clock starts late, and a%s 32-bit count of %s wraps, as it does after "
        "%" PRIu64 " %s. %s. If your firmware never runs for so long, give --uptime.",
        is_signed ? " signed" : "",
        is_micro  ? "microseconds"
        : tick_us ? "ticks"
                  : "milliseconds",
        first_us / (takes_days ? G_TIME_SPAN_DAY : G_TIME_SPAN_MINUTE),
        takes_days ? "days" : "minutes", cure);
}

static void add_conditions(finding *found, const search_job *job)
{
    const job_conditions *conditions = &job->findings[0].conditions;
    if (conditions->uptime_us) {
        add_wrap(found, conditions->uptime_us, job->progress.count_us,
                 job->findings[0].interruptions);
    }
    if (job->progress.grounds.paced_mhz) {
        add(found,
            "In this run long computations take time, at one instruction a cycle and %" PRIu64
            " MHz. If your chip is faster, give its `clock-hz`.",
            job->progress.grounds.paced_mhz);
    }
    if (conditions->flags & JOB_FLOATS) {
        add(found, "In this run an input that has no pull reads high while nothing drives it. Give "
                   "it a pull. If your board has a resistor there, give the button `resistor: "
                   "true`, or use `set-pin` with 0 in place of `z`.");
    }
    if (conditions->flags & JOB_WORN) {
        add(found, "In this run flash is as slow as a worn W25Q may be: 400 ms for an erase, and "
                   "3 ms for a write. If yours never is, give --typical-flash.");
    }
}

void hints_add(finding *found, const prepared_job *work)
{
    const job_grounds *grounds = &work->job->progress.grounds;
    add_conditions(found, work->job);
    if (grounds->stall_us) {
        g_autofree char *time = text_duration(grounds->stall_us);
        add(found,
            "This rests on running code being held up for %s. If yours never is, give --stall "
            "less than that.",
            time);
    }
    if (grounds->has_loose_stimulus) {
        g_autofree char *time = text_duration(grounds->loose_due_us);
        add(found,
            "This rests on the stimulus of %s not coming at that time. If yours always does, give "
            "--on-time.",
            time);
    }
    if (grounds->has_shifted_phase) {
        add(found, "This rests on a part's edges having another phase. If yours are locked to the "
                   "firmware's clock, give --on-time.");
    }
    if (grounds->has_run_on) {
        add(found, "If that only takes very many sleeps, give a larger --patience.");
    }
    if (grounds->has_run_out && !work->played.script->len) {
        add(found, "If the firmware is meant to idle for good once its firings have come, give it "
                   "an end, as with --until 1s.");
    }
}
