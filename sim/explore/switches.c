/* What the explorer makes of a switch between threads. */
#include "atomicity.h"
#include "stacks.h"
#include "story.h"

static pawl_course *const course = &pawl_machine.course;

/* The search starts no later than this stop, which is the same whatever it has learnt. */
void pawl_sim_threads_begin(void)
{
    course->among_threads = pawl_sharing_thread(0);
    if (pawl_machine.runs_firmware && !course->in_hardware) {
        course->steps++;
        pawl_moves_invite(PAWL_STOP_ACCESS);
    }
}

/* The scheduler preempts every thread, the one whose stack it borrows too. No thread preempts it.
 */
void pawl_sim_switch_begins(void)
{
    course->among_threads = (pawl_standing){.preempts = UINT8_MAX};
}

static bool is_preempted(const pawl_thread *thread)
{
    return thread->running && thread->preempted.task &&
           thread->preempted.task->waiter.state == PAWL_TASK_RUNNING;
}

void pawl_sim_switch_ends(const pawl_thread *former, const pawl_thread *next)
{
    pawl_machine.runs_firmware |= course->is_unhooked;
    course->is_unhooked = false;
    if (next != former) {
        if (!pawl_machine.runs_firmware) {
            pawl_host_refuse("a thread cannot be explored before main");
        }
        if (pawl_stacks_number(next) > course->last_thread) {
            pawl_fail(PAWL_FAULT_CRASH, "a thread's own record is overwritten", NULL, NULL);
        }
        const bool has_ended = !former->task.continuation.poll;
        const bool was_preempted = is_preempted(former);
        if (has_ended) {
            pawl_atomicity_leave();
        }
        pawl_story_switch(former, next, was_preempted);
        course->preempted |= (uint64_t)was_preempted << course->thread;
        pawl_stacks_switch(has_ended ? NULL : (void *)pawl_port_stack_pointer(), next);
        course->preempted &= ~(UINT64_C(1) << course->thread);
    }
    course->among_threads = pawl_sharing_thread(course->thread);
    course->rotated_step = course->is_rotating ? course->steps : 0;
    course->is_rotating = false;
}
