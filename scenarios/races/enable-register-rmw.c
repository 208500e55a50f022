/* The driver and its handler both change the interrupt-enable register. When the handler runs
   inside the driver's read-modify-write, the stale copy switches a silenced source back on.

   https://github.com/embassy-rs/embassy/commit/0ef112d4d1377f824a96dcacb233b17b7c5560e6

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { I2C_LINE = 0 };
enum { ADDRESS_MATCH = 1 << 0, TRANSFER_DONE = 1 << 1 };

static volatile uint32_t enabled_sources = TRANSFER_DONE;
static volatile bool transfer_done;

static void i2c_handler(void)
{
    enabled_sources &= ~(uint32_t)TRANSFER_DONE;
    transfer_done = true;
}

static void listen_for_address(void)
{
#ifdef BROKEN
    enabled_sources |= ADDRESS_MATCH;
#else
    const uint32_t state = pawl_critical_enter();
    enabled_sources |= ADDRESS_MATCH;
    pawl_critical_exit(state);
#endif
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

int main(void)
{
    pawl_irq_attach(I2C_LINE, i2c_handler, 1);
    pawl_irq_enable(I2C_LINE);
    pawl_test_irq(I2C_LINE, 1);
    listen_for_address();
    sleep_until(&transfer_done);
    PAWL_ASSERT(enabled_sources == ADDRESS_MATCH);
    return 0;
}
