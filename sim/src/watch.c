/* Watches the clock and the events for a client that draws them: tells who spends time, and pauses
   wherever it is asked to. A watched run goes exactly like any other. */
#include "sim.h"

#include <pawl/driver/wait.h>
#include <pawl/harness/player_link.h>
#include <pawl/harness/soft_watchdog.h>

pawl_sim_watch_state pawl_sim_watch;

static void count_event(const pawl_event *event)
{
    if (pawl_sim_watch.events++ >= pawl_sim_watch.pause_at.events_known &&
        pawl_sim_watch.tells_events) {
        pawl_tell_event(PAWL_MESSAGE_EVENT, event);
    }
}

static void pause_if_asked(const pawl_event *event PAWL_UNUSED)
{
    if (pawl_sim_watch.events == pawl_sim_watch.pause_at.until_events) {
        pawl_sim_pause(PAWL_PAUSED_AT_EVENT, pawl_virtual.now_us);
    }
}

static void tell_who_is_busy(void)
{
    const pawl_task *task = pawl_current_task();
    pawl_message message = {.kind = PAWL_MESSAGE_BUSY};
    uintptr_t who = 0;
    if (pawl_sim_activity != PAWL_FIRMWARE_RUNNING) {
        message.event.kind = PAWL_BUSY_NOBODY;
    } else if (task) {
        message.event.kind = PAWL_BUSY_TASK;
        message.event.subject = task->root->instance;
        message.event.value = task->root->is_thread ? PAWL_RUN_IS_THREAD : 0;
        message.text = pawl_text_of(task->root->name);
        who = (uintptr_t)task->root;
    } else if (pawl_sim_running_line() >= 0) {
        message.event.kind = PAWL_BUSY_HANDLER;
        message.event.subject = (uint64_t)pawl_sim_running_line();
        who = PAWL_BUSY_HANDLER + message.event.subject;
    } else {
        message.event.kind = who = PAWL_BUSY_MAIN;
    }
    if (who != pawl_sim_watch.busy &&
        pawl_sim_watch.events >= pawl_sim_watch.pause_at.events_known) {
        message.event.time_us = pawl_client_time(pawl_virtual.now_us);
        pawl_link_tell(&message);
    }
    pawl_sim_watch.busy = who;
}

void pawl_sim_watch_clock(uint64_t limit_us)
{
    const uint64_t next_us = pawl_min_us(pawl_min_us(pawl_virtual_due_us(), pawl_player_due_us),
                                         pawl_min_us(pawl_soft_watchdog_due_us, limit_us));
    if (next_us > pawl_virtual.now_us) {
        if (pawl_sim_watch.busy || pawl_sim_activity == PAWL_FIRMWARE_RUNNING) {
            tell_who_is_busy();
        }
        while (next_us > pawl_sim_watch.pause_at.until_us) {
            pawl_sim_pause(PAWL_PAUSED_AT_TIME, next_us);
        }
    }
}

static void pause_at_end(void)
{
    /* The firmware may have wrecked what a pause shows, which ends the run a second time. */
    static bool has_ended;
    if (pawl_sim_watch.tells_events && !has_ended) {
        has_ended = true;
        pawl_sim_pause(PAWL_PAUSED_AT_END, pawl_virtual.now_us);
    }
}

static void start_watching(const pawl_setup *setup)
{
    static pawl_player_observer observer = {count_event, pause_if_asked, pause_at_end, NULL};
    pawl_player_add_observer(&observer);
    pawl_sim_watch.start_us = setup->start_us;
    pawl_sim_watch.pause_at.until_us = PAWL_NEVER_US;
    pawl_sim_watch.is_on = true;
    if (setup->stream_events & PAWL_STREAM_PAUSES) {
        pawl_sim_watch.tells_events = true;
        pawl_sim_pause(PAWL_PAUSED_AT_EVENT, pawl_virtual.now_us);
    }
}

static void wipe_after(const pawl_event *event PAWL_UNUSED)
{
    pawl_sim_wipe_dead_stack();
}

void pawl_sim_watch_start(const pawl_setup *setup)
{
    if (setup->stream_events & (PAWL_STREAM_BUSY | PAWL_STREAM_PAUSES)) {
        start_watching(setup);
    }
    if (setup->stream_events) {
        static pawl_player_observer observer = {.after_event = wipe_after};
        pawl_player_add_observer(&observer);
    }
}
