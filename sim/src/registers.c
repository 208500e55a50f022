/* Registers at fixed addresses. Where a Cortex-M has its peripherals there is plain memory, zero at
   first, which is mapped a page at a time as the firmware faults on it. The core's own registers
   would do nothing as plain memory, so they are refused. */
#include "sim.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct window {
    uintptr_t start, size;
} peripheral_window = {0x40000000U, 0x20000000U}, system_window = {0xD0000000U, 0x10100000U},
  core_window = {0xE000E000U, 0x1000U};
static const bool reserves_windows = UINTPTR_MAX == UINT32_MAX;

pawl_sim_register_pages pawl_sim_registers;

static bool is_in(struct window range, uintptr_t address)
{
    return address - range.start < range.size;
}

/* Keeps the heap and threads' stacks out, which in 32 bits could get that far. */
static void reserve(struct window range)
{
    (void)mmap((void *)range.start, range.size, PROT_NONE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
}

void pawl_sim_registers_start(void)
{
    if (reserves_windows) {
        reserve(peripheral_window);
        reserve(system_window);
    } else {
        /* ASan maps this range and never uses it. No access would fault, and so none be known. */
        munmap((void *)system_window.start, system_window.size);
    }
}

static bool add_page(uintptr_t address)
{
    const size_t size = (size_t)getpagesize();
    void *page = (void *)(address / size * size);
    const int flags =
        MAP_PRIVATE | MAP_ANONYMOUS | (reserves_windows ? MAP_FIXED : MAP_FIXED_NOREPLACE);
    if (pawl_sim_registers.count == PAWL_SIM_REGISTER_PAGES_MAX ||
        mmap(page, size, PROT_READ | PROT_WRITE, flags, -1, 0) != page) {
        return false;
    }
    pawl_sim_registers.pages[pawl_sim_registers.count++] = (uintptr_t)page;
    return true;
}

bool pawl_sim_back_register(uintptr_t address)
{
    static char message[PAWL_TEXT_MAX];
    if (is_in(core_window, address)) {
        snprintf(message, sizeof message,
                 "0x%08" PRIxPTR " is a register of the NVIC, SysTick or the SCB, which `sim` does "
                 "not model; the target `m33` does",
                 address);
        pawl_player_refuse(message);
    }
    if (!is_in(peripheral_window, address) && !is_in(system_window, address)) {
        return false;
    }
    if (pawl_spin.is_stuck) {
        snprintf(message, sizeof message,
                 PAWL_SPINS_FOR_GOOD "; it uses the register at 0x%08" PRIxPTR
                                     ", which nothing models (pawl_test_registers, on `m33`)",
                 address);
        pawl_fail(PAWL_FAULT_LIVELOCK, message, NULL, NULL);
    }
    return add_page(address);
}

bool pawl_sim_trap_registers(void)
{
    for (size_t i = 0; i < pawl_sim_registers.count; i++) {
        mprotect((void *)pawl_sim_registers.pages[i], (size_t)getpagesize(), PROT_NONE);
    }
    return pawl_sim_registers.count;
}
