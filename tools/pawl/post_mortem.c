#include "post_mortem.h"

#include "text.h"
#include "timeline.h"

#include <pawl/task.h>

#include <inttypes.h>

enum { FRAMES_SHOWN = 8, EVENTS_SHOWN = 14, TASKS_SHOWN = 300 };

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

GArray *post_mortem_backtrace(const session *run)
{
    GArray *locations = locations_new();
    g_autoptr(GPtrArray) frames = messages(run, PAWL_MESSAGE_FRAME);
    for (unsigned i = 0; i < frames->len; i++) {
        image_locate(run->built, ((pawl_message *)frames->pdata[i])->address, locations);
    }
    return locations;
}

const char *post_mortem_task(const session *run)
{
    g_autoptr(GPtrArray) sites = messages(run, PAWL_MESSAGE_SITE);
    const pawl_message *site = sites->len ? sites->pdata[0] : NULL;
    return site && site->text.length ? site->text.bytes : NULL;
}

const pawl_message *post_mortem_site(const session *run, unsigned index)
{
    g_autoptr(GPtrArray) sites = messages(run, PAWL_MESSAGE_SITE);
    const pawl_message *site = index < sites->len ? sites->pdata[index] : NULL;
    return site && site->file.length ? site : NULL;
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
        g_string_append_printf(report, "  in %s at %s:%u\n",
                               frame->function ? frame->function : "?", frame->file, frame->line);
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
        [PAWL_TASK_SLEEPING] = "sleeps for ever in",
    };
    return g_strdup(task->task.state < G_N_ELEMENTS(states) ? states[task->task.state] : "is at");
}

static void append_tasks(GString *report, const session *run)
{
    g_autoptr(GPtrArray) tasks = messages(run, PAWL_MESSAGE_TASK);
    if (tasks->len) {
        g_string_append(report, "\nTasks\n");
    }
    for (unsigned i = 0; i < MIN(tasks->len, TASKS_SHOWN); i++) {
        const pawl_message *task = tasks->pdata[i];
        g_autofree char *name = timeline_task_name(task->text, task->task.instance);
        g_autofree char *state = describe_state(task);
        g_autofree char *file = text_path(task->file.bytes);
        g_string_append_printf(report, "  %s (priority %" PRIu64 ") %s %s at %s:%" PRIu64 "\n",
                               name, task->task.priority & PAWL_PRIORITY_MAX, state,
                               task->code.bytes, file, task->task.line);
    }
    if (tasks->len > TASKS_SHOWN) {
        g_string_append_printf(report, "  and %u more\n", tasks->len - TASKS_SHOWN);
    }
}

void post_mortem_append(GString *report, const session *run, const GArray *backtrace)
{
    append_events(report, run);
    append_tasks(report, run);
    append_whereabouts(report, run, backtrace);
}
