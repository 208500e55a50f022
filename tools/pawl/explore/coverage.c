#include "coverage.h"

#include "base/text.h"
#include "story.h"

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* ---- Handlers ---- */

static GPtrArray *victims_of(exploration *search, const image *built, uint32_t function)
{
    g_autofree char *name = story_function_name(built, function);
    if (!name) {
        return NULL;
    }
    for (unsigned i = 0; i < search->handlers->len; i++) {
        const handler_coverage *known = &g_array_index(search->handlers, handler_coverage, i);
        if (g_str_equal(known->name, name)) {
            return known->victims;
        }
    }
    const handler_coverage added = {g_steal_pointer(&name), g_ptr_array_new_with_free_func(g_free)};
    g_array_append_val(search->handlers, added);
    return added.victims;
}

static char *victim_named(const image *built, const job_preemption *seen)
{
    switch (seen->victim) {
    case VICTIM_SLEEP:
        return g_strdup(COVERAGE_SLEEP);
    case VICTIM_MAIN:
        return g_strdup("main");
    case VICTIM_TASK:
        return g_strndup(seen->task, sizeof seen->task);
    default:
        return story_function_name(built, seen->handler) ?: g_strdup(COVERAGE_OWN_HANDLER);
    }
}

/* Workers come upon them in any order, so all is sorted. */
static void tell_handlers(exploration *search, const prepared_job *work)
{
    const job_coverage *seen = &work->job->progress.coverage;
    for (size_t line = 0; line < JOB_LINES_MAX; line++) {
        victims_of(search, work->built, seen->lines[line].handler);
    }
    for (size_t i = 0; i < seen->preemption_count; i++) {
        GPtrArray *victims = victims_of(search, work->built, seen->preemptions[i].function);
        g_autofree char *victim = victim_named(work->built, &seen->preemptions[i]);
        if (victims && !g_ptr_array_find_with_equal_func(victims, victim, g_str_equal, NULL)) {
            g_ptr_array_add(victims, g_steal_pointer(&victim));
            g_ptr_array_sort(victims, by_text);
        }
    }
    g_array_sort(search->handlers, by_text);
}

/* ---- Waits ---- */

static char *fate_of(const job_rest *rest)
{
    g_autofree char *file = text_path(rest->file);
    return rest->line ? g_strdup_printf("waits for good at %s:%u", file, rest->line)
                      : g_strdup(rest->ends ? "ends" : "keeps running");
}

static void tell_waits(exploration *search, const job_coverage *seen)
{
    for (size_t first = 0; first < seen->rest_count; first++) {
        g_autoptr(GPtrArray) fates = g_ptr_array_new_with_free_func(g_free);
        bool is_told = false;
        for (size_t i = 0; i < seen->rest_count; i++) {
            if (g_str_equal(seen->rests[i].task, seen->rests[first].task)) {
                is_told |= i < first;
                g_ptr_array_add(fates, fate_of(&seen->rests[i]));
            }
        }
        if (!is_told && fates->len > 1) {
            g_ptr_array_sort(fates, by_text);
            g_ptr_array_add(fates, NULL);
            g_autofree char *list = g_strjoinv("; in others it ", (char **)fates->pdata);
            g_ptr_array_add(search->waits, g_strdup_printf("In some schedules `%s` %s.",
                                                           seen->rests[first].task, list));
        }
    }
    g_ptr_array_sort(search->waits, by_text);
}

void coverage_tell(exploration *search, const prepared_job *work)
{
    tell_handlers(search, work);
    tell_waits(search, &work->job->progress.coverage);
}

/* ---- A search that has tested nothing ---- */

static const char *why_silent(const job_line *line, const image *built)
{
    if (built->is_foreign && !line->was_enabled) {
        return "it is never enabled";
    }
    return !line->handler       ? "it has no handler; see pawl_irq_attach"
           : !line->was_enabled ? "it is never enabled; see pawl_irq_enable"
                                : "it is masked or disabled from then on, or the firmware ends";
}

bool coverage_is_real(const prepared_job *work, GError **error)
{
    const search_job *job = work->job;
    const job_coverage *seen = &job->progress.coverage;
    const bool is_foreign = work->built->is_foreign;
    /* A part of a search may well have no schedule in which it comes. */
    const bool is_whole = job->order.shards == 1 && job->order.interruptions;
    for (unsigned number = 0; number < JOB_LINES_MAX; number++) {
        const job_line *line = &seen->lines[number];
        const bool could_run = line->handler && line->was_enabled;
        if (line->is_declared && !line->has_run && !seen->polls_lines &&
            (!could_run || (is_whole && job->order.mode != JOB_SAMPLE))) {
            return fail(error,
                        "the search tested nothing of line %u: %s fires it, and no "
                        "handler of it ever ran, as %s",
                        number, is_foreign ? "the test" : "pawl_test_irq",
                        why_silent(line, work->built));
        }
        if (line->is_declared && line->unset && !line->has_acted && is_whole &&
            !job->order.atomicity && job->order.mode != JOB_SAMPLE) {
            return fail(error,
                        "the search tested nothing of line %u: its handler reads 0 from the "
                        "register at 0x%08x, and then does nothing; model that register "
                        "(pawl_test_registers)",
                        number, line->unset);
        }
        g_autofree char *name = story_function_name(work->built, line->handler);
        if (name && !line->has_run && !seen->has_choices && !line->is_declared) {
            return fail(error,
                        "the search tested nothing: it had no choice to make, and the handler `%s` "
                        "never ran; have it fire with %s%u%s",
                        name, is_foreign ? "--irq " : "pawl_test_irq(", number,
                        is_foreign ? "" : ", 1)");
        }
    }
    return true;
}
