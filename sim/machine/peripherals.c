#include "peripherals.h"

#include "access.h"
#include "commute.h"
#include "declared.h"
#include "engine.h"
#include "machine.h"
#include "machine/board.h"
#include "machine/cycles.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/systick.h"
#include "mpu.h"
#include "polling.h"

#include <glib.h>

/* Its functions run outside Unicorn, as they may let time pass or end the run. */
typedef struct {
    uint32_t (*read)(uint32_t address, unsigned size);
    void (*write)(uint32_t address, unsigned size, uint32_t value);
} device;

static void write_nvic(uint32_t address, unsigned size, uint32_t value)
{
    if (board.vet_system_store) {
        board.vet_system_store(address, value);
    }
    nvic_write(address, size, value);
    declared_follow_nvic();
}

static const device of_nvic = {nvic_read, write_nvic}, of_board = {board_read, board_write},
                    of_mpu = {mpu_read, mpu_write}, of_cycles = {cycles_read, cycles_write};

static access_record in_hand;
static const device *device_in_hand;

static uint32_t refuse(uint32_t address)
{
    if (access_instruction.kind != ACCESS_VOID) {
        cpu_raise_fault(PAWL_CFSR_ACCESS, address, false);
    }
    return 0;
}

static uint32_t access_device(access_record wanted, const device *chosen)
{
    if (access_instruction.kind == ACCESS_VOID) {
        return 0;
    }
    if (systick_has(wanted.address) && !wanted.is_write && !access_instruction.count) {
        moves_expect_clock_read();
    }
    const cpu_trap point = chosen == &of_nvic ? CPU_NVIC_POINT : CPU_POINT;
    if (access_instruction.count++ || cpu_pass_point(point, true, false)) {
        in_hand = wanted;
        device_in_hand = chosen;
        if (engine_pause(ENGINE_DEVICE, false)) {
            return in_hand.value;
        }
    }
    return 0;
}

void peripherals_serve(void)
{
    device_in_hand == &of_nvic ? commute_note_side_effect() : commute_note_io();
    if (in_hand.is_write) {
        commute_note_side_effect(); /* Any store may raise an interrupt. */
        device_in_hand->write(in_hand.address, in_hand.size, in_hand.value);
    } else {
        in_hand.value = device_in_hand->read(in_hand.address, in_hand.size);
    }
}

static uint32_t access_board(access_record wanted)
{
    return access_device(wanted, nvic_has(wanted.address) ? &of_nvic : &of_board);
}

static const device *core_device_at(uint32_t address)
{
    return nvic_has(address)      ? &of_nvic
           : systick_has(address) ? &of_board
           : mpu_has(address)     ? &of_mpu
           : cycles_has(address)  ? &of_cycles
                                  : NULL;
}

static uint32_t access_sparse(access_record wanted)
{
    if (nvic_needs_privilege(wanted.address) && !cpu_is_privileged()) {
        return refuse(wanted.address);
    }
    if (!models_find(wanted.address, wanted.size, wanted.is_write)) {
        if (core_device_at(wanted.address)) {
            return access_device(wanted, core_device_at(wanted.address));
        }
        if (access_instruction.kind != ACCESS_VOID &&
            (wanted.is_write || cpu.vector != VECTOR_HARDWARE)) {
            polling_note_access(wanted.address, wanted.is_write);
        }
    }
    const ptrdiff_t offset = memory_sparse_offset(wanted.address);
    wanted.offset = (uint32_t)offset;
    return offset < 0 ? refuse(wanted.address) : access_plain(wanted);
}

/* The chip reads and writes the bit's neighbours too, and nothing can come between the two. */
static uint32_t access_bit_band(access_record alias)
{
    const uint32_t bit_number = alias.address % (32 << 20) / 4;
    const uint32_t address =
        (alias.address & 0xF0000000) + (bit_number / 8 & -(uint32_t)alias.size);
    const uint32_t bit = 1U << bit_number % (8 * alias.size);
    const ptrdiff_t offset = memory_ram_offset(address, alias.size);
    if (offset < 0) {
        return refuse(alias.address);
    }
    uint32_t others = 0;
    memory_read(address, &others, alias.size);
    others &= ~bit;
    const access_record wanted = {address, (uint32_t)offset,
                                  alias.value & 1 ? others | bit : others, alias.size,
                                  alias.is_write};
    return !!((memory_is_sparse(address) ? access_sparse(wanted) : access_plain(wanted)) & bit);
}

typedef struct {
    uint32_t start;
    uint32_t (*access)(access_record wanted);
} peripheral_region;

static uint32_t access_region(const peripheral_region *region, access_record wanted)
{
    wanted.address += region->start;
    const bool is_permitted =
        !cpu.is_protected || access_is_permitted(wanted.address, wanted.is_write);
    return is_permitted ? region->access(wanted) : 0;
}

static uint64_t read_peripheral(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size,
                                void *region)
{
    return access_region(region, (access_record){(uint32_t)offset, .size = (uint8_t)size});
}

static void write_peripheral(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size,
                             uint64_t value, void *region)
{
    access_region(region,
                  (access_record){(uint32_t)offset, 0, (uint32_t)value, (uint8_t)size, true});
}

static void map_peripherals(memory_range range, uint32_t (*access)(access_record wanted))
{
    peripheral_region *region =
        g_memdup2(&(peripheral_region){range.start, access}, sizeof *region);
    engine_require_mapped(uc_mmio_map(engine, range.start, range.size, read_peripheral, region,
                                      write_peripheral, region),
                          range);
}

void peripherals_map_sparse(memory_range range)
{
    map_peripherals(range, access_sparse);
}

void peripherals_map_bit_band(memory_range range)
{
    map_peripherals(range, access_bit_band);
}

void peripherals_map_device(memory_range range)
{
    map_peripherals(range, access_board);
}
