/* An SPI transaction deselects its device in its last step, which a cancelled one never reaches.
   The bus lock is released all the same, so the next transaction would talk to two devices. An
   early return stands for the cancellation, and cleanup attributes for the guards that it runs.

   https://github.com/embassy-rs/embassy/pull/3844
   https://github.com/embassy-rs/embassy/commit/188828775e83cbebb7a558843eae5eb50e1dc2b8

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

#define ON_EXIT(function) __attribute__((cleanup(function), unused))

enum { SPI_LINE = 0, TIMEOUT_LINE = 1 };
enum { FLASH = 1 << 0, DISPLAY = 1 << 1 };

static volatile unsigned selected; /* The devices whose chip select is low. */
static volatile bool bus_locked;
static volatile bool transfer_done;
static volatile bool task_woken;

static void spi_handler(void)
{
    transfer_done = true;
    task_woken = true;
}

static void timeout_handler(void)
{
    task_woken = true;
}

static void sleep_until(const volatile bool *condition)
{
    while (!*condition) {
        const uint32_t state = pawl_critical_enter();
        if (!*condition) {
            pawl_wait_for_interrupt();
        }
        pawl_critical_exit(state);
    }
}

/* Returns false if the timeout came first. */
static bool await_transfer(void)
{
    transfer_done = false;
    task_woken = false;
    pawl_test_irq(SPI_LINE, 1);
    sleep_until(&task_woken);
    return transfer_done;
}

static void unlock_bus(volatile bool *const *lock)
{
    **lock = false;
}

static void deselect(const unsigned *device)
{
    selected &= ~*device;
}

static void transact(unsigned device)
{
    volatile bool *const lock_guard ON_EXIT(unlock_bus) = &bus_locked;
    *lock_guard = true;
    selected |= device;
    PAWL_ASSERT(selected == device);
#ifndef BROKEN
    const unsigned select_guard ON_EXIT(deselect) = device;
#endif
    if (!await_transfer()) {
        return;
    }
    deselect(&device);
}

int main(void)
{
    pawl_irq_attach(SPI_LINE, spi_handler, 1);
    pawl_irq_enable(SPI_LINE);
    pawl_irq_attach(TIMEOUT_LINE, timeout_handler, 1);
    pawl_irq_enable(TIMEOUT_LINE);
    pawl_test_irq(TIMEOUT_LINE, 1);
    transact(FLASH);
    transact(DISPLAY);
    PAWL_ASSERT(!bus_locked && !selected);
    return 0;
}
