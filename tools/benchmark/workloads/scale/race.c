/* Beside SIZE bytes of state, main logs thirty bytes and a handler three, in any order. */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { ENTRIES = 30 };

static volatile uint8_t history[SIZE];
static volatile unsigned count;

static void log_one(uint8_t writer)
{
    const uint32_t state = pawl_critical_enter();
    history[count * 997 % SIZE] = writer;
    count++;
    pawl_critical_exit(state);
}

static void log_from_handler(void)
{
    log_one(2);
}

int main(void)
{
    pawl_irq_attach(0, log_from_handler, 1);
    pawl_irq_enable(0);
    pawl_test_irq(0, 3);
    for (unsigned i = 0; i < ENTRIES; i++) {
        log_one(1);
    }
    return count < ENTRIES;
}
