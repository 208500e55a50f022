/* Registers at fixed addresses. Where a Cortex-M has its peripherals there is plain memory, zero at
   first, which is mapped a page at a time as the firmware faults on it. */
#include "sim.h"

#include <sys/mman.h>
#include <unistd.h>

static const uintptr_t aircr = 0xE000ED0C;
static const uintptr_t system_start = 0xD0000000U, system_end = 0xE0100000U;
static bool has_aircr;

/* ASan maps this range and never uses it. No access would fault, and so none would be known. */
void pawl_sim_registers_start(void)
{
    munmap((void *)system_start, system_end - system_start);
}

bool pawl_sim_is_register(uintptr_t address)
{
    return (address >= 0x40000000U && address < 0x60000000U) ||
           (address >= system_start && address < system_end);
}

bool pawl_sim_back_register(uintptr_t address)
{
    static unsigned page_count;
    if (!pawl_sim_is_register(address) || page_count == PAWL_SIM_REGISTER_PAGES_MAX) {
        return false;
    }
    const size_t size = (size_t)getpagesize();
    void *page = (void *)(address / size * size);
    if (mmap(page, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
             -1, 0) != page) {
        return false;
    }
    page_count++;
    has_aircr |= aircr / size == address / size;
    pawl_sim_register_page_added(page, size);
    return true;
}

void pawl_sim_check_for_reset(void)
{
    enum { KEY = 0x05FA, SYSRESETREQ = 1 << 2 };
    const uint32_t value = has_aircr ? *(const volatile uint32_t *)aircr : 0;
    if (value >> 16 == KEY && value & SYSRESETREQ) {
        pawl_fail(PAWL_FAULT_CRASH, "the firmware resets the chip", NULL, NULL);
    }
}
