/* Chrome's trace events, for Perfetto. A pin is a counter. Any other lane is a thread, with an
   instant for each event and a slice for each stretch of time that it spends. */
#include "format.h"

#include "../text.h"

#include <jansson.h>

enum { PROCESS = 1 };

typedef struct {
    const char *separator;
    uint64_t busy_since_us;
} writer;

/* Takes `more`, an object with further keys. */
static void write_entry(const trace *recorder, const lane *thread, const char *phase,
                        const char *name, uint64_t time_us, json_t *more)
{
    writer *self = recorder->state;
    json_t *entry = json_pack("{s:s, s:s, s:I, s:i, s:i}", "name", name, "ph", phase, "ts",
                              (json_int_t)time_us, "pid", PROCESS, "tid", thread->index + 1);
    json_object_update(entry, more);
    json_decref(more);
    fputs(self->separator, recorder->file);
    self->separator = ",\n";
    json_dumpf(entry, recorder->file, JSON_COMPACT);
    json_decref(entry);
}

static bool begin(trace *recorder)
{
    recorder->state = g_memdup2(&(writer){.separator = "\n"}, sizeof(writer));
    return fputs("{\"traceEvents\":[", recorder->file) >= 0;
}

/* Takes the arguments, which may be null. */
static void write_instant(const trace *recorder, const lane *at, const char *name,
                          json_t *arguments)
{
    write_entry(recorder, at, "i", name, recorder->time_us,
                json_pack("{s:s, s:o*}", "s", "t", "args", arguments));
}

static json_t *describe_output(const session *run, const pawl_message *message)
{
    g_autoptr(GString) bytes = serial_log_read(&run->serial, message->event.subject,
                                               MIN(message->event.value, PAWL_TEXT_MAX));
    g_autofree char *text = text_printable(bytes->str, bytes->len, true);
    return json_pack("{s:s}", "text", text);
}

static void add_event(trace *recorder, const session *run, const lane *at,
                      const pawl_message *message)
{
    const json_int_t value = (json_int_t)message->event.value;
    switch (at->kind) {
    case LANE_PIN:
        write_entry(recorder, at, "C", at->name, recorder->time_us,
                    json_pack("{s:{s:I}}", "args", "level", value));
        break;
    case LANE_STEPS:
        if (run->step) {
            write_instant(recorder, at, run->step->name,
                          json_pack("{s:i}", "line", run->step->line));
        }
        break;
    case LANE_SERIAL_OUT:
        write_instant(recorder, at, at->name, describe_output(run, message));
        break;
    case LANE_SERIAL_IN:
        write_instant(recorder, at, at->name, json_pack("{s:I}", "bytes", value));
        break;
    default:
        write_instant(recorder, at, at->name, NULL);
        break;
    }
}

static void hand_over(trace *recorder, const lane *next G_GNUC_UNUSED)
{
    writer *self = recorder->state;
    if (recorder->busy) {
        write_entry(
            recorder, recorder->busy, "X", recorder->busy->name, self->busy_since_us,
            json_pack("{s:I}", "dur", (json_int_t)(recorder->time_us - self->busy_since_us)));
    }
    self->busy_since_us = recorder->time_us;
}

static bool end(trace *recorder)
{
    for (unsigned i = 0; i < recorder->sorted.all->len; i++) {
        const lane *thread = recorder->sorted.all->pdata[i];
        if (thread->kind != LANE_PIN) {
            write_entry(recorder, thread, "M", "thread_name", 0,
                        json_pack("{s:{s:s}}", "args", "name", thread->name));
        }
    }
    return fputs("\n]}\n", recorder->file) >= 0;
}

const trace_format trace_chrome = {".json", begin, add_event, hand_over, end, g_free};
