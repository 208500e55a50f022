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
