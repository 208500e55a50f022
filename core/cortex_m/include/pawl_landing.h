/* Plays a schedule of <pawl/schedule.h>, for a board whose harness timer can count instructions. */
#pragma once

#include <pawl_board.h>

typedef struct {
    uint32_t (*ticks)(void); /* They stand still with the firmware's clock, and may wrap. */
    /* The next resume has the harness's interrupt come no later than this many ticks on. */
    void (*interrupt_after)(uint32_t ticks);
    uint32_t ticks_per_us;
    /* For a board on which that interrupt is the NMI, and so lands in masked code too: whether this
       NMI is that one, which it then clears. */
    bool (*take_nmi)(void);
} pawl_landing_board;

/* A board that can be searched sets this before pawl_device_start. */
extern const pawl_landing_board *pawl_landing_on_board;

/* After a verdict: whether the board is to reset itself, rather than halt. */
bool pawl_landing_restarts(void);

/* ---- Within the harness ---- */

extern bool pawl_landing_is_on;

void pawl_landing_start(pawl_text schedule);
void pawl_landing_paused(bool was_idle);
void pawl_landing_resuming(bool goes_idle);

/* Makes the move that is due. Returns true if a firing has waited long enough, and must come. */
bool pawl_landing_look(const pawl_exception_frame *frame);

/* Steps at time 0 wait for this. */
bool pawl_device_is_past_start_up(void);

/* Puts the clock forward, for which steps then allow, and may play up to the next stimulus. */
void pawl_device_skip_to(uint64_t time_us, bool stimulates);

/* The board calls this when it has set the alarm, which from then on can ring early. */
static inline void pawl_landing_note_alarm(void)
{
    if (PAWL_CHECKED && pawl_landing_is_on) {
        pawl_device_resume(pawl_device_pause());
    }
}
