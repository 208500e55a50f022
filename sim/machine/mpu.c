/* The rules are those of the Armv7-M Architecture Reference Manual, B3.5, and of Armv8-M's, B10. */
#include "mpu.h"

#include "elf/layout.h"
#include "machine/memory.h"
#include "machine/nvic.h"
#include "machine/state.h"

#include <glib.h>

/* Three more pairs of RBAR and its partner follow. */
#define TYPE 0xE000ED90U
enum { CTRL = 0x4, RNR = 0x8, RBAR = 0xC, REGISTERS_END = 0x2C };

/* TYPE tells of the usual eight. Firmware that knows its chip to have more can use them. */
enum { REGIONS_TOLD = 8, REGIONS = 16, GRANULE = 32, GRANULES_CACHED = 256 };

enum { ENABLE = 1, HFNMIENA = 2, PRIVDEFENA = 4 };
enum { V7_VALID = 1 << 4, V7_XN = 1 << 28, V7_SUBREGIONS = 8, V7_LEAST_WITH_SUBREGIONS = 256 };
enum { V8_XN = 1, V8_UNPRIVILEGED = 2, V8_READ_ONLY = 4 };
enum { READ_WRITE = MPU_READ | MPU_WRITE, ANY_USE = READ_WRITE | MPU_EXECUTE, NO_MATCH = -1 };

typedef struct {
    uint32_t base;    /* RBAR */
    uint32_t partner; /* RASR, or RLAR */
} region;

static struct {
    uint32_t control, number;
    region regions[REGIONS];
    uint64_t digest; /* Of what is above. */
} mpu;

static state_owner owner;

static bool is_v8(void)
{
    return !(cpu_variant.lacks & CORE_V8);
}

void mpu_start(void)
{
    state_add_large(&owner, &mpu, sizeof mpu);
}

void mpu_reset(void)
{
    owner.is_touched = true;
    mpu = (typeof(mpu)){0};
}

/* ---- Registers ---- */

bool mpu_has(uint32_t address)
{
    return address - TYPE < REGISTERS_END && cpu_variant.is_foreign;
}

static uint32_t *register_at(uint32_t offset)
{
    if (offset < RBAR) {
        return offset == CTRL ? &mpu.control : &mpu.number;
    }
    const uint32_t alias = (offset - RBAR) / sizeof(region);
    region *chosen = &mpu.regions[is_v8() && alias ? (mpu.number & ~3U) + alias : mpu.number];
    return (offset - RBAR) % sizeof(region) ? &chosen->partner : &chosen->base;
}

static bool names_region(uint32_t offset)
{
    return !is_v8() && offset >= RBAR && (offset - RBAR) % sizeof(region) == 0;
}

static uint32_t word_at(uint32_t offset)
{
    return !offset ? REGIONS_TOLD << 8
                   : *register_at(offset) | (names_region(offset) ? mpu.number : 0);
}

uint32_t mpu_read(uint32_t address, unsigned size)
{
    return memory_part_of(word_at((address - TYPE) & ~3U), address, size);
}

void mpu_write(uint32_t address, unsigned size, uint32_t value)
{
    const uint32_t offset = (address - TYPE) & ~3U;
    if (!offset) {
        return;
    }
    owner.is_touched = true;
    value = memory_with_part(word_at(offset), address, size, value);
    if (names_region(offset)) {
        mpu.number = value & V7_VALID ? value % REGIONS : mpu.number;
        value &= -GRANULE;
    }
    *register_at(offset) = offset == RNR ? value % REGIONS : value;
    mpu.digest = hash_add_bytes(0, &mpu, offsetof(typeof(mpu), digest));
    cpu.is_protected = mpu.control & ENABLE;
    if (cpu.is_protected) {
        cpu_watch_addresses();
    }
}

/* ---- Permissions ---- */

static int v7_uses(const region *each, uint32_t address, bool is_privileged)
{
    static const uint8_t by_access_field[2][8] = {
        {0, 0, MPU_READ, READ_WRITE, 0, 0, MPU_READ, MPU_READ},
        {0, READ_WRITE, READ_WRITE, READ_WRITE, 0, MPU_READ, MPU_READ, MPU_READ},
    };
    const uint64_t size = UINT64_C(2) << (each->partner >> 1 & 0x1F);
    const bool is_left_out = size >= V7_LEAST_WITH_SUBREGIONS &&
                             each->partner >> 8 >> address % size / (size / V7_SUBREGIONS) & 1;
    if ((address ^ each->base) >= size || is_left_out) {
        return NO_MATCH;
    }
    const int uses = by_access_field[is_privileged][each->partner >> 24 & 7];
    return uses | (uses && !(each->partner & V7_XN) ? MPU_EXECUTE : 0);
}

static int v8_uses(const region *each, uint32_t address, bool is_privileged)
{
    if (address < (each->base & -GRANULE) || address > (each->partner | (GRANULE - 1))) {
        return NO_MATCH;
    }
    return !is_privileged && !(each->base & V8_UNPRIVILEGED)
               ? 0
               : (each->base & V8_READ_ONLY ? MPU_READ : READ_WRITE) |
                     (each->base & V8_XN ? 0 : MPU_EXECUTE);
}

/* Where regions overlap, Armv7-M takes the last, and Armv8-M allows nothing. */
static int find_uses(uint32_t address, bool is_privileged)
{
    int found = NO_MATCH;
    for (const region *each = mpu.regions; each < mpu.regions + REGIONS; each++) {
        const int uses = each->partner & ENABLE
                             ? (is_v8() ? v8_uses : v7_uses)(each, address, is_privileged)
                             : NO_MATCH;
        if (uses != NO_MATCH) {
            found = is_v8() && found != NO_MATCH ? 0 : uses;
        }
    }
    return found != NO_MATCH ? found : is_privileged && mpu.control & PRIVDEFENA ? ANY_USE : 0;
}

/* Each instruction asks, so the answers are kept. */
static int uses_at(uint32_t address)
{
    static struct {
        uint64_t key;
        int uses;
    } cache[GRANULES_CACHED];
    const bool is_privileged = cpu_is_privileged();
    const uint64_t key = mpu.digest ^ ((address & -GRANULE) | is_privileged);
    const size_t slot = address / GRANULE % GRANULES_CACHED;
    if (cache[slot].key != key) {
        cache[slot].key = key;
        cache[slot].uses = find_uses(address, is_privileged);
    }
    return cache[slot].uses;
}

/* A test's models are hardware, and the core's own registers are never covered. */
static bool is_exempt(uint32_t address)
{
    enum { PRIVATE_BUS_SIZE = 1 << 20 };
    return cpu.vector == VECTOR_HARDWARE || address - LAYOUT_END < PRIVATE_BUS_SIZE ||
           (nvic_masked_priority() < 0 && !(mpu.control & HFNMIENA));
}

const char *mpu_objection(uint32_t address, mpu_use use)
{
    static char words[80];
    if (uses_at(address) & (int)use || is_exempt(address)) {
        return NULL;
    }
    g_snprintf(words, sizeof words, "the MPU does not let %s code %s 0x%08x",
               cpu_is_privileged() ? "this" : "unprivileged",
               use == MPU_READ    ? "read"
               : use == MPU_WRITE ? "write to"
                                  : "run at",
               address);
    return words;
}
