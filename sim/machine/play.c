/* A plain run, in which the seed picks the moments and the choices. */
#include "machine.h"
#include "machine/gdb.h"
#include "parts.h"
#include "restart.h"

#include <pawl/test.h>

enum { FIRING_GAP_STEPS = 200, STOPS_PER_CUT = 8 };

/* Returns false if none can come now. */
static bool pick_firing(uint32_t *source)
{
    const unsigned count = pawl_injection_sources;
    const unsigned first = count > 1 ? pawl_test_choose(count) : 0;
    for (unsigned tried = 0; tried < count; tried++) {
        pawl_firing firing;
        *source = (first + tried) % count;
        if (pawl_injection_ready(*source, &firing)) {
            return true;
        }
    }
    return false;
}

static uint32_t pick_tear(void)
{
    return pawl_parts_tears() > 1 ? pawl_test_choose(pawl_parts_tears()) : 0;
}

void play(void)
{
    subject_rules rules = {.forced = UINT64_MAX, .point_filter = NO_POINTS, .turns = UINT64_MAX};
    machine_given.rules = &rules;
    for (;;) {
        uint32_t argument = 0;
        move_kind kind = MOVE_NONE;
        if (subject.stop == STOP_CHOICE) {
            argument = pawl_test_choose(machine.choices);
        } else if (subject.stop == STOP_IDLE || subject.step >= rules.forced) {
            kind = restart_can_cut() && !pawl_test_choose(STOPS_PER_CUT) ? MOVE_CUT
                   : pick_firing(&argument)                              ? MOVE_FIRE
                                                                         : MOVE_NONE;
            argument = kind == MOVE_CUT ? pick_tear() : argument;
            rules.forced = UINT64_MAX;
        }
        if ((pawl_injection_sources || restart_can_cut()) && rules.forced == UINT64_MAX) {
            rules.forced = subject.step + 1 + pawl_test_choose(FIRING_GAP_STEPS);
        }
        subject_run(kind, argument);
    }
}
