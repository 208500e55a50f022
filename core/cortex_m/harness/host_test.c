/* <pawl/test.h> for firmware that the machine runs. */
#include <pawl/test.h>
#include <pawl_host.h>

void pawl_test_irq(unsigned line, unsigned times)
{
    pawl_host_tell(PAWL_HOST_TEST_IRQ, line, times, 0, 0);
}

void pawl_test_event(void (*event)(void), unsigned times)
{
    pawl_host_tell(PAWL_HOST_TEST_EVENT, (uintptr_t)event, times, 0, 0);
}

void pawl_test_registers(uintptr_t base, size_t size, uint32_t (*read)(uintptr_t address),
                         void (*write)(uintptr_t address, uint32_t value))
{
    pawl_host_tell(PAWL_HOST_TEST_REGISTERS, base, size, (uintptr_t)read, (uintptr_t)write);
}

void pawl_test_line(unsigned line, bool high)
{
    pawl_host_tell(PAWL_HOST_TEST_LINE, line, high, 0, 0);
}

unsigned pawl_test_choose(unsigned n)
{
    return (unsigned)pawl_host_ask(PAWL_HOST_TEST_CHOOSE, n);
}

void pawl_test_power_cut(unsigned times)
{
    pawl_host_tell(PAWL_HOST_TEST_POWER_CUT, times, 0, 0, 0);
}

void pawl_test_expect_reset(void)
{
    pawl_host_tell(PAWL_HOST_TEST_EXPECT_RESET, 0, 0, 0, 0);
}
