/* Ends a run, and on a failure first tells the client all that may explain it. */
#include "fitting.h"

#include <pawl/harness/soft_watchdog.h>

enum { FRAMES_MAX = 32 };

void pawl_tell_event(pawl_message_kind kind, const pawl_event *event)
{
    pawl_message message = {
        .kind = kind,
        .event = {pawl_client_time(event->time_us), event->kind, event->subject, event->value},
    };
    if (event->kind == PAWL_EVENT_TASK) {
        message.event.subject = pawl_event_task(event)->instance;
        message.event.value |= pawl_event_task(event)->is_thread ? PAWL_RUN_IS_THREAD : 0;
        message.text = pawl_text_of(pawl_event_task(event)->name);
    }
    if (event->kind == PAWL_EVENT_TRANSFER) {
        const pawl_capture *capture = pawl_capture_of(event);
        message.event.value = capture ? capture->start_us : 0;
        for (unsigned direction = 0; capture && direction < 2; direction++) {
            message.texts[direction] = (pawl_text){
                (const char *)capture->bytes[direction],
                (size_t)pawl_min_us(capture->summary.sizes[direction], PAWL_TRANSFER_KEPT)};
        }
    }
    pawl_link_tell(&message);
}

static void tell_recent_events(void)
{
    const size_t kept = pawl_trace.count < PAWL_TRACE_LENGTH ? pawl_trace.count : PAWL_TRACE_LENGTH;
    for (size_t i = pawl_trace.count - kept; i != pawl_trace.count; i++) {
        pawl_tell_event(PAWL_MESSAGE_RECENT_EVENT, &pawl_trace.latest[i % PAWL_TRACE_LENGTH]);
    }
}

void pawl_tell_task(pawl_message_kind kind, const pawl_task_summary *summary)
{
    pawl_message message = {
        .kind = kind,
        .task = summary->status,
        .text = pawl_text_of((const char *)(uintptr_t)summary->name),
        .file = pawl_text_of((const char *)(uintptr_t)summary->file),
        .code = pawl_text_of((const char *)(uintptr_t)summary->code),
    };
    pawl_task_status *task = &message.task;
    if (task->state == PAWL_TASK_SLEEPING) {
        task->deadline_us = pawl_client_time(task->deadline_us);
    } else if (task->state == PAWL_TASK_RUNNING && task->is_thread &&
               pawl_harness_activity() == PAWL_FIRMWARE_EXITED) {
        task->state = PAWL_TASK_FINISHED;
    }
    pawl_link_tell(&message);
}

void pawl_tell_call(pawl_message_kind kind, const pawl_call_summary *summary)
{
    pawl_link_tell(&(pawl_message){
        .kind = kind == PAWL_MESSAGE_LIVE_TASK ? PAWL_MESSAGE_LIVE_CALL : PAWL_MESSAGE_CALL,
        .call = summary->place,
        .file = pawl_text_of((const char *)(uintptr_t)summary->file),
        .code = pawl_text_of((const char *)(uintptr_t)summary->code),
    });
}

static void tell_frames(void)
{
    uintptr_t addresses[FRAMES_MAX];
    const size_t depth = pawl_harness_backtrace(addresses, FRAMES_MAX);
    for (size_t i = 0; i < depth; i++) {
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_FRAME, .address = addresses[i]});
    }
}

static void tell_last_feed(void)
{
    const uintptr_t feeder = pawl_harness_watchdog_feeder() & ~(uintptr_t)1; /* Thumb's mark. */
    if (feeder) {
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_LAST_FEED, .address = feeder - 1});
    }
}

static void tell_site(const pawl_site *site)
{
    const pawl_site known = site ? *site : (pawl_site){0};
    pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_SITE,
                                   .line = known.line,
                                   .file = pawl_text_of(known.file),
                                   .code = pawl_text_of(known.text)});
}

void pawl_conclude(pawl_verdict outcome, uint64_t seen, uint64_t seen_us, const char *text)
{
    pawl_port_mask();
    const uint64_t time_us = pawl_client_time(pawl_port_now().us);
    pawl_observers_see_verdict();
    if (outcome != PAWL_VERDICT_PASSED) {
        tell_frames();
        if (pawl_text_is(pawl_text_of(text), PAWL_WATCHDOG_UNFED)) {
            tell_last_feed();
        }
        pawl_console_remark();
        tell_recent_events();
        pawl_tell_tasks(PAWL_MESSAGE_TASK);
        pawl_link_tell(
            &(pawl_message){.kind = PAWL_MESSAGE_PINS_IN_USE, .word = pawl_pin_steps_in_use()});
    }
    pawl_link_tell(&(pawl_message){
        .kind = PAWL_MESSAGE_VERDICT,
        .verdict = {time_us, outcome, pawl_player_step_index(), seen, seen_us,
                    pawl_harness_activity()},
        .text = pawl_text_of(text),
    });
    pawl_link_flush();
    pawl_harness_halt();
}

PAWL_ON_MAIN_STACK(pawl_fail, pawl_fault fault, const char *message, const pawl_site *site,
                   const pawl_site *earlier)
{
    pawl_port_mask();
    tell_site(site);
    tell_site(earlier);
    pawl_tell_culprit();
    pawl_conclude(PAWL_VERDICT_FAULT, fault, 0, message);
}

PAWL_ON_MAIN_STACK(pawl_player_refuse, const char *reason)
{
    pawl_conclude(PAWL_VERDICT_REFUSED, 0, 0, reason);
}
