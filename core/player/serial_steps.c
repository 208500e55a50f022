/* The steps that write to the console or a serial part, and wait for what the firmware sends it. */
#include "fitting.h"

enum { RETRY_US = 1000 };

static bool write_serial(pawl_play *play)
{
    const uint64_t part = play->message.step.part;
    if (part == PAWL_CONSOLE_PART
            ? pawl_console_feed(play->message.text)
            : pawl_serial_wire_send(pawl_fitting_at(part), play->message.text)) {
        return true;
    }
    if (pawl_player_due_us >= pawl_step_end_us(play)) {
        pawl_conclude(PAWL_VERDICT_TIMEOUT, 0, 0, NULL);
    }
    pawl_player_due_us = pawl_after_us(pawl_player_due_us, RETRY_US);
    return false;
}

const pawl_step_rules pawl_write_serial_rules = {.look = write_serial, .stimulates = true};

static pawl_terminal *terminal_of(const pawl_play *play)
{
    if (play->message.step.part == PAWL_CONSOLE_PART) {
        return &pawl_console;
    }
    pawl_harness_touch(NULL);
    return pawl_fitting_at(play->message.step.part)->terminal;
}

static bool find(pawl_play *play)
{
    return play->message.step.level
               ? pawl_terminal_find_line(terminal_of(play), play->message.text, &play->progress)
               : pawl_terminal_find(terminal_of(play), play->message.text);
}

static bool begin_wait(pawl_play *play)
{
    pawl_player_due_us = pawl_step_end_us(play);
    return find(play);
}

static bool watch_output(pawl_play *play, const pawl_event *event PAWL_UNUSED)
{
    return find(play);
}

static bool miss_output(pawl_play *play)
{
    enum { TOLD_MAX = 300 };
    const __auto_type output = &terminal_of(play)->output;
    if (play->message.step.part != PAWL_CONSOLE_PART) {
        const size_t size = (size_t)pawl_min_us(
            pawl_min_us(output->written - output->unmatched, output->window_size), TOLD_MAX);
        pawl_link_tell(&(pawl_message){
            .kind = PAWL_MESSAGE_HEARD,
            .text = {(const char *)output->window + output->window_size - size, size}});
    }
    pawl_conclude(PAWL_VERDICT_TIMEOUT, output->unmatched, 0, NULL);
}

const pawl_step_rules pawl_wait_serial_rules = {.begin = begin_wait,
                                                .look = miss_output,
                                                .watch = watch_output,
                                                .watched = 1U << PAWL_EVENT_SERIAL_OUT |
                                                           1U << PAWL_EVENT_PART_HEARS};

void pawl_serial_steps_pass_over(void)
{
    pawl_harness_touch(NULL);
    pawl_terminal_pass_over(&pawl_console);
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->terminal) {
            pawl_terminal_pass_over(fitting->terminal);
        }
    }
}
