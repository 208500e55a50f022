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

const char *input_name(const input *one)
{
    static const char *const names[PAWL_STEP_KINDS] = {
        [PAWL_STEP_SET_PIN] = "set-pin",
        [PAWL_STEP_WRITE_SERIAL] = "write-serial",
        [PAWL_STEP_SET_CONTROL] = "set-control",
        [PAWL_STEP_FAULT] = "inject-fault",
    };
    return names[one->kind];
}

void inputs_note_step(inputs *given, const scenario *test, const script_entry *step,
                      uint64_t time_us)
{
    input next = {time_us, step->kind, step->step, step->text};
    if (part_step_drives_pin(test, step, &next.step)) {
        next = (input){time_us, PAWL_STEP_SET_PIN, next.step, {0}};
    }
    if (input_name(&next)) {
        append(given, next);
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
        if (one->time_us <= time_us && one->kind == PAWL_STEP_SET_PIN && one->step.pin == pin) {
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
            .name = input_name(one), .kind = one->kind, .step = one->step, .text = one->text};
        g_array_append_val(script, step);
    }
}

void inputs_append_open_end(GArray *script)
{
    append_delay(script, 2 * INPUTS_HORIZON_US);
}
