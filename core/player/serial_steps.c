/* The steps that write to the console and wait for its output. */
#include "player.h"

enum { RETRY_US = 1000 };

static bool write_serial(pawl_play *play)
{
    if (pawl_console_feed(play->message.text)) {
        return true;
    }
    if (pawl_player_due_us >= pawl_step_end_us(play)) {
        pawl_conclude(PAWL_VERDICT_TIMEOUT, 0, 0, NULL);
    }
    pawl_player_due_us = pawl_after_us(pawl_player_due_us, RETRY_US);
    return false;
}

const pawl_step_rules pawl_write_serial_rules = {.look = write_serial, .stimulates = true};

static bool begin_wait(pawl_play *play)
{
    pawl_player_due_us = pawl_step_end_us(play);
    return pawl_console_find(play->message.text);
}

static bool watch_output(pawl_play *play, const pawl_event *event PAWL_UNUSED)
{
    return pawl_console_find(play->message.text);
}

static bool miss_output(pawl_play *play PAWL_UNUSED)
{
    pawl_conclude(PAWL_VERDICT_TIMEOUT, pawl_console_unmatched(), 0, NULL);
}

const pawl_step_rules pawl_wait_serial_rules = {.begin = begin_wait,
                                                .look = miss_output,
                                                .watch = watch_output,
                                                .watched = PAWL_EVENT_SERIAL_OUT};
