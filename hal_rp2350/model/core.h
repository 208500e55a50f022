/* Joins the peripherals to the machine's CPU. An instruction takes two cycles. */
#pragma once

#include "machine/cpu.h"
#include "model.h"

/* How whoever runs the CPU serves the rest of "board.h". */
typedef struct {
    void (*before_access)(uint32_t address, bool writes);
    void (*after_access)(void);
    void (*fault)(void);   /* It does not return. See `cpu_fault`. */
    bool shows_rom_lookup; /* It is not the firmware that has hidden the ROM. */
} core_runner;

extern const core_runner *runner;

/* It is no part of `chip`, as it tells no states apart. */
typedef struct {
    uint64_t timed_step; /* The CPU's steps up to this one are in `chip.now_ps`. */
    uint64_t takes_no_time;
} core_clock;

extern core_clock core_time;

/* Maps all memory but the flash. Then the chip is as the boot ROM hands it over. */
void core_power_on(const surroundings *wired_to);
void core_reset_chip(void);

uint64_t core_now_ps(void);

/* Lets the peripherals catch up with the CPU. */
void core_catch_up(void);

/* The first step at which that time has come, if the CPU runs on. Catch up first. */
uint64_t core_step_at(uint64_t time_ps);

/* ---- rom.c ---- */

enum { ROM_TABLE_SIZE = 4096, ROM_LOOKUP_POINTER = 0x16 };

void rom_map(void);
uint32_t rom_read(uint32_t address, unsigned size);

/* For a host call from PAWL_MODEL_ROM_LOOKUP on. */
uint32_t rom_serve_call(unsigned number, uint32_t first, uint32_t second);

/* ---- flash.c: the flash beyond the cached window that code runs from ---- */

void flash_map(void);
bool flash_has(uint32_t address);
void flash_require_readable(void);
uint32_t flash_read(uint32_t address, unsigned size);
void flash_write(uint32_t address);

/* For a host call from PAWL_MODEL_ROM_CONNECT_FLASH on. */
uint32_t flash_serve_call(unsigned number, uint32_t first, uint32_t second);
