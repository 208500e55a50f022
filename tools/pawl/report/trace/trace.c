#include "format.h"

#include "base/output.h"

#include <errno.h>

void trace_free(trace *recorder)
{
    g_clear_pointer(&recorder->state, recorder->format->free_state);
    g_clear_pointer(&recorder->file, fclose);
    lanes_clear(&recorder->sorted);
    g_free(recorder->path);
    g_free(recorder);
}

trace *trace_open(const char *path, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    const trace_format *format = g_str_has_suffix(lower, trace_vcd.suffix)      ? &trace_vcd
                                 : g_str_has_suffix(lower, trace_chrome.suffix) ? &trace_chrome
                                                                                : NULL;
    if (!format) {
        set_error(error, "%s: --trace: `%s` ends in neither .vcd nor .json", g_get_prgname(), path);
        return NULL;
    }
    g_autoptr(trace) recorder = g_new(trace, 1);
    *recorder = (trace){.format = format, .path = g_strdup(path), .sorted = lanes_new()};
    recorder->file = fopen(path, "we");
    if (!recorder->file || !format->begin(recorder)) {
        output_fail(path, error);
        return NULL;
    }
    return g_steal_pointer(&recorder);
}

static void hand_over(trace *recorder, const lane *next)
{
    recorder->format->hand_over(recorder, next);
    recorder->busy = next;
}

void trace_message(const session *run, const pawl_message *message, void *context)
{
    trace *recorder = context;
    if (!recorder->sorted.all->len) {
        /* A part is worth seeing even if it never changes. */
        for (unsigned i = 0; i < run->test->parts->len; i++) {
            const part *each = &g_array_index(run->test->parts, part, i);
            if (each->pin < PAWL_PIN_COUNT && each->kind != &pawl_analog_kind) {
                lanes_of_pin(&recorder->sorted, run->test, each->pin);
            }
        }
    }
    const lane *at = lanes_find(&recorder->sorted, run->test, message);
    if (at || message->kind == PAWL_MESSAGE_BUSY || message->kind == PAWL_MESSAGE_VERDICT) {
        recorder->time_us = MAX(recorder->time_us, message->time_us);
    }
    if (message->kind == PAWL_MESSAGE_BUSY) {
        hand_over(recorder, at);
    } else if (at) {
        recorder->format->event(recorder, run, at, message);
    }
}

bool trace_finish(trace *recorder)
{
    hand_over(recorder, NULL);
    if (!recorder->format->end(recorder)) {
        fprintf(stderr, "%s: cannot write %s: %s\n", g_get_prgname(), recorder->path,
                g_strerror(errno));
        return false;
    }
    return output_is_written(recorder->file, recorder->path);
}
