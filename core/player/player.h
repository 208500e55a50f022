/* What the parts of the player share. */
#pragma once

#include "terminal.h"

#include <pawl/harness/harness.h>
#include <pawl/harness/player_link.h>
#include <pawl/harness/post_mortem.h>
#include <pawl/harness/trace.h>

/* The step in hand. Its times are the firmware's clock's. */
typedef struct {
    pawl_message message;
    uint64_t start_us; /* When the step before it ended. */
    uint64_t slack_us;
    bool waiting;      /* Its first look, at the start, is behind it. */
    uint64_t progress; /* The step's own count. */
} pawl_play;

/* A kind of step. Each function returns true if the step is done, and may set pawl_player_due_us.
   A step watches from the moment that the one before it ends, so it misses no reaction; it looks
   only when it is due and the firmware has settled. It is first due at its start. */
typedef struct {
    bool (*begin)(pawl_play *play); /* Optional. */
    bool (*look)(pawl_play *play);
    bool (*watch)(pawl_play *play, const pawl_event *event); /* Optional. */
    uint32_t watched;                                        /* A bit for each kind of event. */
    void (*watch_part)(pawl_play *play); /* Optional: the controls of its part may have changed. */
    bool stimulates;
} pawl_step_rules;

extern const pawl_step_rules pawl_set_pin_rules, pawl_expect_pin_rules, pawl_wait_pin_rules,
    pawl_hold_rules, pawl_edge_rules, pawl_pulse_rules, pawl_duty_rules, pawl_write_serial_rules,
    pawl_wait_serial_rules, pawl_order_rules, pawl_reset_rules, pawl_wait_reset_rules,
    pawl_pwm_rules, pawl_set_control_rules, pawl_wait_control_rules, pawl_tell_control_rules,
    pawl_fault_rules, pawl_transfer_rules, pawl_cuts_rules;

/* What the firmware has said before a reset tells nothing of how it starts again. */
void pawl_serial_steps_pass_over(void);

static inline uint64_t pawl_step_end_us(const pawl_play *play)
{
    return pawl_after_us(play->start_us, play->message.step.duration_us);
}

enum { PAWL_PIN_EVENTS = 1 << PAWL_EVENT_PIN | 1 << PAWL_EVENT_PWM };

void pawl_pin_steps_start(uint64_t start_us);
void pawl_pin_steps_note(const pawl_event *event);
uint64_t pawl_pin_steps_levels(void);

/* A pin is in use once the firmware has claimed it or a step has driven it. One that never is
   reads low, so what a step saw there says nothing of the firmware. */
void pawl_pin_steps_note_judged(unsigned pin);
bool pawl_pin_steps_judged_unused(void);
uint32_t pawl_pin_steps_in_use(void);

/* Else the verdict is a mismatch that has seen the part's number, and the fault as its time. */
void pawl_part_steps_require_faults_met(void);

/* Takes all of the text, or none if there is no room. */
bool pawl_console_feed(pawl_text text);

/* For storage that is a stand-in: while it stalls the chip, input beyond a UART's FIFO is lost. The
   end returns whether that FIFO holds any, which a handler then empties as soon as one can run. */
void pawl_console_expect_stalls(void);
void pawl_console_begin_stall(void);
bool pawl_console_end_stall(void);
void pawl_console_empty_fifo(void);

/* Input is lost too if it is read too slowly, or if that handler is held off. `watch` must then see
   to a call of the second each time that the third has passed, until that is 0. The second returns
   as the end of a stall does. A rate of 0 is no limit. */
void pawl_console_limit(uint32_t baud, void (*watch)(void));
bool pawl_console_fill_fifo(void);
uint32_t pawl_console_half_fifo_us(void);

/* Tells the client if any was lost. */
void pawl_console_remark(void);

void pawl_console_shift_clock(uint64_t by_us);

void pawl_console_list_state(pawl_state_lister *add);
void pawl_pin_steps_list_state(pawl_state_lister *add);

/* Asks the client for them, with room for its replies. */
void pawl_parts_fetch(uint8_t reply[PAWL_REPLY_MAX]);
void pawl_player_see_part(unsigned number);

/* As pawl_harness_allocate, but it refuses the run if there is no room. */
void *pawl_allocate(size_t size, bool is_bulky);

void pawl_injection_seed(uint64_t seed);

void pawl_observers_see_verdict(void);
_Noreturn void pawl_conclude(pawl_verdict outcome, uint64_t seen, uint64_t seen_us,
                             const char *text);
