/* What the readers of single steps share. */
#pragma once

#include "scenario.h"

typedef struct {
    scenario *test;
    document *doc;
    const char *name; /* Of the step being read. */
    node *at;
    unsigned depth;
    double rounds; /* How often the step being read will be played. */
    double played;
    double longest_us;
    const gunichar *file; /* The scenario's characters, or null. */
    long file_length;
} step_reader;

typedef void step_parser(step_reader *reader, node *value);

void step_emit(step_reader *reader, pawl_message_kind kind, pawl_step step, pawl_text text);

/* What is emitted between these two is played `times` times. */
void step_begin_repeat(step_reader *reader, uint64_t times);
void step_end_repeat(step_reader *reader, uint64_t times);

/* The `timeout` of a mapping, or the default. */
uint64_t step_timeout(step_reader *reader, node *fields);
uint64_t step_times(step_reader *reader, node *times);

step_parser step_set_pin, step_set_control, step_press, step_expect_pin, step_wait_pin,
    step_expect_hold, step_expect_edges, step_expect_blink, step_expect_duty;
