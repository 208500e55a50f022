#include "equals.h"

/* Threads that hand over in step may count their progress only in their locals, for a while. */
enum { FUTILE_LAPS_MAX = 16 };

static pawl_course *const course = &pawl_machine.course;

unsigned pawl_equals_ready(void)
{
    if (!course->last_thread || course->in_hardware || !pawl_sim_would_switch() ||
        pawl_threads->is_held) {
        return 0;
    }
    const pawl_waiter *first = pawl_threads->turns.executor.ready.first;
    unsigned count = 0;
    if (first == &pawl_threads->current->turn) {
        for (const pawl_waiter *turn = first; turn != first->previous; turn = turn->next) {
            count++;
        }
    }
    return count;
}

/* The move is no code of the firmware's, so it has no steps. Nor has its switch, if that has only
   to take the first turn: whatever could come in the middle can come at either end. */
void pawl_equals_rotate(unsigned places)
{
    const bool is_plain =
        pawl_threads->turns.executor.gate == PAWL_GATE_OPEN && !pawl_sim.interrupt_due;
    pawl_machine.runs_firmware = false;
    course->is_unhooked = true;
    while (places--) {
        pawl_sim_threads.rotate();
    }
    pawl_machine.runs_firmware = !is_plain;
    course->is_unhooked = is_plain;
    course->has_rotated = true;
}

bool pawl_equals_may_give_back(bool has_other_hope)
{
    return course->has_rotated && !pawl_threads->slice && pawl_equals_ready() &&
           course->futile_laps < (has_other_hope ? 1 : FUTILE_LAPS_MAX);
}

/* A lap is futile if memory comes round to what it was: Brent's search for a cycle. */
void pawl_equals_give_back(void)
{
    const uint64_t print = pawl_memory_sync();
    course->give_backs++;
    if (print == course->lap_print) {
        course->futile_laps++;
    } else if (!(course->give_backs & (course->give_backs - 1))) {
        course->lap_print = print;
        course->futile_laps = 0;
    }
    pawl_equals_rotate(1);
}
