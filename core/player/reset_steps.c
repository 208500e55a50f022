/* The steps that reset the chip, and that wait for it to reset itself. */
#include "player.h"

static bool begin_reset(pawl_play *play PAWL_UNUSED)
{
    pawl_harness_require_restarts();
    return false;
}

static bool reset(pawl_play *play)
{
    pawl_serial_steps_pass_over();
    pawl_harness_reset((pawl_reset_cause)play->message.step.level);
    return true;
}

const pawl_step_rules pawl_reset_rules = {.begin = begin_reset, .look = reset, .stimulates = true};

static bool begin_wait(pawl_play *play)
{
    pawl_player_due_us = pawl_step_end_us(play);
    return begin_reset(play);
}

static bool miss_reset(pawl_play *play PAWL_UNUSED)
{
    pawl_conclude(PAWL_VERDICT_TIMEOUT, 0, 0, NULL);
}

const pawl_step_rules pawl_wait_reset_rules = {.begin = begin_wait, .look = miss_reset};

static bool allow_cuts(pawl_play *play)
{
    pawl_harness_allow_cuts((uint32_t)play->message.step.level);
    return true;
}

const pawl_step_rules pawl_cuts_rules = {.begin = allow_cuts};
