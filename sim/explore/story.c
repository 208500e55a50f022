/* Of a long run of accesses only the two ends are kept, as only those lie near an interruption. */
#include "story.h"

#include <pawl/wait.h>

#include <string.h>

enum { ACCESSES_KEPT = 128 };

static struct {
    bool has_begun;
    bool is_idle; /* The last switch was to main, only so that it could sleep. */
    uintptr_t actor;
    uint32_t depth;
    size_t run_start; /* Of the accesses since anything else was told. */
} story;

/* A debugger stops here, just before each interruption of a replay. */
__attribute__((noinline)) void pawl_interruption(void)
{
    __asm__ volatile("");
}

void pawl_story_begin(void)
{
    story.has_begun = true;
}

static void leave_out_middle(void)
{
    pawl_job *job = pawl_job_in_hand;
    pawl_told *gap = &job->story[story.run_start + ACCESSES_KEPT];
    *gap = (pawl_told){.kind = PAWL_TOLD_GAP, .depth = gap->depth, .actor = gap->actor};
    memmove(gap + 1, &job->story[job->news.story_length - ACCESSES_KEPT],
            ACCESSES_KEPT * sizeof *gap);
    job->news.story_length = story.run_start + 2 * ACCESSES_KEPT + 1;
}

static pawl_told_task name_of(const pawl_task *task)
{
    pawl_told_task told = {0};
    if (task && task->root && task->root->name) {
        /* The library's string functions count as the firmware's accesses. */
        for (size_t i = 0; i < sizeof told.name && task->root->name[i]; i++) {
            told.name[i] = task->root->name[i];
        }
        told.instance = task->root->instance;
    }
    return told;
}

/* Between two polls it is the executor that runs, and that goes by its thread's name. */
static const pawl_task *task_in(const pawl_thread *thread)
{
    return thread->running ? thread->running : &thread->task;
}

static const pawl_task *running_task(void)
{
    if (pawl_threads && !pawl_sim.level) {
        return task_in(pawl_threads->current);
    }
    const pawl_task *task = pawl_current_task();
    return task && task->waiter.state == PAWL_TASK_RUNNING ? task : NULL;
}

/* When the story is full, its middle goes. */
static pawl_told *add(pawl_told_kind kind, uint64_t subject, uint64_t value)
{
    pawl_job *job = pawl_job_in_hand;
    if (job->news.story_length == PAWL_JOB_STORY_MAX) {
        story.run_start = PAWL_JOB_STORY_MAX / 2;
        leave_out_middle();
    }
    pawl_told *told = &job->story[job->news.story_length++];
    *told = (pawl_told){.kind = kind,
                        .depth = story.depth,
                        .actor = story.depth ? story.actor : pawl_machine.course.thread,
                        .task = name_of(running_task()),
                        .subject = subject,
                        .value = value};
    return told;
}

static pawl_told *add_with_place(pawl_told_kind kind, uint64_t subject, uint64_t value)
{
    pawl_told *told = add(kind, subject, value);
    story.run_start = pawl_job_in_hand->news.story_length;

    /* The explorer's own frames come first. */
    uintptr_t frames[4 * PAWL_JOB_FRAMES_MAX];
    const size_t depth = pawl_harness_backtrace(frames, sizeof frames / sizeof *frames);
    for (size_t i = 0, kept = 0; i < depth && kept < PAWL_JOB_FRAMES_MAX; i++) {
        if (!pawl_host_is_harness((const void *)frames[i])) {
            told->frames[kept++] = frames[i];
        }
    }
    return told;
}

/* The pieces of an access that nothing came between are told as one. A copy's alternate. */
static bool extend(pawl_access piece, pawl_told_kind kind, uint64_t value)
{
    pawl_job *job = pawl_job_in_hand;
    const size_t length = job->news.story_length;
    for (size_t i = length; i > story.run_start && i + 2 > length; i--) {
        pawl_told *told = &job->story[i - 1];
        if (told->kind == kind && told->frames[0] == (uintptr_t)piece.code - 1 &&
            told->depth == story.depth && told->subject + told->size == (uintptr_t)piece.address) {
            told->value |= told->size < sizeof value ? value << 8 * told->size : 0;
            told->size += piece.size;
            return true;
        }
    }
    return false;
}

void pawl_story_access(pawl_access piece, bool is_write)
{
    const pawl_told_kind kind = is_write ? PAWL_TOLD_WRITE : PAWL_TOLD_READ;
    uint64_t value = 0;
    memcpy(&value, piece.address, piece.size < sizeof value ? piece.size : sizeof value);
    if (!story.has_begun || (story.depth && pawl_access_is_own(piece.address)) ||
        extend(piece, kind, value)) {
        return;
    }
    if (pawl_job_in_hand->news.story_length - story.run_start == 4 * ACCESSES_KEPT) {
        leave_out_middle();
    }
    pawl_told *told = add(kind, (uintptr_t)piece.address, value);
    told->size = piece.size;
    told->frames[0] = (uintptr_t)piece.code - 1;
}

void pawl_story_firing(pawl_firing firing, bool is_waiting)
{
    if (!story.has_begun) {
        return;
    }
    if (!is_waiting) {
        pawl_interruption();
    }
    add_with_place(firing.event ? PAWL_TOLD_HARDWARE : PAWL_TOLD_FIRING,
                   firing.event ? (uintptr_t)firing.event : firing.line, 0)
        ->while_waiting = is_waiting;
}

void pawl_story_stall(uint64_t delay_us, bool rings)
{
    if (story.has_begun) {
        pawl_interruption();
        add_with_place(PAWL_TOLD_STALL, delay_us, rings);
    }
}

void pawl_story_delay(uint64_t delay_us)
{
    if (story.has_begun) {
        pawl_interruption();
        add_with_place(PAWL_TOLD_DELAY, delay_us, 0);
    }
}

void pawl_story_rotation(void)
{
    if (story.has_begun) {
        pawl_interruption();
    }
}

void pawl_story_switch(const pawl_thread *former, const pawl_thread *next, bool is_preempted)
{
    const bool is_idle = !pawl_threads->turns.executor.ready.first;
    if (story.has_begun && pawl_access_is_heard()) {
        pawl_told *told = add_with_place(PAWL_TOLD_SWITCH, 0, !former->task.continuation.poll);
        told->while_waiting = !is_preempted;
        told->task = name_of(story.is_idle && !is_preempted ? NULL : task_in(former));
        told->successor = name_of(is_idle ? NULL : task_in(next));
    }
    story.is_idle = story.has_begun && is_idle;
}

void pawl_story_choice(unsigned count, unsigned value)
{
    if (story.has_begun && pawl_access_is_heard()) {
        add_with_place(PAWL_TOLD_CHOICE, count, value);
    }
}

uintptr_t pawl_story_enter(void (*handler)(void))
{
    if (!story.has_begun) {
        return 0;
    }
    if (pawl_access_is_heard() && !pawl_machine.course.in_hardware &&
        !pawl_host_is_harness(handler)) {
        add_with_place(PAWL_TOLD_HANDLER, (uintptr_t)handler, 0);
    }
    const uintptr_t preempted_actor = story.actor;
    story.actor = (uintptr_t)handler;
    story.depth++;
    return preempted_actor;
}

void pawl_story_leave(uintptr_t preempted_actor)
{
    if (story.has_begun) {
        story.actor = preempted_actor;
        story.depth--;
        story.run_start = pawl_job_in_hand->news.story_length;
    }
}
