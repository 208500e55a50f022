/* Main and a handler that fires three times each add one to a shared counter three
   times, as a separate load and store. The operation is the whole search: with none, main only sets
   up. */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { INCREMENTS = OPERATIONS ? 3 : 0 };

static volatile uint32_t counter;

static void increment(void)
{
    const uint32_t value = counter;
    counter = value + 1;
}

int main(void)
{
    pawl_irq_attach(0, increment, 1);
    pawl_irq_enable(0);
    pawl_test_irq(0, INCREMENTS);
    for (int i = 0; i < INCREMENTS; i++) {
        increment();
    }
    const uint32_t total = counter;
    return total > 2 * INCREMENTS;
}
