#include "core.h"

#include "../host/flash_image.h"
#include "machine/board.h"
#include "machine/nvic.h"

enum { CYCLES_PER_INSTRUCTION = 2 };

static const memory_range ram = {0x20000000, 520 << 10};
static const memory_range registers[] = {{0x40000000, 0x20000000}, {0xD0000000, 0x20000000}};

/* Its lines are as in pawl_port.h. */
const board_description board = {
    .name = "pico2-model",
    .flash = {FLASH_START, FLASH_SIZE},
    .irq_count = IRQ_COUNT,
    .priority_bits = 4,
    .first_line = 46,
    .line_count = 4,
    .vet_system_store = system_vet_store,
};

const surroundings *outside;
const core_runner *runner;
core_clock core_time;

void violation(const char *format, ...)
{
    char reason[PAWL_TEXT_MAX];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    outside->violated(reason);
}

void core_power_on(const surroundings *wired_to)
{
    outside = wired_to;
    rom_map();
    flash_map();
    memory_map_ram(ram);
    memory_map_device(registers[0]);
    memory_map_device(registers[1]);
    bus_power_on();
    core_reset_chip();
}

/* RAM holds no zeros to rely on. */
void core_reset_chip(void)
{
    bus_reset(ALL_BLOCKS);
    memory_wipe(ram.start, ram.size);
}

/* ---- Time ---- */

uint64_t core_now_ps(void)
{
    const uint64_t steps = core_time.takes_no_time ? 0 : cpu_history.step - core_time.timed_step;
    return chip.now_ps + steps * CYCLES_PER_INSTRUCTION * chip.cycle_ps;
}

void core_catch_up(void)
{
    const uint64_t now_ps = core_now_ps();
    core_time.timed_step = cpu_history.step;
    time_pass_until(now_ps);
}

uint64_t core_step_at(uint64_t time_ps)
{
    const uint64_t step_ps = CYCLES_PER_INSTRUCTION * chip.cycle_ps;
    return time_ps == NEVER
               ? UINT64_MAX
               : cpu_history.step + 1 + (MAX(time_ps, chip.now_ps + 1) - chip.now_ps - 1) / step_ps;
}

/* ---- The bus ---- */

static _Noreturn void fault_at(uint32_t address)
{
    cpu_fault = (cpu_fault_record){.status = PAWL_CFSR_ACCESS, .address = address};
    runner->fault();
    __builtin_unreachable();
}

uint32_t board_read(uint32_t address, unsigned size)
{
    if (address < ROM_TABLE_SIZE) {
        if (mpu_hides_rom() &&
            !(runner->shows_rom_lookup && address == ROM_LOOKUP_POINTER && size == 2)) {
            fault_at(address);
        }
        return rom_read(address, size);
    }
    runner->before_access(address, false);
    const uint32_t value = flash_has(address) ? flash_read(address, size) : bus_read(address, size);
    runner->after_access();
    return value;
}

void board_write(uint32_t address, unsigned size, uint32_t value)
{
    if (address < ROM_TABLE_SIZE) {
        fault_at(address);
    }
    runner->before_access(address, true);
    if (flash_has(address)) {
        flash_write(address);
    } else {
        bus_write(address, size, value);
    }
    runner->after_access();
}

void core_see_irq(unsigned irq, bool is_high, bool is_nmi)
{
    nvic_set_level(irq, is_high);
    if (is_high && is_nmi) {
        nvic_pend(VECTOR_NMI);
    }
}

bool core_share_memory(uint32_t address, void *bytes, unsigned size, bool writes)
{
    if (address - ram.start >= ram.size && address - board.flash.start >= board.flash.size) {
        return false;
    }
    if (address - board.flash.start < board.flash.size) {
        flash_require_readable();
    }
    machine_note_dma(address, size, writes);
    return writes ? memory_write(address, bytes, size) : memory_read(address, bytes, size);
}
