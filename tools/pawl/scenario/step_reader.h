/* What the parsers of single steps share. */
#pragma once

#include "scenario.h"
#include "step.h"

struct step_reader {
    scenario *test;
    document *doc;
    const char *const *names; /* Of all steps. */
    const char *name;         /* Of the step being read. */
    node *at;
    unsigned depth;
    double rounds; /* How often the step being read will be played. */
    double played;
    double longest_us;
    const gunichar *file; /* The scenario's characters, or null. */
    long file_length;
};

void step_emit(step_reader *reader, pawl_message_kind kind, pawl_step step);
void step_emit_text(step_reader *reader, pawl_message_kind kind, pawl_step step, pawl_text text);

/* A step that waits for the text, for as long as the `timeout` that is given. */
void step_emit_wait(step_reader *reader, pawl_message_kind kind, pawl_step step,
                    const fields *given, const GString *text);

/* Sets so many values of a control, from that index on. */
void step_emit_values(step_reader *reader, const part *owner, const pawl_control *control,
                      uint32_t first, const int32_t *values, size_t count);

/* What mirrors a pin says nothing of the firmware if that pin is never in use. */
void step_note_control_read(step_reader *reader, const part *owner, const pawl_control *control);

/* What is emitted between these two is played `times` times. */
void step_begin_repeat(step_reader *reader, uint64_t times);
void step_end_repeat(step_reader *reader, uint64_t times);

extern const value_type times_type, index_type;

#define TIMEOUT_KEY                                                                                \
    {                                                                                              \
        "timeout", .type = &duration_type                                                          \
    }

/* The value of TIMEOUT_KEY, or the default. */
uint64_t step_timeout(const fields *given);
