#include "post_mortem.h"

#include "base/text.h"
#include "debuginfo/foreign.h"
#include "mismatch.h"
#include "timeline.h"

#include <pawl/task.h>

#include <inttypes.h>

enum { FRAMES_SHOWN = 8, EVENTS_SHOWN = 14, TASKS_SHOWN = 300, INDENTS_MAX = 16 };

/* The messages of one kind. */
static GPtrArray *messages(const session *run, pawl_message_kind kind)
{
    GPtrArray *found = g_ptr_array_new();
    for (unsigned i = 0; i < run->post_mortem->len; i++) {
        pawl_message *message = &g_array_index(run->post_mortem, pawl_message, i);
        if (message->kind == kind) {
            g_ptr_array_add(found, message);
        }
    }
    return found;
}

/* The firmware's own frames come before all tasks, and a foreign thread's behind it. */
static GArray *locate_frames(const session *run, uint64_t thread,
                             void (*locate)(const image *, uint64_t, GArray *))
{
    GArray *locations = locations_new();
    uint64_t owner = 0;
    for (unsigned i = 0; i < run->post_mortem->len; i++) {
        const pawl_message *message = &g_array_index(run->post_mortem, pawl_message, i);
        owner = message->kind == PAWL_MESSAGE_TASK ? message->task.address : owner;
        if (message->kind == PAWL_MESSAGE_FRAME && owner == thread) {
            locate(run->built, message->address, locations);
        }
    }
    return locations;
}

GArray *post_mortem_backtrace(const session *run)
{
    GArray *locations = locate_frames(run, 0, image_locate);
    if (locations->len || !run->built->is_foreign) {
        return locations;
    }
    g_array_unref(locations);
    return locate_frames(run, 0, image_locate_all);
}

bool post_mortem_is_in_executor(const GArray *all_frames)
{
    for (unsigned i = 0; i < all_frames->len; i++) {
        const location *frame = &g_array_index(all_frames, location, i);
        if (frame->is_users) {
            break;
        }
        if (g_strv_contains(WORDS("pawl_run", "pawl_run_ready_tasks"), frame->function ?: "")) {
            return true;
        }
    }
    return false;
}

static GArray *locate_last_feed(const session *run)
{
    g_autoptr(GPtrArray) feeds = messages(run, PAWL_MESSAGE_LAST_FEED);
    GArray *places = locations_new();
    if (feeds->len) {
        image_locate(run->built, ((const pawl_message *)feeds->pdata[0])->address, places);
    }
    return places;
}

GArray *post_mortem_culprits_backtrace(const session *run)
{
    if (!run->built->is_foreign) {
        g_autoptr(GArray) all = locate_frames(run, 0, image_locate_all);
        return post_mortem_is_in_executor(all) ? locate_last_feed(run) : locations_new();
    }
    const pawl_message *culprit = post_mortem_culprit(run, 0);
    GArray *frames =
        culprit ? locate_frames(run, culprit->task.address, image_locate_all) : locations_new();
    return frames->len
               ? g_array_remove_range(frames, 0, foreign_own_frame(run->built, frames, "main"))
               : frames;
}

const pawl_message *post_mortem_culprit(const session *run, unsigned index)
{
    g_autoptr(GPtrArray) culprits = messages(run, PAWL_MESSAGE_CULPRIT);
    return index < culprits->len ? culprits->pdata[index] : NULL;
}

const pawl_message *post_mortem_unserved(const session *run)
{
    g_autoptr(GPtrArray) tasks = messages(run, PAWL_MESSAGE_TASK);
    for (unsigned i = 0; i < tasks->len; i++) {
        if (((pawl_message *)tasks->pdata[i])->task.is_unserved) {
            return tasks->pdata[i];
        }
    }
    return NULL;
}

const pawl_message *post_mortem_site(const session *run, unsigned index)
{
    g_autoptr(GPtrArray) sites = messages(run, PAWL_MESSAGE_SITE);
    const pawl_message *site = index < sites->len ? sites->pdata[index] : NULL;
    return site && site->file.length ? site : NULL;
}

char *post_mortem_call_role(const pawl_call_place *call)
{
    const int indent = 2 * (int)MIN(call->depth, INDENTS_MAX);
    return call->branch
               ? g_strdup_printf("%*sbranch %" PRIu64 " is at", indent, "", call->branch - 1)
               : g_strdup_printf("%*scalled from", indent, "");
}

static void append_whereabouts(GString *report, const session *run, const GArray *backtrace)
{
    if (run->verdict.verdict.activity == PAWL_FIRMWARE_EXITED) {
        if (run->verdict.verdict.outcome != PAWL_VERDICT_EXIT) {
            g_string_append(report, "\nThe firmware has already exited.\n");
        }
        return;
    }
    if (backtrace->len) {
        g_string_append_printf(report, "\nThe firmware is %s\n",
                               run->verdict.verdict.activity == PAWL_FIRMWARE_ASLEEP ? "asleep"
                                                                                     : "running");
    }
    for (unsigned i = 0; i < MIN(backtrace->len, FRAMES_SHOWN); i++) {
        const location *frame = &g_array_index(backtrace, location, i);
        g_autofree char *place = image_place(frame->file, frame->line);
        if (g_strcmp0(frame->function, place) != 0) {
            g_string_append_printf(report, "  in %s at %s\n", frame->function ?: "?", place);
        } else {
            g_string_append_printf(report, "  at %s\n", place);
        }
    }
    if (backtrace->len > FRAMES_SHOWN) {
        g_string_append(report, "  ...\n");
    }
}

static void append_events(GString *report, const session *run)
{
    g_auto(timeline) story = timeline_new();
    g_autoptr(GPtrArray) events = messages(run, PAWL_MESSAGE_RECENT_EVENT);
    for (unsigned i = 0; i < events->len; i++) {
        timeline_add_event(&story, run, events->pdata[i]);
    }
    timeline_finish(&story);

    const char *start = story.lines->str + story.lines->len;
    for (unsigned lines = 0; start > story.lines->str; start--) {
        if (start[-1] == '\n' && lines++ == EVENTS_SHOWN) {
            break;
        }
    }
    if (*start) {
        g_string_append_printf(report, "\nLast events\n%s", start);
    }
}

static char *describe_state(const pawl_message *task)
{
    if (task->task.state == PAWL_TASK_SLEEPING && task->task.deadline_us != UINT64_MAX) {
        g_autofree char *deadline = text_duration(task->task.deadline_us);
        return g_strdup_printf("sleeps until %s in", deadline);
    }
    static const char *const states[] = {
        [PAWL_TASK_FINISHED] = "has finished, after", [PAWL_TASK_READY] = "is ready to go on from",
        [PAWL_TASK_RUNNING] = "is running, since",    [PAWL_TASK_WAITING] = "waits on",
        [PAWL_TASK_SLEEPING] = "sleeps for ever in",  [PAWL_TASK_PREEMPTED] = "is preempted, after",
    };
    return g_strdup(task->task.state < G_N_ELEMENTS(states) ? states[task->task.state] : "is at");
}

static void append_priority(GString *report, const pawl_task_status *task)
{
    g_string_append_printf(report, "priority %u", task->priority);
    if (task->inherited) {
        g_string_append_printf(report, ", inherits %u", task->inherited & PAWL_PRIORITY_MAX);
    }
    if (task->inherited > PAWL_PRIORITY_MAX) {
        g_string_append_printf(report, " at interrupt priority %u",
                               task->inherited >> PAWL_PRIORITY_BITS);
    }
}

static void append_holder(GString *report, const GPtrArray *tasks, uint64_t address)
{
    for (unsigned i = 0; address && i < tasks->len; i++) {
        if (((pawl_message *)tasks->pdata[i])->task.address == address) {
            g_autofree char *title = timeline_task_title(tasks->pdata[i]);
            g_string_append_printf(report, ", held by %s", title);
        }
    }
}

static void append_task(GString *report, const GPtrArray *tasks, const pawl_message *task)
{
    g_autofree char *name = timeline_task_name(task->text, task->task.instance);
    g_string_append_printf(report, "  %s (", name);
    append_priority(report, &task->task);
    if (task->task.stack_size) {
        g_string_append_printf(report, "; stack %u of %u bytes", task->task.stack_used,
                               task->task.stack_size);
    }
    g_autofree char *state = describe_state(task);
    g_string_append_printf(report, ") %s %s", state, task->code.bytes);
    if (task->file.length) {
        g_autofree char *file = text_path(task->file.bytes);
        g_string_append_printf(report, " at %s:%u", file, task->task.line);
    }
    append_holder(report, tasks, task->task.holder);
    g_string_append(report,
                    task->task.is_unserved ? ", but no thread serves its executor\n" : "\n");
}

/* The machine has put its state into words. A priority of all ones is not known. */
static void append_foreign_thread(GString *report, const session *run, const GPtrArray *tasks,
                                  const pawl_message *task)
{
    g_autofree char *name = timeline_task_name(task->text, task->task.instance);
    g_string_append_printf(report, "  %s", name);
    if (task->task.priority != UINT16_MAX) {
        g_string_append_printf(report, " (priority %u)", task->task.priority);
    }
    g_string_append_printf(report, " %s", task->code.bytes);
    g_autoptr(GArray) frames = locate_frames(run, task->task.address, image_locate_all);
    g_autofree char *place = foreign_describe_place(run->built, frames, "main", false);
    g_string_append(report, place ?: "");
    if (task->task.holder) {
        g_string_append(report, ", for a mutex");
        append_holder(report, tasks, task->task.holder);
    }
    g_string_append_c(report, '\n');
}

static void append_calls(GString *report, const GPtrArray *calls, const pawl_message *task)
{
    for (unsigned i = 0; i < calls->len; i++) {
        const pawl_message *call = calls->pdata[i];
        if (call->call.task == task->task.address) {
            g_autofree char *role = post_mortem_call_role(&call->call);
            g_autofree char *file = text_path(call->file.bytes);
            g_string_append_printf(report, "    %s %s at %s:%" PRIu64 "\n", role, call->code.bytes,
                                   file, call->call.line);
        }
    }
}

static void append_tasks(GString *report, const session *run, bool are_threads)
{
    g_autoptr(GPtrArray) tasks = messages(run, PAWL_MESSAGE_TASK);
    g_autoptr(GPtrArray) calls = messages(run, PAWL_MESSAGE_CALL);
    unsigned count = 0;
    for (unsigned i = 0; i < tasks->len; i++) {
        const pawl_message *task = tasks->pdata[i];
        if (task->task.is_thread != are_threads) {
            continue;
        }
        if (!count) {
            g_string_append(report, are_threads ? "\nThreads\n" : "\nTasks\n");
        }
        if (count++ < TASKS_SHOWN) {
            run->built->is_foreign ? append_foreign_thread(report, run, tasks, task)
                                   : append_task(report, tasks, task);
            append_calls(report, calls, task);
        }
    }
    if (count > TASKS_SHOWN) {
        g_string_append_printf(report, "  and %u more\n", count - TASKS_SHOWN);
    }
}

static void append_remarks(GString *report, const session *run)
{
    g_autoptr(GArray) feed = locate_last_feed(run);
    if (feed->len) {
        const location *place = &g_array_index(feed, location, 0);
        g_string_append_printf(report, "  note: it was last fed at %s:%u\n", place->file,
                               place->line);
    }
    g_autoptr(GPtrArray) remarks = messages(run, PAWL_MESSAGE_REMARK);
    for (unsigned i = 0; i < remarks->len; i++) {
        g_string_append_printf(report, "  note: %s\n",
                               ((const pawl_message *)remarks->pdata[i])->text.bytes);
    }
}

void post_mortem_append(GString *report, const session *run, const GArray *backtrace)
{
    mismatch_append_hint(report, run);
    append_remarks(report, run);
    append_events(report, run);
    append_tasks(report, run, true);
    append_tasks(report, run, false);
    append_whereabouts(report, run, backtrace);
}
