/* When steps run on a target of <pawl/harness/harness.h> whose code takes time: once the firmware
   is idle, or after a grace if it stays busy. docs/qemu.md gives the rules. */
#pragma once

#include <pawl/harness/harness.h>

enum {
    /* An alarm this soon after a step's time was meant for that time: sleeps drift by the time that
       code takes. */
    PAWL_DRIFT_US = 50,
    PAWL_GRACE_US = 200,
    PAWL_SLACK_US = PAWL_GRACE_US + PAWL_DRIFT_US,
    PAWL_PRINTING_GRACE_US = 20000,
    PAWL_START_UP_GRACE_US = 5000,
    PAWL_HEARTBEAT_US = 50000, /* The target looks at busy firmware at least this often. */
};

typedef struct {
    uint64_t start_us;
    uint64_t stimulus_us; /* When the player last gave the firmware something to react to. */
    uint64_t looked_us;

    /* The target sets these, and a look clears the first two. */
    bool polled_input;
    bool printed; /* Not once the transmitter is full: that takes time in the simulator too. */
    bool has_idled;
} pawl_grace;

static inline uint64_t pawl_grace_end_us(const pawl_grace *grace)
{
    return pawl_after_us(pawl_max_us(pawl_player_due_us, grace->stimulus_us), PAWL_GRACE_US);
}

/* It takes a look halfway through the grace to tell at its end what the firmware is doing now. */
static inline uint64_t pawl_grace_next_look_us(const pawl_grace *grace)
{
    const uint64_t end_us = pawl_grace_end_us(grace);
    const uint64_t halfway_us = end_us - PAWL_GRACE_US / 2;
    if (grace->looked_us < end_us) {
        return grace->looked_us < halfway_us ? halfway_us : end_us;
    }
    return grace->looked_us - end_us < PAWL_PRINTING_GRACE_US ? grace->looked_us + PAWL_GRACE_US
                                                              : PAWL_NEVER_US;
}

/* Looks at busy firmware. Returns how long steps wait beyond the grace: output and start-up take
   time here and none in the simulator, so they get to finish. */
static inline uint64_t pawl_grace_look(pawl_grace *grace, uint64_t now_us)
{
    const bool is_starting = !grace->has_idled && !grace->polled_input &&
                             now_us - grace->start_us < PAWL_START_UP_GRACE_US;
    const bool is_patient = grace->printed || is_starting;
    grace->looked_us = now_us;
    grace->polled_input = grace->printed = false;
    return is_patient ? PAWL_PRINTING_GRACE_US : 0;
}

/* A task or handler that nothing outside bears on is computing, or else it is stuck. The steps keep
   their times either way, but the scenario does not end before that is known. */
static inline bool pawl_grace_is_over(const pawl_grace *grace, uint64_t patience_us,
                                      bool is_involved)
{
    return pawl_after_us(pawl_grace_end_us(grace), patience_us) <= grace->looked_us &&
           (is_involved || pawl_player_doing() != PAWL_PLAYER_ENDS);
}

/* When the player may run, if the firmware is idle until `wake_us`. */
static inline uint64_t pawl_grace_settled_us(uint64_t wake_us)
{
    const uint64_t drift_end_us = pawl_after_us(pawl_player_due_us, PAWL_DRIFT_US);
    const bool more_is_due =
        wake_us <= drift_end_us && pawl_harness_activity() != PAWL_FIRMWARE_EXITED;
    return more_is_due ? drift_end_us : pawl_player_due_us;
}
