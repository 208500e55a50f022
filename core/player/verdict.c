/* Ends a run, and on a failure first tells the client all that may explain it. */
#include "link.h"
#include "player.h"

#include <pawl/guard.h>
#include <pawl/wait.h>

enum { FRAMES_MAX = 32 };

void (*pawl_player_before_verdict)(void);

void pawl_player_tell(const pawl_message *message)
{
    pawl_link_tell(message);
}

void pawl_tell_event(pawl_message_kind kind, const pawl_event *event)
{
    pawl_message message = {
        .kind = kind,
        .event = {pawl_client_time(event->time_us), event->kind, event->subject, event->value},
    };
    if (event->kind == PAWL_EVENT_TASK) {
        message.event.subject = pawl_event_task(event)->instance;
        message.text = pawl_text_of(pawl_event_task(event)->name);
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

void pawl_tell_tasks(pawl_message_kind kind)
{
    for (const pawl_task *task = pawl_trace.first_spawned; task; task = task->next_spawned) {
        const pawl_waiter *waiter = &task->waiter;
        const bool sleeps = waiter->state == PAWL_TASK_SLEEPING;
        pawl_link_tell(&(pawl_message){
            .kind = kind,
            .task = {.instance = task->instance,
                     .priority = waiter->priority,
                     .state = waiter->state,
                     .line = task->site->line,
                     .deadline_us = sleeps ? pawl_client_time(waiter->deadline_us) : 0,
                     .address = (uintptr_t)task},
            .text = pawl_text_of(task->name),
            .file = pawl_text_of(task->site->file),
            .code = pawl_text_of(task->site->text),
        });
    }
}

static void tell_frames(void)
{
    uintptr_t addresses[FRAMES_MAX];
    const size_t depth = pawl_harness_backtrace(addresses, FRAMES_MAX);
    for (size_t i = 0; i < depth; i++) {
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_FRAME, .address = addresses[i]});
    }
}

static void tell_site(const pawl_site *site, pawl_task *task)
{
    const pawl_site known = site ? *site : (pawl_site){0};
    pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_SITE,
                                   .line = known.line,
                                   .text = pawl_text_of(task ? pawl_task_root(task)->name : NULL),
                                   .file = pawl_text_of(known.file),
                                   .code = pawl_text_of(known.text)});
}

void pawl_conclude(pawl_verdict outcome, uint64_t seen, uint64_t seen_us, const char *text)
{
    pawl_port_mask();
    const uint64_t time_us = pawl_client_time(pawl_port_now().us);
    if (pawl_player_before_verdict) {
        pawl_player_before_verdict();
    }
    if (outcome != PAWL_VERDICT_PASSED) {
        tell_frames();
        tell_recent_events();
        pawl_tell_tasks(PAWL_MESSAGE_TASK);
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

void pawl_fail(pawl_fault fault, const char *message, const pawl_site *site,
               const pawl_site *earlier)
{
    pawl_port_mask();
    tell_site(site, pawl_current_task());
    tell_site(earlier, NULL);
    pawl_conclude(PAWL_VERDICT_FAULT, fault, 0, message);
}

void pawl_player_refuse(const char *reason)
{
    pawl_conclude(PAWL_VERDICT_REFUSED, 0, 0, reason);
}
