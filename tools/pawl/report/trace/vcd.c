/* Value change dumps. Every lane is a wire of one bit, as sigrok reads nothing else: a pin has its
   level, and anything else is high while it spends time, and for a microsecond at each event. A
   comment tells what a part's event was.

   The header names all wires, which are known only at the end, so the changes wait in a temporary
   file. */
#include "format.h"

#include "base/output.h"
#include "report/traffic.h"

#include <inttypes.h>

typedef struct {
    FILE *changes;
    uint64_t time_us;   /* Of the changes last written. */
    GHashTable *pulsed; /* The lanes with an event at that time... */
    GPtrArray *pulses;  /* ...and the same in order. */
} dump;

static void free_dump(void *state)
{
    dump *self = state;
    g_clear_pointer(&self->changes, fclose);
    g_hash_table_unref(self->pulsed);
    g_ptr_array_unref(self->pulses);
    g_free(self);
}

static bool begin(trace *recorder)
{
    dump *self = recorder->state = g_new0(dump, 1);
    self->pulsed = g_hash_table_new(NULL, NULL);
    self->pulses = g_ptr_array_new();
    self->changes = tmpfile();
    return self->changes;
}

/* Letters alone, so that no reader takes a code for a keyword, a time or a value. */
static void write_code(FILE *file, const lane *wire)
{
    enum { LETTERS = 26 };
    unsigned rest = wire->index;
    do {
        putc_unlocked((int)('a' + rest % LETTERS), file);
        rest /= LETTERS;
    } while (rest);
}

static void write_level(FILE *file, const lane *wire, bool level)
{
    putc_unlocked(level ? '1' : '0', file);
    write_code(file, wire);
    putc_unlocked('\n', file);
}

static void write_time(dump *self, uint64_t time_us)
{
    if (time_us > self->time_us) {
        self->time_us = time_us;
        fprintf(self->changes, "#%" PRIu64 "\n", time_us);
    }
}

static void move_to(const trace *recorder, uint64_t time_us)
{
    dump *self = recorder->state;
    if (time_us == self->time_us) {
        return;
    }
    const uint64_t pulses_end_us = self->time_us + 1;
    for (unsigned i = 0; i < self->pulses->len; i++) {
        const lane *wire = self->pulses->pdata[i];
        g_hash_table_remove(self->pulsed, wire);
        if (wire != recorder->busy) {
            write_time(self, pulses_end_us);
            write_level(self->changes, wire, false);
        }
    }
    g_ptr_array_set_size(self->pulses, 0);
    write_time(self, time_us);
}

static void add_event(trace *recorder, const session *run, const lane *wire,
                      const pawl_message *message)
{
    dump *self = recorder->state;
    move_to(recorder, recorder->time_us);
    g_autofree char *words =
        message->kind == PAWL_MESSAGE_EVENT ? traffic_describe(run->test, message) : NULL;
    if (words) {
        g_autofree char *comment = g_strconcat(wire->name, ": ", words, NULL);
        fprintf(self->changes, "$comment %s $end\n", g_strdelimit(comment, "$", '_'));
    }
    if (wire->kind == LANE_PIN) {
        write_level(self->changes, wire, message->event.value);
    } else if (g_hash_table_add(self->pulsed, (void *)wire)) {
        g_ptr_array_add(self->pulses, (void *)wire);
        write_level(self->changes, wire, true);
    }
}

static void hand_over(trace *recorder, const lane *next)
{
    dump *self = recorder->state;
    move_to(recorder, recorder->time_us);
    if (recorder->busy && !g_hash_table_contains(self->pulsed, recorder->busy)) {
        write_level(self->changes, recorder->busy, false);
    }
    if (next && !g_hash_table_contains(self->pulsed, next)) {
        write_level(self->changes, next, true);
    }
}

/* A name is one word, which may not look like a keyword or a range of bits. */
static void declare(FILE *file, const lane *wire, GHashTable *taken)
{
    GString *name = g_string_new(wire->name);
    g_strdelimit(name->str, " $[]\\", '_');
    while (!name->len || g_hash_table_contains(taken, name->str)) {
        g_string_append_c(name, '_');
    }
    fputs("$var wire 1 ", file);
    write_code(file, wire);
    fprintf(file, " %s $end\n", name->str);
    g_hash_table_add(taken, g_string_free(name, false));
}

static void write_header(const trace *recorder)
{
    FILE *file = recorder->file;
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) wires = g_ptr_array_copy(recorder->sorted.all, NULL, NULL);
    g_ptr_array_set_free_func(wires, NULL);
    g_ptr_array_sort(wires, lanes_compare);

    fputs("$version Pawl " PAWL_VERSION " $end\n$timescale 1 us $end\n$scope module pawl $end\n",
          file);
    for (unsigned i = 0; i < wires->len; i++) {
        declare(file, wires->pdata[i], taken);
    }
    fputs("$upscope $end\n$enddefinitions $end\n#0\n", file);
    for (unsigned i = 0; i < wires->len; i++) {
        write_level(file, wires->pdata[i], false);
    }
}

static bool end(trace *recorder)
{
    dump *self = recorder->state;
    /* Readers show a level only once time has gone on. */
    move_to(recorder, recorder->time_us + 1);
    if (fflush(self->changes) != 0 || ferror(self->changes)) {
        return false;
    }
    write_header(recorder);
    rewind(self->changes);
    return output_copy(self->changes, recorder->file);
}

const trace_format trace_vcd = {".vcd", begin, add_event, hand_over, end, free_dump};
