/* Tasks, timers, channels, mutexes, and the scenario's steps. */
#include "base/text.h"
#include "report/post_mortem.h"
#include "report/timeline.h"
#include "widgets.h"

#include <pawl/driver/waiter.h>

#include <inttypes.h>

static const pen name_pen = {FONT_BOLD, INK_TEXT, ALIGN_LEFT};

static char *name_of(const pawl_message *task)
{
    return timeline_task_name(task->text, task->task.instance);
}

/* Cuts what it draws off the row. */
static void draw_note(panel *self, box *row, colour ink, const char *text)
{
    const float width = MIN(canvas_measure(self->paint, FONT_SMALL, text), row->w / 2);
    canvas_text(self->paint, cut_right(row, width), (pen){FONT_SMALL, ink, ALIGN_RIGHT}, text);
    cut_right(row, GAP);
}

static void draw_name(panel *self, box area, const pawl_message *task)
{
    if (task->task.is_thread) {
        draw_note(self, &area, INK_PINK, "thread");
    }
    g_autofree char *name = name_of(task);
    canvas_text(self->paint, area, name_pen, name);
}

/* An inherited priority of an interrupt executor has no number on this scale. */
static void draw_priority(panel *self, box area, const pawl_task_status *task)
{
    const pen style = {FONT_CODE, task->inherited ? INK_AMBER : INK_QUIET, ALIGN_CENTRE};
    if (task->inherited && task->inherited <= PAWL_PRIORITY_MAX) {
        canvas_printf(self->paint, area, style, "%u→%u", task->priority, task->inherited);
    } else {
        canvas_printf(self->paint, area, style, "%u%s", task->priority, task->inherited ? "+" : "");
    }
}

static void draw_place(panel *self, box *row, const char *file, unsigned line)
{
    g_autofree char *place = g_strdup_printf("%s:%u", widget_file_name(file), line);
    draw_note(self, row, INK_QUIET, place);
}

static void draw_call(panel *self, box row, const pawl_message *call)
{
    g_autofree char *role = post_mortem_call_role(&call->call);
    cut_left(&row, 2 * GAP);
    draw_place(self, &row, call->file.bytes, (unsigned)call->call.line);
    canvas_printf(self->paint, row, (pen){FONT_CODE, INK_QUIET, ALIGN_LEFT}, "%s %s", role,
                  call->code.bytes);
}

static void draw_task(panel *self, box row, const pawl_message *task, bool has_threads)
{
    static const struct {
        const char *word;
        colour ink;
    } states[] = {
        [PAWL_TASK_FINISHED] = {"finished", INK_FAINT},
        [PAWL_TASK_READY] = {"ready", INK_AMBER},
        [PAWL_TASK_RUNNING] = {"running", INK_GREEN},
        [PAWL_TASK_WAITING] = {"waits", INK_BLUE},
        [PAWL_TASK_SLEEPING] = {"sleeps", INK_VIOLET},
        [PAWL_TASK_PREEMPTED] = {"preempted", INK_TEAL},
    };
    const size_t state = MIN(task->task.state, G_N_ELEMENTS(states) - 1);
    if (state == PAWL_TASK_RUNNING) {
        widget_highlight(self, row, INK_GREEN);
    }
    draw_name(self, cut_left(&row, CLAMP(row.w * 0.17F, 84, 180) + (has_threads ? 36.0F : 0.0F)),
              task);
    draw_priority(self, cut_left(&row, 44), &task->task);
    widget_chip(self, cut_left(&row, 84), states[state].word, states[state].ink);

    if (task->file.length) {
        draw_place(self, &row, task->file.bytes, task->task.line);
    }
    const pawl_message *holder = snapshot_task_at(&self->machine->state, task->task.holder);
    if (holder) {
        g_autofree char *name = name_of(holder);
        g_autofree char *note = g_strconcat("for ", name, NULL);
        draw_note(self, &row, INK_AMBER, note);
    }
    const bool is_parked = state == PAWL_TASK_WAITING || state == PAWL_TASK_SLEEPING;
    canvas_text(self->paint, row, (pen){FONT_CODE, is_parked ? INK_TEXT : INK_FAINT, ALIGN_LEFT},
                task->code.bytes);
}

static bool any_is_thread(const GArray *tasks)
{
    for (unsigned i = 0; i < tasks->len; i++) {
        if (g_array_index(tasks, pawl_message, i).task.is_thread) {
            return true;
        }
    }
    return false;
}

/* Each task, and below it its calls. */
static GPtrArray *list_rows(const snapshot *state)
{
    GPtrArray *all = g_ptr_array_new();
    const pawl_message *calls = (const pawl_message *)state->calls->data;
    for (unsigned i = 0, next = 0; i < state->tasks->len; i++) {
        pawl_message *task = &g_array_index(state->tasks, pawl_message, i);
        g_ptr_array_add(all, task);
        while (next < state->calls->len && calls[next].call.task == task->task.address) {
            g_ptr_array_add(all, (void *)&calls[next++]);
        }
    }
    return all;
}

void view_tasks(panel *self, box area)
{
    const GArray *tasks = self->machine->state.tasks;
    const bool has_threads = any_is_thread(tasks);
    area = widget_card(self, area, has_threads ? "THREADS AND TASKS" : "TASKS",
                       "name, priority, state, latest wait");
    if (!tasks->len) {
        widget_placeholder(self, area, "No task is spawned");
    }
    g_autoptr(GPtrArray) all = list_rows(&self->machine->state);
    int running = -1;
    for (unsigned i = 0; i < all->len && !self->clock.is_running; i++) {
        const pawl_message *each = all->pdata[i];
        if (each->kind == PAWL_MESSAGE_LIVE_TASK && each->task.state == PAWL_TASK_RUNNING) {
            running = (int)i;
        }
    }
    const rows list =
        widget_list(self, LIST_TASKS, area, widget_row_height(area, all->len), all->len, running);
    for (unsigned i = list.first; i < list.end; i++) {
        const pawl_message *each = all->pdata[i];
        if (each->kind == PAWL_MESSAGE_LIVE_CALL) {
            draw_call(self, rows_box(list, i), each);
        } else {
            draw_task(self, rows_box(list, i), each, has_threads);
        }
    }
}

void view_timers(panel *self, box area)
{
    const GArray *timers = self->machine->state.timers;
    g_autofree char *count = timers->len ? g_strdup_printf("%u pending", timers->len) : NULL;
    area = widget_card(self, area, "TIMERS", count);
    if (!timers->len) {
        widget_placeholder(self, area, "None pending");
    }
    const rows list = widget_list(self, LIST_TIMERS, area, ROW_HEIGHT, timers->len, -1);
    for (unsigned i = list.first; i < list.end; i++) {
        const pawl_message *timer = &g_array_index(timers, pawl_message, i);
        const uint64_t due_us = timer->task.deadline_us;
        g_autofree char *name = name_of(timer);
        g_autofree char *wait = text_duration(due_us - MIN(due_us, self->machine->now.time_us));
        box row = rows_box(list, i);
        cut_left(&row, canvas_text(self->paint, row, name_pen, name) + GAP);
        canvas_printf(self->paint, row, (pen){FONT_CODE, INK_VIOLET, ALIGN_RIGHT}, "%s%s",
                      due_us == UINT64_MAX ? "" : "in ", due_us == UINT64_MAX ? "never" : wait);
    }
}

static void draw_fill(panel *self, box area, uint64_t count, uint64_t capacity)
{
    const colour ink = count == capacity && count ? INK_AMBER : INK_TEAL;
    g_autofree char *fill = g_strdup_printf("%" PRIu64 " of %" PRIu64, count, capacity);
    canvas_text(self->paint, cut_right(&area, canvas_measure(self->paint, FONT_CODE, fill) + GAP),
                (pen){FONT_CODE, ink, ALIGN_RIGHT}, fill);
    box gauge = box_inset(cut_right(&area, 80), 0, (area.h - 6) / 2);
    canvas_round(self->paint, gauge, 3, INK_CONTROL);
    if (count && capacity) {
        gauge.w *= MIN((float)count / (float)capacity, 1);
        canvas_round(self->paint, gauge, 3, ink);
    }
}

static void draw_holder(panel *self, box area, uint64_t address)
{
    const pawl_message *task = snapshot_task_at(&self->machine->state, address);
    g_autofree char *name = task ? name_of(task) : NULL;
    canvas_printf(self->paint, area, (pen){FONT_CODE, address ? INK_AMBER : INK_FAINT, ALIGN_RIGHT},
                  "%s%s", task ? "held by " : "",
                  task      ? name
                  : address ? "held"
                            : "free");
}

unsigned view_objects_count(const panel *self)
{
    const seekable_run *machine = self->machine;
    unsigned count = 0;
    while (count < machine->state.words->len &&
           g_array_index(machine->probes, probe, count).kind <= PROBE_MUTEX) {
        count++;
    }
    return count;
}

void view_objects(panel *self, box area)
{
    const seekable_run *machine = self->machine;
    const unsigned count = view_objects_count(self);
    area = widget_card(self, area, "CHANNELS AND MUTEXES", NULL);
    if (!count) {
        widget_placeholder(self, area, "None in static data");
    }
    const rows list = widget_list(self, LIST_OBJECTS, area, ROW_HEIGHT, count, -1);
    for (unsigned i = list.first; i < list.end; i++) {
        const probe *object = &g_array_index(machine->probes, probe, i);
        const uint64_t word = g_array_index(machine->state.words, uint64_t, i);
        box row = rows_box(list, i);
        const box name = {row.x, row.y, row.w * 0.6F, row.h};
        cut_left(&row, canvas_text(self->paint, name, name_pen, object->name) + GAP);
        if (object->kind == PROBE_CHANNEL) {
            draw_fill(self, row, word, object->detail);
        } else {
            draw_holder(self, row, word);
        }
    }
}

void view_steps(panel *self, box area)
{
    const seekable_run *machine = self->machine;
    const unsigned line = machine->is_taken_over ? 0 : machine->state.step_line;
    const bool has_failed = machine->is_at_end && line && machine->ending->expected;
    const bool has_passed = !line && !machine->is_taken_over && machine->state.is_known;
    g_autofree char *status = machine->is_taken_over ? g_strdup("set aside for your inputs")
                              : has_passed           ? g_strdup("all steps passed")
                              : has_failed           ? g_strdup_printf("failed at line %u", line)
                                                     : g_strdup_printf("at line %u", line);
    const box inside = widget_card(self, area, "SCENARIO", NULL);
    box caption = box_inset(cut_top(&area, CAPTION_HEIGHT), PADDING, 0);
    const colour ink = has_failed ? INK_RED : has_passed ? INK_GREEN : line ? INK_BLUE : INK_QUIET;
    widget_chip(self, cut_right(&caption, widget_chip_width(self, status)), status, ink);
    widget_source(self, inside, self->test->path, line, ink);
}
