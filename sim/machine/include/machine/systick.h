/* SysTick, for a board to offer as one of its devices. It counts the core's clock in virtual time.
   That clock is what the image's SystemCoreClock holds as SysTick is set, or else 100 MHz,
   unless the test says.

   It keeps no instant, only what is left to count. So a shift of the clock does not concern it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void systick_start(void);
void systick_reset(void);

/* The core's clock, if the test or the image states it; or 0. */
uint32_t systick_stated_hz(void);

static inline bool systick_has(uint32_t address)
{
    return address - 0xE000E010U < 16;
}

uint32_t systick_read(uint32_t address, unsigned size);
void systick_write(uint32_t address, unsigned size, uint32_t value);

uint32_t systick_core_hz(void);

/* When it next pends its exception; never, while that is pending already. */
uint64_t systick_due_us(void);

/* How often it has been switched on, and at which step that last was. */
typedef struct {
    uint64_t count, step;
} systick_starts;

extern systick_starts systick_started;

/* From one tick to the next, rounded up; 0 if it does not tick. */
uint64_t systick_period_us(void);

/* The board's clock has moved on by so much. */
void systick_pass(uint64_t elapsed_us);
