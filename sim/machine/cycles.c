#include "machine/cycles.h"

#include "delays.h"
#include "elf/cores.h"
#include "machine/cpu.h"
#include "machine/memory.h"
#include "machine/state.h"
#include "machine/systick.h"
#include "polling.h"

#define CTRL 0xE0001000U
#define CYCCNT 0xE0001004U
#define DEMCR 0xE000EDFCU

enum { CYCCNTENA = 1, TRCENA = 1 << 24, US_PER_S = 1000000 };

static struct {
    uint32_t control, count;
    uint32_t millionths; /* Of the next cycle. */
} counter;

static state_owner owner;

void cycles_start(void)
{
    state_add_large(&owner, &counter, sizeof counter);
}

void cycles_reset(void)
{
    owner.is_touched = true;
    counter = (typeof(counter)){0};
}

/* A debugger sets TRCENA too, so firmware that forgets it works only under one. */
static bool is_counting(void)
{
    return counter.control & CYCCNTENA && memory_word(DEMCR) & TRCENA;
}

void cycles_pass(uint64_t elapsed_us)
{
    if (is_counting()) {
        const __uint128_t parts = (__uint128_t)elapsed_us * systick_core_hz() + counter.millionths;
        owner.is_touched = true;
        counter.count += (uint32_t)(parts / US_PER_S);
        counter.millionths = (uint32_t)(parts % US_PER_S);
    }
}

bool cycles_has(uint32_t address)
{
    return address - CTRL < 8 && !(cpu_variant.lacks & CORE_MAINLINE);
}

static uint32_t *register_at(uint32_t address)
{
    return address < CYCCNT ? &counter.control : &counter.count;
}

uint32_t cycles_read(uint32_t address, unsigned size)
{
    if (address >= CYCCNT) {
        is_counting() ? delays_read_clock() : polling_note_access(address, false);
    }
    return memory_part_of(*register_at(address), address, size);
}

void cycles_write(uint32_t address, unsigned size, uint32_t value)
{
    owner.is_touched = true;
    *register_at(address) = memory_with_part(*register_at(address), address, size, value);
}
