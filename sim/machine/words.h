/* Instructions that move several words. An interrupt can come between two of them. */
#pragma once

#include "machine/cpu.h"

/* The four ICI bits of xPSR say where an instruction goes on. */
enum { WORDS_CONTINUABLE = 16 };

/* Of the instruction in hand. */
typedef struct {
    const uint16_t *code;
    uint32_t base;
    unsigned first; /* The words before it were moved before an interruption. */
    unsigned stop;  /* The word before which it has paused, or 0. */
    uint32_t loaded[WORDS_CONTINUABLE];
} words_progress;

extern words_progress words;

void words_start(bool is_searched);

/* Before such an instruction, with its base register's value. */
void words_begin(const uint16_t *code, uint32_t base);

bool words_can_continue_at(unsigned word);

/* cpu_pass_point, for a word that is not the first. */
bool words_pass_later(cpu_trap kind, bool is_point);

/* After a trap at a point. If that lies between two words, leaves the registers so that the
   instruction can go on from there, even behind an exception. */
void words_settle(void);
