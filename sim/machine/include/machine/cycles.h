/* The DWT's cycle counter, which firmware polls for short delays. Like SysTick it counts the core's
   clock in virtual time, and keeps no instant. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void cycles_start(void);
void cycles_reset(void);

bool cycles_has(uint32_t address);
uint32_t cycles_read(uint32_t address, unsigned size);
void cycles_write(uint32_t address, unsigned size, uint32_t value);

/* The board's clock has moved on by so much. */
void cycles_pass(uint64_t elapsed_us);
