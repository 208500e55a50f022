#include "rotation.h"

#include "atomicity.h"
#include "conflicts.h"
#include "machine.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "story.h"
#include "tasks.h"

/* Threads that hand over in step may count their progress only in registers, for a while. */
enum { FUTILE_LAPS_MAX = 16 };

static struct {
    uint64_t ended_step; /* Of the last rotation. */
    uint64_t lap_digest; /* Of RAM, at an earlier give-back. */
    uint8_t places_left;
    uint8_t futile_laps;
    uint8_t watch;
    bool is_under_way;
    bool is_plain;    /* Its switch has only to take the first turn. */
    bool has_yielded; /* The switch in hand was asked for by an SVC. */
    uint8_t unused[2];
} rotation;

void rotation_start(void)
{
    state_add_history(&rotation, sizeof rotation);
}

void rotation_begin(void)
{
    subject.has_threads = true;
    machine_history.thread = machine_history.main_thread = tasks_current_thread();
    conflicts_set_thread(machine_history.thread);
}

void rotation_reset(void)
{
    if (subject.has_threads) {
        conflicts_set_thread(machine_history.main_thread);
    }
    rotation = (typeof(rotation)){0};
    subject.has_threads = machine.has_rotated = false;
    machine.give_backs = 0;
    machine_history.thread = machine_history.main_thread = 0;
}

unsigned rotation_count_equals(void)
{
    const bool would_switch = tasks_have_threads() && !cpu.vector && !nvic_is_due() &&
                              nvic_would_take(VECTOR_PENDSV) && machine.activity <= MACHINE_SPINS;
    return would_switch ? tasks_count_equals() : 0;
}

bool rotation_has_just_ended(void)
{
    return rotation.ended_step == cpu_history.step;
}

/* The move is no code of the firmware's, so nothing is learnt from it. Nor has a plain switch any
   points: whatever could come in the middle can come at either end. */
static void rotate(unsigned places)
{
    rotation.is_plain = tasks_switch_is_plain();
    rotation.is_under_way = true;
    rotation.places_left = (uint8_t)places;
    rotation.watch = (uint8_t)access_set_watch(ACCESS_UNWATCHED);
    subject.has_rotated = machine.has_rotated = true;
    machine_call_hardware(tasks_rotate_function());
}

void rotation_preempt(unsigned places)
{
    story_rotation();
    subject.preemptions++;
    rotation_rest();
    rotate(places);
}

void rotation_note_entry(unsigned vector)
{
    if (vector == VECTOR_SVC || vector == VECTOR_PENDSV) {
        rotation.has_yielded = vector == VECTOR_SVC;
    }
}

static void follow_switch(void)
{
    const uint32_t former = machine_history.thread;
    const uint32_t next = tasks_current_thread();
    if (next != former) {
        const bool is_preempted = tasks_was_preempted(former, rotation.has_yielded);
        story_switch(former, next, is_preempted);
        atomicity_switch(former, next, is_preempted);
        machine_history.thread = next;
        conflicts_set_thread(next);
    }
    rotation.ended_step = rotation.is_under_way ? cpu_history.step : 0;
    rotation.is_under_way = false;
}

void rotation_note_return(unsigned vector)
{
    if (vector == VECTOR_SVC || vector == VECTOR_PENDSV) {
        follow_switch();
    } else if (rotation.places_left && --rotation.places_left) {
        machine_call_hardware(tasks_rotate_function());
    } else if (vector == VECTOR_HARDWARE && rotation.is_under_way && rotation.watch != UINT8_MAX) {
        access_set_watch(rotation.watch);
        rotation.watch = UINT8_MAX;
        cpu_history.has_no_points = rotation.is_plain;
    }
}

bool rotation_may_give_back(bool has_other_hope)
{
    return machine.has_rotated && !tasks_have_slices() && rotation_count_equals() &&
           rotation.futile_laps < (has_other_hope ? 1 : FUTILE_LAPS_MAX);
}

/* A lap is futile if RAM comes round to what it was: Brent's search for a cycle. */
void rotation_give_back(void)
{
    machine.give_backs++;
    if (state_ram.digest == rotation.lap_digest) {
        rotation.futile_laps++;
    } else if (!(machine.give_backs & (machine.give_backs - 1))) {
        rotation.lap_digest = state_ram.digest;
        rotation.futile_laps = 0;
    }
    rotate(1);
}

void rotation_rest(void)
{
    machine.give_backs = 0;
    rotation.futile_laps = 0;
    rotation.lap_digest = 0;
}
