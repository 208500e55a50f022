#include "machine.h"

#include "access.h"
#include "stack_switch.h"
#include "stacks.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

pawl_machine_state pawl_machine = {.preemptions_allowed = PAWL_JOB_UNBOUNDED};

static struct {
    int (*main)(int, char **);
    char **arguments;
    void *search_stack;
    bool is_synced; /* The firmware has not run since its memory was last compared. */
    uint64_t memory_digest;
} self;

static void enter_firmware(void)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    exit(self.main(1, self.arguments));
}

static void add_to_state(void *start, size_t size)
{
    pawl_memory_add(start, size, (uintptr_t)start);
}

void pawl_sim_register_page_added(void *page, size_t size)
{
    add_to_state(page, size);
}

/* The digests are the machine's own. */
void pawl_sim_fingerprint_start(void)
{
}

void pawl_machine_start(int (*main)(int, char **), char **arguments)
{
    pawl_stacks_start();
    pawl_machine.stack_pointer = pawl_stack_prepare(pawl_sim_stack_top, enter_firmware);
    pawl_job_in_hand->news.main = (uintptr_t)main;
    self.main = main;
    self.arguments = arguments;

    add_to_state(pawl_saved_data, (size_t)(_end - pawl_saved_data));
    pawl_memory_add_page(pawl_pins_data, (size_t)(pawl_pins_data_end - pawl_pins_data));
    pawl_memory_add_page(pawl_chance_data, (size_t)(pawl_chance_data_end - pawl_chance_data));
    const pawl_sim_locals locals = pawl_sim_find_locals();
    if (locals.size) {
        add_to_state(locals.live, locals.size);
    }
    if (pawl_spin.has_steps) {
        add_to_state(pawl_steps_data, (size_t)(pawl_pins_data - pawl_steps_data));
        /* getchar waits inside the C library. This covers the stream's buffer pointers. */
        add_to_state(stdin, offsetof(FILE, _lock) / PAWL_MEMORY_BLOCK * PAWL_MEMORY_BLOCK);
    }
    pawl_machine_run(PAWL_MOVE_NONE, 0);
}

void pawl_machine_stop(pawl_stop stop)
{
    pawl_machine.stop = stop;
    pawl_machine.course.is_overworked |= stop == PAWL_STOP_OVERWORK;
    pawl_stack_switch(&pawl_machine.stack_pointer, self.search_stack);
}

static void resume(void)
{
    pawl_stacks_scrub(pawl_machine.stack_pointer);
    self.is_synced = false;
    pawl_machine.runs_firmware = true;
    pawl_stack_switch(&self.search_stack, pawl_machine.stack_pointer);
    pawl_machine.runs_firmware = false;
    if (pawl_machine.stop == PAWL_STOP_END) {
        /* It may have ended on the stack for signals. */
        pawl_machine.stack_pointer = (void *)pawl_sim_stack_top;
    }
}

unsigned pawl_machine_try(void)
{
    pawl_machine_stop(PAWL_STOP_TRIAL);
    return pawl_machine.trial;
}

__attribute__((noinline)) static void run_trials(void)
{
    pawl_snapshot before;
    pawl_machine_save(&before);
    for (pawl_machine.trial = PAWL_TRIALS; pawl_machine.trial; pawl_machine.trial--) {
        resume();
        pawl_machine_restore(&before);
    }
    pawl_machine_drop(&before);
}

pawl_stop pawl_machine_run(pawl_move_kind kind, uint32_t argument)
{
    pawl_machine.move.kind = kind;
    pawl_machine.move.argument = argument;
    for (resume(); pawl_machine.stop == PAWL_STOP_TRIAL; resume()) {
        run_trials();
    }
    return pawl_machine.stop;
}

uint64_t pawl_machine_memory_digest(void)
{
    if (!self.is_synced) {
        self.memory_digest = pawl_memory_sync();
        self.is_synced = true;
    }
    return self.memory_digest;
}

/* Of all but the running stack. */
static uint64_t digest_beside_stack(uint64_t digest)
{
    const pawl_course *course = &pawl_machine.course;
    digest = pawl_digest(digest, course->choices << 32 | (uint32_t)errno);
    digest = pawl_digest_two(digest, course->stalled_us, course->moment);
    digest = pawl_digest(digest, course->slighted_step << 32 | course->script_offset);
    digest = pawl_digest(digest, course->serial_digest);
    digest = pawl_digest(digest, (uintptr_t)pawl_spin.clock.spinner);
    if (course->last_thread) {
        digest = pawl_digest(digest, (uint64_t)course->give_backs << 1 | course->has_rotated);
        digest = pawl_digest(digest, pawl_stacks_print_suspended());
    }
    return digest;
}

uint64_t pawl_sim_memory_print(void)
{
    return digest_beside_stack(pawl_memory_sync());
}

/* The counts matter only as far as a bound rests on them. */
uint64_t pawl_machine_digest(void)
{
    const pawl_course *course = &pawl_machine.course;
    const uint64_t waits = pawl_job_in_hand->news.waits_for_ever ? course->waits : 0;
    const uint64_t digest =
        pawl_digest(digest_beside_stack(pawl_machine_memory_digest()), course->turns << 32 | waits);
    return pawl_digest(digest, pawl_sim_stack_print(pawl_machine.stack_pointer));
}

void pawl_machine_save(pawl_snapshot *snapshot)
{
    pawl_machine_memory_digest();
    snapshot->memory = pawl_memory_open();
    snapshot->course = pawl_machine.course;
    snapshot->stop = pawl_machine.stop;
    snapshot->stack_pointer = pawl_machine.stack_pointer;
    snapshot->stack_image = pawl_stacks_save();
    snapshot->error_number = errno;
    memcpy(snapshot->spin, &pawl_spin, sizeof snapshot->spin);
    memcpy(snapshot->trace, &pawl_trace, sizeof snapshot->trace);
}

void pawl_machine_restore(const pawl_snapshot *snapshot)
{
    if (!self.is_synced) {
        pawl_memory_discard();
    }
    pawl_memory_rewind(&snapshot->memory);
    self.memory_digest = snapshot->memory.digest;
    self.is_synced = true;
    pawl_access_forget();
    pawl_machine.course = snapshot->course;
    pawl_machine.stop = snapshot->stop;
    pawl_machine.stack_pointer = snapshot->stack_pointer;
    errno = snapshot->error_number;
    memcpy(&pawl_spin, snapshot->spin, sizeof snapshot->spin);
    memcpy(&pawl_trace, snapshot->trace, sizeof snapshot->trace);
    pawl_stacks_restore(snapshot->stack_image);
}

void pawl_machine_drop(const pawl_snapshot *snapshot)
{
    pawl_memory_close(&snapshot->memory);
    pawl_stacks_drop(snapshot->stack_image);
}
