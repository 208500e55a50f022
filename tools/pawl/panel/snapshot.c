#include "snapshot.h"

enum { OUTPUT_KEPT = 16 << 10 };

snapshot snapshot_new(void)
{
    return (snapshot){.tasks = g_array_new(false, false, sizeof(pawl_message)),
                      .calls = g_array_new(false, false, sizeof(pawl_message)),
                      .timers = g_array_new(false, false, sizeof(pawl_message)),
                      .words = g_array_new(false, false, sizeof(uint64_t)),
                      .texts = g_string_chunk_new(4096),
                      .output = g_string_new(NULL)};
}

void snapshot_clear(snapshot *state)
{
    g_array_unref(state->tasks);
    g_array_unref(state->calls);
    g_array_unref(state->timers);
    g_array_unref(state->words);
    g_string_chunk_free(state->texts);
    g_string_free(state->output, true);
}

void snapshot_begin(snapshot *state, session *run, const GArray *probes)
{
    snapshot_clear(state);
    *state = snapshot_new();

    uint8_t reply[PAWL_REPLY_MAX + PAWL_MESSAGE_MAX];
    size_t size = pawl_message_encode(&(pawl_message){.kind = PAWL_MESSAGE_LOOK}, reply);
    for (unsigned i = 0; i < probes->len; i++) {
        const probe *word = &g_array_index(probes, probe, i);
        const pawl_message peek = {.kind = PAWL_MESSAGE_PEEK, .peek = {word->address, word->size}};
        const size_t length = pawl_message_encode(&peek, reply + size);
        if (size + length > PAWL_REPLY_MAX) {
            break;
        }
        size += length;
    }
    session_reply(run, reply, size);
}

void snapshot_add(snapshot *state, const pawl_message *message)
{
    if (message->kind == PAWL_MESSAGE_MEMORY) {
        g_array_append_val(state->words, message->word);
    } else {
        const pawl_message kept = session_keep(state->texts, *message);
        GArray *list = message->kind == PAWL_MESSAGE_TIMER       ? state->timers
                       : message->kind == PAWL_MESSAGE_LIVE_CALL ? state->calls
                                                                 : state->tasks;
        g_array_append_val(list, kept);
    }
}

static int by_deadline(const void *first, const void *second)
{
    const uint64_t one_us = ((const pawl_message *)first)->task.deadline_us;
    const uint64_t other_us = ((const pawl_message *)second)->task.deadline_us;
    return (one_us > other_us) - (one_us < other_us);
}

void snapshot_finish(snapshot *state, const session *run, const pawl_message *paused)
{
    g_array_sort(state->timers, by_deadline);
    const size_t kept = MIN(run->serial.size, OUTPUT_KEPT);
    g_string_free(state->output, true);
    state->output = serial_log_read(&run->serial, run->serial.size - kept, kept);
    state->output_size = run->serial.size;
    state->step_line = run->step ? run->step->line : 0;
    state->is_known = true;
    state->activity = (pawl_activity)paused->paused.activity;
}

const pawl_message *snapshot_task_at(const snapshot *state, uint64_t address)
{
    for (unsigned i = 0; address && i < state->tasks->len; i++) {
        if (g_array_index(state->tasks, pawl_message, i).task.address == address) {
            return &g_array_index(state->tasks, pawl_message, i);
        }
    }
    return NULL;
}
