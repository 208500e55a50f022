#include "record.h"

#include "record_head.h"
#include "record_parts.h"

#include <errno.h>
#include <inttypes.h>

enum { EXPECTATIONS_MAX = 10000, NAMES_TRIED = 10000 };

typedef struct {
    const seekable_run *machine;
    const board *parts;
    yaml_writer out;
    uint64_t time_us; /* That the steps so far lead to. */
    unsigned next_input;
    unsigned expectations;
    int watched_pin;          /* The LED that changed last, or -1. */
    uint64_t judged_from_us;  /* Outputs are known from here... */
    uint64_t judged_until_us; /* ...and up to, but not at, this time. */
    const series *output;
    uint64_t output_offset;
} recording;

/* ---- The steps ---- */

static void begin_step(yaml_writer *out, const char *action)
{
    yaml_begin_mapping(out, false);
    yaml_word(out, "%s", action);
    yaml_begin_mapping(out, true);
}

static void end_step(yaml_writer *out)
{
    yaml_end_mapping(out);
    yaml_end_mapping(out);
}

static void begin_pin_step(recording *self, const char *action, unsigned pin, unsigned level)
{
    const part *named = scenario_part_on(self->machine->test, pin);
    begin_step(&self->out, action);
    yaml_word(&self->out, "pin");
    if (named) {
        yaml_string(&self->out, named->name);
    } else {
        yaml_word(&self->out, "%u", pin);
    }
    yaml_pair(&self->out, "value", (const char *[]){"0", "1", "z"}[level]);
}

static void begin_text_step(recording *self, const char *action, const char *bytes, size_t length)
{
    begin_step(&self->out, action);
    yaml_word(&self->out, "text");
    yaml_text(&self->out, bytes, length);
}

static bool judges(const recording *self, uint64_t time_us)
{
    return time_us >= self->judged_from_us && time_us < self->judged_until_us &&
           self->expectations < EXPECTATIONS_MAX;
}

/* The first mark that is judged from that time on, or never. */
static uint64_t next_mark_us(const recording *self, const series *line, uint64_t time_us)
{
    const unsigned index = series_find_time(line, 0, MAX(time_us, self->judged_from_us));
    return index < line->marks->len && judges(self, series_mark(line, index)->time_us)
               ? series_mark(line, index)->time_us
               : UINT64_MAX;
}

static uint64_t next_edge_us(const recording *self, unsigned pin, uint64_t time_us)
{
    const fitting *on_pin = &self->parts->pins[pin];
    return on_pin->waveform && !on_pin->is_button
               ? next_mark_us(self, &on_pin->waveform->events, time_us)
               : UINT64_MAX;
}

static bool level_after(const recording *self, unsigned pin, uint64_t time_us)
{
    return board_level(self->parts, pin, (moment){.time_us = time_us, .is_settled = true});
}

/* Watching the LED that changes next, or else the last, makes an early edge fail too. */
static void write_wait(recording *self, uint64_t until_us)
{
    for (int pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        if (next_edge_us(self, (unsigned)pin, self->time_us + 1) == until_us) {
            self->watched_pin = pin;
        }
    }
    const unsigned pin = (unsigned)self->watched_pin;
    if (self->watched_pin >= 0 && judges(self, self->time_us)) {
        begin_pin_step(self, "expect-hold", pin, level_after(self, pin, self->time_us));
        yaml_duration(&self->out, "for", until_us - self->time_us);
        end_step(&self->out);
    } else {
        yaml_begin_mapping(&self->out, false);
        yaml_duration(&self->out, "delay", until_us - self->time_us);
        yaml_end_mapping(&self->out);
    }
    self->time_us = until_us;
}

static const input *next_input(const recording *self)
{
    const GArray *all = self->machine->given.all;
    return self->next_input < all->len ? &g_array_index(all, input, self->next_input) : NULL;
}

static void write_inputs(recording *self)
{
    for (const input *one; (one = next_input(self)) && one->time_us == self->time_us;
         self->next_input++) {
        const part *owner = scenario_part_numbered(self->machine->test, one->step.part);
        if (one->kind == PAWL_STEP_WRITE_SERIAL) {
            begin_text_step(self, input_name(one), one->text.bytes, one->text.length);
        } else if (one->kind == PAWL_STEP_SET_PIN) {
            begin_pin_step(self, input_name(one), (unsigned)one->step.pin,
                           (unsigned)one->step.level);
        } else {
            begin_step(&self->out, input_name(one));
            record_part_input(&self->out, owner, one);
        }
        if (owner) {
            yaml_word(&self->out, "part-id");
            yaml_string(&self->out, owner->name);
        }
        end_step(&self->out);
    }
}

static uint64_t output_size(const series *output, unsigned start, unsigned end)
{
    uint64_t size = 0;
    for (unsigned i = start; i < end; i++) {
        size += series_mark(output, i)->value;
    }
    return size;
}

static void write_output(recording *self)
{
    const unsigned start = series_find_time(self->output, 0, self->time_us);
    const unsigned end = series_find_time(self->output, start, self->time_us + 1);
    for (uint64_t left = output_size(self->output, start, end); left;) {
        const size_t size = MIN(left, PAWL_TEXT_MAX);
        g_autoptr(GString) text =
            serial_log_read(&self->machine->live.run->serial, self->output_offset, size);
        begin_text_step(self, "wait-serial", text->str, text->len);
        yaml_duration(&self->out, "timeout", 0);
        end_step(&self->out);
        self->output_offset += size;
        self->expectations++;
        left -= size;
    }
}

static void write_expectations(recording *self)
{
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        if (next_edge_us(self, pin, self->time_us) == self->time_us) {
            begin_pin_step(self, "expect-pin", pin, level_after(self, pin, self->time_us));
            end_step(&self->out);
            self->expectations++;
        }
    }
    if (self->output && judges(self, self->time_us)) {
        write_output(self);
    }
}

static uint64_t next_instant_us(const recording *self)
{
    uint64_t next_us = next_input(self) ? next_input(self)->time_us : UINT64_MAX;
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        const uint64_t edge_us = next_edge_us(self, pin, self->time_us + 1);
        next_us = MIN(next_us, edge_us);
    }
    const uint64_t output_us =
        self->output ? next_mark_us(self, self->output, self->time_us + 1) : UINT64_MAX;
    return MIN(MIN(next_us, output_us), self->machine->now.time_us);
}

static void find_output(recording *self)
{
    const seekable_run *machine = self->machine;
    for (unsigned i = 0; i < machine->past.tracks->len; i++) {
        const track *each = machine->past.tracks->pdata[i];
        if (each->of->kind == LANE_SERIAL_OUT) {
            self->output = &each->events;
            self->output_offset =
                machine->live.run->serial.size -
                output_size(self->output, series_find_time(self->output, 0, self->judged_from_us),
                            series_count_at(self->output, machine->now));
        }
    }
}

static void write_steps(recording *self)
{
    yaml_word(&self->out, "steps");
    yaml_begin_list(&self->out, false);
    for (;;) {
        write_inputs(self);
        write_expectations(self);
        if (self->time_us == self->machine->now.time_us) {
            break;
        }
        write_wait(self, next_instant_us(self));
    }
    yaml_end_list(&self->out);
}

/* ---- The file ---- */

static FILE *create_file(const scenario *test, char **path, GError **error)
{
    g_autofree char *stem = g_path_get_basename(test->path);
    stem[strcspn(stem, ".")] = '\0';
    for (unsigned number = 1;; number++) {
        *path = g_strdup_printf("%s-recording-%u.yaml", stem, number);
        FILE *file = fopen(*path, "wxe");
        if (file) {
            return file;
        }
        if (errno != EEXIST || number == NAMES_TRIED) {
            set_error(error, "cannot write %s: %s", *path, g_strerror(errno));
            return NULL;
        }
        g_free(*path);
    }
}

static const char *caveat(const recording *self)
{
    if (self->expectations >= EXPECTATIONS_MAX) {
        return ", with the first 10,000 expectations";
    }
    return self->judged_from_us ? ", with no expectations for what the timeline has dropped" : "";
}

/* Steps can shift the time of a busy loop, so only a run tells that a recording holds. */
static bool try_out(const seekable_run *machine, const char *path, GError **error)
{
    g_autoptr(scenario) saved = scenario_read(path);
    if (saved->error) {
        return fail(error, "%s", saved->error->message);
    }
    session_options unwatched = machine->options;
    unwatched.stream_events = 0;
    g_autoptr(session) run =
        session_play(saved, machine->built, &unwatched, session_ignore, NULL, error);
    if (!run) {
        return false;
    }
    result *outcome = result_of_session(run);
    const bool passes = outcome->status == RESULT_PASSED ||
                        fail(error, "line %u: %s", outcome->line, outcome->message);
    result_free(outcome);
    return passes;
}

char *record_save(const seekable_run *machine, const board *parts, GError **error)
{
    const moment now = machine->now;
    const char *obstacle = !machine->live.run || machine->is_under_way
                               ? "the firmware is not at rest"
                           : !now.time_us                               ? "no time has passed"
                           : now.time_us >= machine->given.lost_from_us ? "it has too many inputs"
                                                                        : NULL;
    if (obstacle) {
        set_error(error, "cannot save a scenario: %s", obstacle);
        return NULL;
    }
    g_autofree char *path = NULL;
    g_autoptr(FILE) file = create_file(machine->test, &path, error);
    if (!file) {
        return NULL;
    }
    recording self = {.machine = machine,
                      .parts = parts,
                      .watched_pin = -1,
                      .judged_from_us = machine->past.first_us + (machine->past.first_us > 0),
                      .judged_until_us = now.time_us + now.is_settled};
    find_output(&self);
    if (machine->options.seed != 1) {
        fprintf(file, "# Run it with --seed %" PRIu64 ".\n", machine->options.seed);
    }
    yaml_begin(&self.out, file);
    record_head(&self.out, machine->test, path);
    write_steps(&self);
    if (!yaml_end(&self.out) || fflush(file) != 0) {
        set_error(error, "cannot write %s: %s", path, g_strerror(errno));
        return NULL;
    }
    if (machine->is_at_end && !machine->ending->expected) {
        return g_strdup_printf("Saved %s, which leads to this failure", path);
    }
    if (!try_out(machine, path, error)) {
        g_prefix_error(error, "saved %s, but it does not pass: ", path);
        return NULL;
    }
    return g_strdup_printf("Saved %s, which passes%s", path, caveat(&self));
}
