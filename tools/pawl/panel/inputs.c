#include "inputs.h"

enum { INPUTS_MAX = 200000 };

inputs inputs_new(void)
{
    return (inputs){g_array_new(false, false, sizeof(input)), g_string_chunk_new(256), UINT64_MAX};
}

void inputs_clear(inputs *given)
{
    g_array_unref(given->all);
    g_string_chunk_free(given->texts);
}

static void append(inputs *given, input next)
{
    if (given->all->len < INPUTS_MAX) {
        g_array_append_val(given->all, next);
    } else {
        given->lost_from_us = MIN(given->lost_from_us, next.time_us);
    }
}

void inputs_add(inputs *given, input next)
{
    if (next.text.length) {
        next.text.bytes =
            g_string_chunk_insert_len(given->texts, next.text.bytes, (gssize)next.text.length);
    }
    append(given, next);
}

void inputs_note_step(inputs *given, const script_entry *step, uint64_t time_us)
{
    if (step->kind == PAWL_STEP_SET_PIN || step->kind == PAWL_STEP_WRITE_SERIAL) {
        append(given,
               (input){time_us, step->text, (unsigned)step->step.pin, (unsigned)step->step.level});
    }
}

void inputs_cut(inputs *given, uint64_t time_us)
{
    unsigned kept = given->all->len;
    while (kept && g_array_index(given->all, input, kept - 1).time_us >= time_us) {
        kept--;
    }
    g_array_set_size(given->all, kept);
    if (time_us <= given->lost_from_us) {
        given->lost_from_us = UINT64_MAX;
    }
}

const input *inputs_on_pin(const inputs *given, unsigned pin, uint64_t time_us)
{
    for (unsigned i = given->all->len; i--;) {
        const input *one = &g_array_index(given->all, input, i);
        if (one->time_us <= time_us && !one->text.length && one->pin == pin) {
            return one;
        }
    }
    return NULL;
}

static void append_delay(GArray *script, uint64_t duration_us)
{
    const script_entry delay = {
        .name = "delay", .kind = PAWL_STEP_DELAY, .step = {.duration_us = duration_us}};
    g_array_append_val(script, delay);
}

void inputs_append_steps(const inputs *given, GArray *script)
{
    uint64_t time_us = 0;
    for (unsigned i = 0; i < given->all->len; i++) {
        const input *one = &g_array_index(given->all, input, i);
        if (one->time_us > time_us) {
            append_delay(script, one->time_us - time_us);
            time_us = one->time_us;
        }
        const script_entry step = {
            .name = one->text.length ? "write-serial" : "set-pin",
            .kind = one->text.length ? PAWL_STEP_WRITE_SERIAL : PAWL_STEP_SET_PIN,
            .step = {.pin = one->pin, .level = one->level},
            .text = one->text,
        };
        g_array_append_val(script, step);
    }
}

void inputs_append_open_end(GArray *script)
{
    append_delay(script, 2 * INPUTS_HORIZON_US);
}
