/* What the outside world can do at a step, and doing it. */
#pragma once

#include "moments.h"

typedef struct {
    uint8_t kind; /* A pawl_move_kind. */
    uint8_t argument;
} pawl_option;

/* The moves at a stop. The first is the plainest. */
typedef struct {
    uint32_t count;
    uint32_t pitch;
    bool is_choice; /* Its options are the first multiples of `pitch`, and are not listed. */
    bool is_free;   /* The others interrupt nothing either. */
    pawl_option options[PAWL_CHANCE_SOURCES_MAX + PAWL_JOB_THREADS_MAX + 2];
} pawl_offer;

/* For the machine's present stop. Unless `is_patient`, firings are not put off nor code stalled. */
void pawl_moves_offer(pawl_offer *offer, bool is_patient);

/* With the moves that reductions leave out. */
void pawl_moves_offer_all(pawl_offer *offer);

static inline pawl_move pawl_offered(const pawl_offer *offer, uint32_t index)
{
    const uint64_t step = pawl_machine.course.steps;
    if (offer->is_choice) {
        return (pawl_move){step, index ? PAWL_MOVE_CHOOSE : PAWL_MOVE_NONE, index * offer->pitch};
    }
    return (pawl_move){step, offer->options[index].kind, offer->options[index].argument};
}

/* Whether anything can still come that could end the running loop. */
bool pawl_moves_can_end_loop(void);

/* ---- On the firmware's stack ---- */

/* Stops, and makes the moves that the search answers with. */
void pawl_moves_invite(pawl_stop stop);

bool pawl_moves_are_possible(void);

/* One step of the running code. */
static inline void pawl_moves_step(pawl_stop stop, bool is_contested)
{
    const uint64_t step = ++pawl_machine.course.steps;
    if (step == pawl_machine.forced ||
        (is_contested && (step >= pawl_machine.quiet_until ||
                          (pawl_machine.listens && pawl_moves_are_possible())))) {
        pawl_moves_invite(stop);
    }
}

/* A loop's own stop. It counts as a step only if the search makes it a wait. */
void pawl_moves_invite_wait(pawl_stop stop);

/* Whether the present step may be waiting for a firing that this schedule held back. Its failure is
   then the schedule's doing, and no finding. */
bool pawl_moves_kept_step_waiting(void);
