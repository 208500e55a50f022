/* Tells the job what a search has exercised, so that one which tested nothing is no pass. */
#pragma once

#include <stdint.h>

/* By pawl_test_irq. */
void coverage_note_declared(unsigned line);

/* Before an exception is entered, and before a function runs as modelled hardware. */
void coverage_note_entry(unsigned vector);
void coverage_note_hardware(uint32_t function);

/* A schedule has ended. */
void coverage_note_end(void);
