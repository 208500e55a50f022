/* What the machine adds to the few kinds of instruction that Unicorn runs wrongly or cannot run. */
#pragma once

#include "thumb.h"

void instruction_start(bool is_searched);

/* The kind of the one at `cpu.pc`; THUMB_PLAIN if nothing need be added. */
thumb_kind instruction_decode(const uint16_t *code);

/* How often that has been asked. */
extern uint64_t instruction_decoded;

/* Whether an interruption bears on it, whatever memory it touches. */
bool instruction_is_point(thumb_kind kind, const uint16_t *code);

/* Before Unicorn runs it. */
void instruction_execute(thumb_kind kind, const uint16_t *code, bool can_jump);

/* Behind it. Returns false if it has overflowed a stack. */
bool instruction_finish(void);

/* In place of that, if it was void. */
void instruction_forget(void);
