/* Registers at fixed addresses. Where a Cortex-M has its peripherals there is plain memory, zero at
   first, which is mapped a page at a time as the firmware faults on it. */
#include "sim.h"

#include <sys/mman.h>
#include <unistd.h>

static const uintptr_t aircr = 0xE000ED0C;
static const struct window {
    uintptr_t start, size;
} peripheral_window = {0x40000000U, 0x20000000U}, system_window = {0xD0000000U, 0x10100000U};
static const bool reserves_windows = UINTPTR_MAX == UINT32_MAX;
static bool has_aircr;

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

bool pawl_sim_is_register(uintptr_t address)
{
    return address - peripheral_window.start < peripheral_window.size ||
           address - system_window.start < system_window.size;
}

bool pawl_sim_back_register(uintptr_t address)
{
    static unsigned page_count;
    if (!pawl_sim_is_register(address) || page_count == PAWL_SIM_REGISTER_PAGES_MAX) {
        return false;
    }
    const size_t size = (size_t)getpagesize();
    void *page = (void *)(address / size * size);
    const int placement = reserves_windows ? MAP_FIXED : MAP_FIXED_NOREPLACE;
    if (mmap(page, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | placement, -1, 0) !=
        page) {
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
