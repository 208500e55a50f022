/* Chrome's trace events, for Perfetto. Pins, PWM and controls are counters. Any other lane is a
   thread, with an instant for each event and a slice for each stretch of time that it spends. */
#include "format.h"

#include "base/text.h"
#include "report/reports.h"
#include "report/traffic.h"

#include <inttypes.h>
#include <jansson.h>

/* An entry of output ends at that size, or after two bytes' time of silence. */
enum { OUTPUT_MAX = 4096, GAP_BITS = 20 };

/* A trace has millions of entries and few names. So jansson quotes each name once, and builds no
   objects. */
typedef struct {
    const char *separator;
    uint64_t busy_since_us;
    GHashTable *quoted;

    /* A UART takes a byte at a time. Those that follow each other are one entry, up to a newline.
     */
    struct {
        GString *bytes;
        const lane *at;
        uint64_t start_us, latest_us;
    } output;
} writer;

static char *quote(const char *text)
{
    json_auto_t *string = report_json_text(text, -1);
    return json_dumps(string, JSON_ENCODE_ANY);
}

static const char *quote_name(writer *self, const char *name)
{
    char *quoted = g_hash_table_lookup(self->quoted, name);
    if (!quoted) {
        quoted = quote(name);
        g_hash_table_insert(self->quoted, g_strdup(name), quoted);
    }
    return quoted;
}

/* The caller adds its own keys, and the closing brace. */
static void open_entry(const trace *recorder, const lane *thread, char phase, const char *name,
                       uint64_t time_us)
{
    writer *self = recorder->state;
    fprintf(recorder->file, "%s{\"name\":%s,\"ph\":\"%c\",\"ts\":%" PRIu64 ",\"pid\":1,\"tid\":%u,",
            self->separator, quote_name(self, name), phase, time_us, thread->index + 1);
    self->separator = ",\n";
}

static bool begin(trace *recorder)
{
    const writer self = {.separator = "\n",
                         .quoted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free),
                         .output.bytes = g_string_new(NULL)};
    recorder->state = g_memdup2(&self, sizeof self);
    return fputs("{\"traceEvents\":[", recorder->file) >= 0;
}

static void free_writer(void *state)
{
    writer *self = state;
    g_hash_table_unref(self->quoted);
    g_string_free(self->output.bytes, true);
    g_free(self);
}

static void write_count(const trace *recorder, const lane *at, const char *name, const char *key,
                        uint64_t count)
{
    open_entry(recorder, at, 'i', name, recorder->time_us);
    fprintf(recorder->file, "\"s\":\"t\",\"args\":{\"%s\":%" PRIu64 "}}", key, count);
}

static void write_output(const trace *recorder)
{
    writer *self = recorder->state;
    GString *bytes = self->output.bytes;
    if (!bytes->len) {
        return;
    }
    g_autofree char *text = text_printable(bytes->str, bytes->len, true);
    g_autofree char *quoted = quote(text);
    open_entry(recorder, self->output.at, 'i', self->output.at->name, self->output.start_us);
    fprintf(recorder->file, "\"s\":\"t\",\"args\":{\"text\":%s}}", quoted);
    g_string_truncate(bytes, 0);
}

static void gather_output(const trace *recorder, const session *run, const lane *at,
                          const pawl_message *message)
{
    writer *self = recorder->state;
    const uint64_t gap_us = run->test->baud ? GAP_BITS * G_USEC_PER_SEC / run->test->baud + 1 : 0;
    if (recorder->time_us - self->output.latest_us > gap_us) {
        write_output(recorder);
    }
    GString *bytes = self->output.bytes;
    if (!bytes->len) {
        self->output.at = at;
        self->output.start_us = recorder->time_us;
    }
    self->output.latest_us = recorder->time_us;
    g_autoptr(GString) more = serial_log_read(&run->serial, message->event.subject,
                                              MIN(message->event.value, PAWL_TEXT_MAX));
    g_string_append_len(bytes, more->str, (gssize)more->len);
    if (bytes->len >= OUTPUT_MAX || g_str_has_suffix(more->str, "\n")) {
        write_output(recorder);
    }
}

/* A transfer is a slice, which is told at its end. */
static void write_traffic(const trace *recorder, const session *run, const lane *at,
                          const pawl_message *message)
{
    const uint64_t length_us =
        at->kind == LANE_TRANSFER ? MIN(message->event.value, recorder->time_us) : 0;
    g_autofree char *words = traffic_describe(run->test, message);
    g_autofree char *quoted = quote(words);
    open_entry(recorder, at, 'X', at->name, recorder->time_us - length_us);
    fprintf(recorder->file, "\"dur\":%" PRIu64 ",\"args\":{\"text\":%s}}", length_us, quoted);
}

static void add_event(trace *recorder, const session *run, const lane *at,
                      const pawl_message *message)
{
    if (at->kind != LANE_SERIAL_OUT) {
        write_output(recorder);
    }
    switch (at->kind) {
    case LANE_PIN:
        open_entry(recorder, at, 'C', at->name, recorder->time_us);
        fprintf(recorder->file, "\"args\":{\"level\":%" PRIu64 "}}", message->event.value);
        break;
    case LANE_PWM:
        open_entry(recorder, at, 'C', at->name, recorder->time_us);
        fprintf(recorder->file, "\"args\":{\"ppm\":%" PRIu64 ",\"hz\":%" PRIu64 "}}",
                message->event.value, ((message->event.subject >> 8) + 500) / 1000);
        break;
    case LANE_CONTROL:
        open_entry(recorder, at, 'C', at->name, recorder->time_us);
        fprintf(recorder->file, "\"args\":{\"value\":%" PRId32 "}}", (int32_t)message->event.value);
        break;
    case LANE_TRANSFER ... LANE_PART_SAYS:
        write_traffic(recorder, run, at, message);
        break;
    case LANE_STEPS:
        if (run->step) {
            write_count(recorder, at, run->step->name, "line", run->step->line);
        }
        break;
    case LANE_SERIAL_OUT:
        gather_output(recorder, run, at, message);
        break;
    case LANE_SERIAL_IN:
        write_count(recorder, at, at->name, "bytes", message->event.value);
        break;
    case LANE_DEPTH:
        write_count(recorder, at, at->name, "depth", message->event.value);
        break;
    default:
        open_entry(recorder, at, 'i', at->name, recorder->time_us);
        fputs("\"s\":\"t\"}", recorder->file);
        break;
    }
}

static void hand_over(trace *recorder, const lane *next G_GNUC_UNUSED)
{
    writer *self = recorder->state;
    if (recorder->busy) {
        open_entry(recorder, recorder->busy, 'X', recorder->busy->name, self->busy_since_us);
        fprintf(recorder->file, "\"dur\":%" PRIu64 "}", recorder->time_us - self->busy_since_us);
    }
    self->busy_since_us = recorder->time_us;
}

static bool end(trace *recorder)
{
    write_output(recorder);
    for (unsigned i = 0; i < recorder->sorted.all->len; i++) {
        const lane *thread = recorder->sorted.all->pdata[i];
        if (thread->kind < LANE_PIN || thread->kind > LANE_CONTROL) {
            open_entry(recorder, thread, 'M', "thread_name", 0);
            fprintf(recorder->file, "\"args\":{\"name\":%s}}",
                    quote_name(recorder->state, thread->name));
        }
    }
    return fputs("\n]}\n", recorder->file) >= 0;
}

const trace_format trace_chrome = {".json", begin, add_event, hand_over, end, free_writer};
