/* Of a long run of accesses only the two ends are kept, as only those lie near an interruption. */
#include "story.h"

#include "backtrace.h"
#include "conflicts.h"
#include "link.h"
#include "machine.h"
#include "machine/exceptions.h"
#include "machine/gdb.h"
#include "machine/image.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/systick.h"
#include "restart.h"
#include "tasks.h"

#include <glib.h>
#include <pawl/harness/grace.h>

enum { ACCESSES_KEPT = 128, STEPS_SHOWN = 20000 };

static struct {
    const move *next_move, *moves_end;
    uint64_t last_step;
    GArray *preempted; /* The handler of each, or 0. Null until the story begins. */
    GHashTable *threads;
    uint32_t handler;
    uint32_t lives; /* Before this one. What an earlier life did, another context has done. */
    uint32_t switch_frames[JOB_FRAMES_MAX]; /* Where thread mode was last left. */
    uint32_t stack_limit, stack_top, heap_start;
    story_event *last_pace, *last_work;
    bool has_told_wrap;
    bool is_idle;     /* The last switch was to main, only so that it could sleep. */
    size_t run_start; /* Of the accesses since anything else was told. */
} story;

void story_begin(const move *moves, uint64_t count, uint64_t last_step)
{
    machine_given.job->progress.interrupts = false;
    story.next_move = moves;
    story.moves_end = moves + count;
    story.last_step = last_step;
    story.preempted = g_array_new(false, false, sizeof(uint32_t));
    story.threads = g_hash_table_new(NULL, NULL);
    story.stack_limit = image_symbol("pawl_stack_limit");
    story.stack_top = image_symbol("pawl_stack_top");
    story.heap_start = image_symbol("__heap_start");
}

static bool is_recording(void)
{
    return story.preempted && link_is_live();
}

static bool is_near_a_move(void)
{
    const uint64_t step = cpu_history.step;
    while (story.next_move < story.moves_end && story.next_move->step + STEPS_SHOWN < step) {
        story.next_move++;
    }
    return step + STEPS_SHOWN >=
           (story.next_move < story.moves_end ? story.next_move->step : story.last_step);
}

static void leave_out_middle(void)
{
    search_job *job = machine_given.job;
    story_event *gap = &job->story[story.run_start + ACCESSES_KEPT];
    *gap = (story_event){.kind = STORY_GAP, .depth = gap->depth, .actor = gap->actor};
    memmove(gap + 1, &job->story[job->progress.story_length - ACCESSES_KEPT],
            ACCESSES_KEPT * sizeof *gap);
    job->progress.story_length = story.run_start + 2 * ACCESSES_KEPT + 1;
}

/* Time that passes before a firing leaves it to that. */
static bool tells_move(story_event_kind kind)
{
    return kind == STORY_HARDWARE || kind == STORY_FIRING || kind == STORY_STALL ||
           kind == STORY_LAG || kind == STORY_PROCEED || kind == STORY_RANGE ||
           kind == STORY_RESTART || kind == STORY_FAULT || kind == STORY_SWITCH;
}

static bool is_near_interruption(const story_event *events, size_t index)
{
    for (size_t i = index - ACCESSES_KEPT; i <= index + ACCESSES_KEPT; i++) {
        if (events[i].is_interruption) {
            return true;
        }
    }
    return false;
}

/* When the story is full its middle goes, but for what surrounds the first interruptions there. */
static void make_room(void)
{
    search_job *job = machine_given.job;
    g_autofree story_event *all = g_memdup2(job->story, JOB_STORY_MAX * sizeof *all);
    size_t length = JOB_STORY_MAX / 4;
    for (size_t i = length; i < JOB_STORY_MAX; i++) {
        if (i >= JOB_STORY_MAX - ACCESSES_KEPT ||
            (length < JOB_STORY_MAX / 2 && is_near_interruption(all, i))) {
            job->story[length++] = all[i];
        } else if (job->story[length - 1].kind != STORY_GAP) {
            job->story[length++] =
                (story_event){.kind = STORY_GAP, .depth = all[i].depth, .actor = all[i].actor};
        }
    }
    job->progress.story_length = story.run_start = length;
    story.last_pace = story.last_work = NULL;
}

static story_event *add(story_event_kind kind, uint64_t event_subject, uint64_t value)
{
    search_job *job = machine_given.job;
    if (job->progress.story_length == JOB_STORY_MAX) {
        make_room();
    }
    story_event *event = &job->story[job->progress.story_length++];
    *event = (story_event){.kind = kind,
                           .depth = story.preempted->len,
                           .actor = story.handler ?: machine_history.thread ?: story.lives,
                           .task = tasks_name_running(),
                           .time_us = subject_time_us(),
                           .subject = event_subject,
                           .value = value};
    if (tells_move(kind)) {
        event->is_interruption = job->progress.interrupts;
        job->progress.interrupts = false;
    }
    return event;
}

static void set_wait(story_event *event, uint32_t site_address)
{
    tasks_site room;
    const pawl_site *site = tasks_read_site(site_address, &room);
    g_strlcpy(event->file, site ? site->file : "", sizeof event->file);
    event->line = site ? site->line : 0;
}

static story_event *add_with_place(story_event_kind kind, uint64_t event_subject, uint64_t value)
{
    story_event *event = add(kind, event_subject, value);
    story.run_start = machine_given.job->progress.story_length;
    backtrace_take(event->frames, JOB_FRAMES_MAX);
    set_wait(event, tasks_running_site());
    return event;
}

/* ---- Accesses ---- */

static gboolean holds_in_stack(void *thread, void *unused G_GNUC_UNUSED, void *address)
{
    return tasks_stack_holds(GPOINTER_TO_UINT(thread), GPOINTER_TO_UINT(address));
}

static story_memory memory_of(uint32_t address)
{
    if ((address >= story.stack_limit && address < story.stack_top) ||
        g_hash_table_find(story.threads, holds_in_stack, GUINT_TO_POINTER(address))) {
        return STORY_STACK;
    }
    if (machine_is_foreign() && !memory_is_sparse(address)) {
        return tasks_stack_holds(machine_history.main_thread, address) ? STORY_STACK : STORY_STATIC;
    }
    return memory_is_sparse(address)     ? STORY_REGISTER
           : address >= story.heap_start ? STORY_HEAP
                                         : STORY_STATIC;
}

/* The parts of an access that nothing came between are told as one. A copy's alternate. */
static bool extend(const access_record *made, story_event_kind kind, uint32_t site)
{
    search_job *job = machine_given.job;
    const size_t length = job->progress.story_length;
    for (size_t i = length; i > story.run_start && i + 2 > length; i--) {
        story_event *event = &job->story[i - 1];
        if (event->kind == kind && event->frames[0] == site && event->frames[1] == cpu.pc &&
            event->subject + event->size == made->address) {
            event->value |=
                event->size < sizeof event->value ? (uint64_t)made->value << 8 * event->size : 0;
            event->size += made->size;
            return true;
        }
    }
    return false;
}

void story_access(const access_record *made)
{
    if (!is_recording() || !is_near_a_move() || conflicts_is_own(made->address) ||
        !conflicts_is_shared(made)) {
        return;
    }
    const story_event_kind kind = made->is_write ? STORY_WRITE : STORY_READ;
    const uint32_t site = backtrace_site();
    if (extend(made, kind, site)) {
        return;
    }
    if (machine_given.job->progress.story_length - story.run_start == 4 * ACCESSES_KEPT) {
        leave_out_middle();
    }
    story_event *event = add(kind, made->address, made->value);
    event->size = made->size;
    event->is_pawls = image_code_owner(cpu.pc) == CODE_OF_PAWL;
    event->is_of_switch =
        (cpu.vector == VECTOR_PENDSV || cpu.vector == VECTOR_SVC) && machine_is_foreign();
    event->memory = memory_of(made->address);
    event->outlives_restart = restart_may_keep(made->address);
    event->is_by_model = models_is_running();
    event->is_to_model = !event->is_by_model && models_cover(made->address);
    event->frames[0] = site;
    event->frames[1] = cpu.pc;
}

/* ---- Moves ---- */

void story_firing(pawl_firing firing, bool is_waiting)
{
    if (!is_recording()) {
        return;
    }
    if (!is_waiting) {
        gdb_stop_at_interruption();
    }
    add_with_place(firing.event ? STORY_HARDWARE : STORY_FIRING,
                   firing.event ? (uintptr_t)firing.event & ~1U : firing.line, 0)
        ->while_waiting = is_waiting;
}

static bool is_idle(void)
{
    return !machine_runs_code() && machine.activity != MACHINE_WORKS;
}

static void note_stall(uint64_t delay_us)
{
    job_grounds *grounds = &machine_given.job->progress.grounds;
    grounds->stall_us = MAX(grounds->stall_us, delay_us);
}

void story_lag(uint64_t delay_us)
{
    if (is_recording()) {
        note_stall(delay_us);
        add_with_place(STORY_LAG, delay_us, 0);
    }
}

void story_loosen(uint64_t due_us)
{
    if (is_recording()) {
        machine_given.job->progress.grounds.has_loose_stimulus = true;
        machine_given.job->progress.grounds.loose_due_us = due_us;
    }
}

static void add_range(bool is_waiting)
{
    add_with_place(STORY_RANGE, 0, board_now_us() - pawl_player_step_start_us())->while_waiting =
        is_waiting;
}

void story_range_runs_out(void)
{
    if (is_recording() && pawl_player_doing() == PAWL_PLAYER_MAY_GO_ON) {
        add_range(is_idle());
    }
}

void story_proceed(bool is_loose, bool is_waiting)
{
    if (is_recording()) {
        if (!is_waiting) {
            gdb_stop_at_interruption();
        }
        machine_given.job->progress.grounds.has_loose_stimulus &= !subject.has_kept_range;
        if (is_loose && !subject.has_kept_range) {
            add_with_place(STORY_PROCEED, 0, 0)->while_waiting = is_waiting;
        } else {
            add_range(is_waiting);
        }
    }
}

void story_cut(uint32_t task, pawl_wait_ending how)
{
    if (is_recording() && is_near_a_move()) {
        story_event *event = add(STORY_CUT, 0, how);
        event->task = tasks_name_of(task);
        set_wait(event, tasks_entry_of(task).site);
        story.run_start = machine_given.job->progress.story_length;
    }
}

void story_stall(uint64_t delay_us, bool is_hardwares)
{
    if (is_recording()) {
        note_stall(delay_us);
        gdb_stop_at_interruption();
        add_with_place(STORY_STALL, delay_us,
                       !is_hardwares                        ? STORY_STIMULUS
                       : systick_due_us() == board_due_us() ? STORY_TICK
                       : board_alarm_us() == board_due_us() ? STORY_ALARM
                                                            : STORY_DEVICE);
    }
}

void story_delay(uint64_t delay_us)
{
    if (is_recording()) {
        gdb_stop_at_interruption();
        add_with_place(STORY_DELAY, delay_us, 0)->while_waiting = is_idle();
    }
}

void story_restart(pawl_reset_cause cause)
{
    if (is_recording()) {
        gdb_stop_at_interruption();
        add_with_place(STORY_RESTART, 0, cause)->while_waiting = is_idle();
        g_array_set_size(story.preempted, 0);
        story.handler = 0;
        story.lives++;
    }
}

void story_flash(uint64_t summary, uint32_t place)
{
    if (is_recording() && (pawl_flash_summary){summary}.shape) {
        add(STORY_TEAR, summary, place);
    }
}

void story_fault(unsigned part, pawl_bus_fault fault)
{
    if (is_recording()) {
        gdb_stop_at_interruption();
        add(STORY_FAULT, part, fault);
    }
}

void story_phase(unsigned part, int64_t later_us)
{
    if (is_recording()) {
        machine_given.job->progress.grounds.has_shifted_phase = true;
        add_with_place(STORY_PHASE, part, (uint64_t)later_us);
    }
}

void story_drift(void)
{
    if (is_recording()) {
        add_with_place(STORY_DRIFT, 0, subject.has_steps);
    }
}

/* The slices of one computation are told as one. */
static void add_slice(story_event_kind kind, story_event **latest, uint64_t duration_us)
{
    story_event *last = *latest;
    const uint64_t now_us = subject_time_us();
    uint32_t frames[JOB_FRAMES_MAX] = {0};
    backtrace_take(frames, JOB_FRAMES_MAX);
    if (last && last->kind == kind && last->depth == story.preempted->len &&
        last->time_us + last->subject + PAWL_GRACE_US >= now_us &&
        g_str_equal(last->task.name, tasks_name_running().name) &&
        (kind == STORY_PACE || !memcmp(frames, last->frames, sizeof frames))) {
        last->subject = now_us + duration_us - last->time_us;
    } else {
        *latest = add_with_place(kind, duration_us, 0);
    }
}

void story_pace(uint64_t delay_us, uint32_t megahertz)
{
    if (is_recording()) {
        machine_given.job->progress.grounds.paced_mhz = megahertz;
        add_slice(STORY_PACE, &story.last_pace, delay_us);
    }
}

void story_work(uint64_t duration_us)
{
    if (is_recording() && is_near_a_move()) {
        add_slice(STORY_WORK, &story.last_work, duration_us);
    }
}

void story_wrap(bool is_behind)
{
    if (is_recording() && !story.has_told_wrap) {
        story.has_told_wrap = true;
        add_with_place(STORY_WRAP, 0, is_behind);
    }
}

void story_rotation(void)
{
    if (is_recording()) {
        gdb_stop_at_interruption();
    }
}

void story_choice(uint32_t count, uint32_t value)
{
    if (is_recording() && is_near_a_move()) {
        add_with_place(STORY_CHOICE, count, value);
    }
}

/* ---- Handlers and threads ---- */

void story_enter(uint32_t function, bool is_handler)
{
    if (!is_recording()) {
        return;
    }
    function &= ~1U;
    if (is_handler && is_near_a_move()) {
        add_with_place(STORY_HANDLER, function, 0);
    }
    if ((tasks_have_threads() || machine_is_foreign()) && !story.preempted->len) {
        memset(story.switch_frames, 0, sizeof story.switch_frames);
        backtrace_take(story.switch_frames, JOB_FRAMES_MAX);
    }
    g_array_append_val(story.preempted, story.handler);
    story.handler = function;
}

/* The set-up of models has begun before any story. */
void story_leave(void)
{
    if (is_recording() && story.preempted->len) {
        story.handler = g_array_index(story.preempted, uint32_t, story.preempted->len - 1);
        g_array_set_size(story.preempted, story.preempted->len - 1);
        story.run_start = machine_given.job->progress.story_length;
    }
}

void story_switch(uint32_t former, uint32_t next, bool is_preempted)
{
    if (!is_recording()) {
        return;
    }
    g_hash_table_add(story.threads, GUINT_TO_POINTER(next));
    const bool sleeps = !tasks_have_ready_thread();
    if (is_near_a_move()) {
        story_event *event = add(STORY_SWITCH, 0, tasks_thread_has_ended(former));
        story.run_start = machine_given.job->progress.story_length;
        memcpy(event->frames, story.switch_frames, sizeof event->frames);
        event->while_waiting = !is_preempted;
        event->task = story.is_idle && !is_preempted ? (story_task){0} : tasks_name_thread(former);
        event->successor = sleeps ? (story_task){0} : tasks_name_thread(next);
    }
    story.is_idle = sleeps;
}
