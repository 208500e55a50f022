/* The encodings are those of STR in the Armv8-M Architecture Reference Manual. */
#include "foresight.h"

#include "core.h"
#include "machine/memory.h"

static uint32_t named(unsigned halfword, unsigned shift, unsigned mask)
{
    return cpu_get(halfword >> shift & mask);
}

/* 0 unless it stores a word. */
static uint32_t address_of(const uint16_t *code)
{
    enum { HAS_IMMEDIATE = 0x800, INDEXES = 0x400, ADDS = 0x200 };
    if ((code[0] & 0xF800) == 0x6000) {
        return named(code[0], 3, 7) + 4 * (code[0] >> 6 & 0x1F);
    }
    if ((code[0] & 0xFE00) == 0x5000) {
        return named(code[0], 3, 7) + named(code[0], 6, 7);
    }
    if ((code[0] & 0xFFF0) == 0xF8C0) {
        return named(code[0], 0, 0xF) + (code[1] & 0xFFF);
    }
    if ((code[0] & 0xFFF0) != 0xF840) {
        return 0;
    }
    if (!(code[1] & HAS_IMMEDIATE)) {
        return named(code[0], 0, 0xF) + (named(code[1], 0, 0xF) << (code[1] >> 4 & 3));
    }
    const uint32_t offset = code[1] & INDEXES ? code[1] & 0xFF : 0;
    return named(code[0], 0, 0xF) + (code[1] & ADDS ? offset : -offset);
}

uint64_t foresight_alarm_ps(void)
{
    const uint16_t *code = memory_code(cpu.pc);
    const uint32_t address = code ? address_of(code) : 0;
    if (!code || !timer_has(address)) {
        return NEVER;
    }
    const bool is_wide = code[0] >= 0xF800;
    return timer_alarm_ps_after(address, is_wide ? named(code[1], 12, 0xF) : named(code[0], 0, 7));
}
