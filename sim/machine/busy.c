/* Tells a client that draws a trace who spends the time. */
#include "commute.h"
#include "link.h"
#include "machine.h"
#include "machine/nvic.h"
#include "pace.h"
#include "tasks.h"

#include <glib.h>
#include <pawl/harness/player_link.h>

static pawl_message describe_busy(void)
{
    pawl_message busy = {.kind = PAWL_MESSAGE_BUSY};
    const unsigned line = cpu.vector - VECTOR_FIRST_IRQ - board.first_line;
    const uint32_t task = tasks_running_root();
    if (pawl_harness_activity() != PAWL_FIRMWARE_RUNNING) {
        busy.event.kind = PAWL_BUSY_NOBODY;
    } else if (task) {
        const pawl_task *named = tasks_stand_in(task);
        busy.event.kind = PAWL_BUSY_TASK;
        busy.event.subject = named->instance;
        busy.event.value = named->is_thread ? PAWL_RUN_IS_THREAD : 0;
        busy.text = pawl_text_of(named->name);
    } else if (line < board.line_count) {
        busy.event.kind = PAWL_BUSY_HANDLER;
        busy.event.subject = line;
    } else {
        busy.event.kind = PAWL_BUSY_MAIN;
    }
    return busy;
}

static void tell_who_is_busy(void)
{
    static pawl_message last_sent;
    pawl_message busy = describe_busy();
    if (busy.event.kind != last_sent.event.kind || busy.event.subject != last_sent.event.subject ||
        busy.text.bytes != last_sent.text.bytes) {
        busy.event.time_us = pawl_client_time(board_now_us());
        pawl_link_tell(&busy);
        last_sent = busy;
    }
}

bool machine_advance(uint64_t limit_us)
{
    if (machine_given.setup->stream_events & PAWL_STREAM_BUSY && link_is_live() &&
        MIN(limit_us, idle_due_us()) > board_now_us()) {
        tell_who_is_busy();
    }
    commute_note_disturbance();
    const uint64_t before_us = board_now_us();
    const bool has_advanced = board_advance(limit_us);
    if (board_now_us() != before_us) {
        machine_history.still_step = cpu_history.step;
        pace_count(board_now_us() - before_us);
    }
    return has_advanced;
}
