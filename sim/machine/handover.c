#include "handover.h"

#include "dead_ends.h"
#include "kernel.h"
#include "machine.h"
#include "machine/nvic.h"
#include "machine/systick.h"
#include "trial.h"

#include <glib.h>

enum { STEPS_MAX = 1000, WAITS_WATCHED = 64, TRIAL_LENGTH = 2000 };

static struct {
    bool is_learning;
    uint64_t start; /* Which of SysTick's starts it follows, from 1; or 0. */
} handover;

static bool is_over(void)
{
    return kernel_current() || cpu.control & CONTROL_PSP;
}

void handover_note(void)
{
    if (handover.is_learning && !handover.start && !subject.waits &&
        cpu_history.step - systick_started.step <= STEPS_MAX) {
        handover.start = systick_started.count;
    }
}

void handover_note_return(void)
{
    if (handover.is_learning && !(cpu.control & CONTROL_PSP)) {
        handover.start = 0;
    }
}

static bool is_known(void)
{
    return subject.waits >= (handover.start ? WAITS_WATCHED : 1);
}

void handover_learn(void)
{
    if (machine_is_foreign() && dead_ends_has_handler(VECTOR_SYSTICK)) {
        handover.is_learning = true;
        trial_run(&(trial_plan){TRIAL_LENGTH, .is_settled = is_known});
        handover.is_learning = false;
    }
}

bool handover_is_under_way(void)
{
    return handover.start && systick_started.count == handover.start && !is_over();
}
