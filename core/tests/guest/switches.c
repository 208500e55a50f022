/* What differs from core to core: registers across a switch, the heap's lock, lines and priorities.
 */
#include "../firmware/support.h"

#include <stdlib.h>

static PAWL_THREAD(1024) threads[2];
static volatile uint32_t seed = 3;

/* Many values are alive at once, so they fill the registers that a switch must keep. */
static PAWL_NOINLINE uint32_t churn(uint32_t start)
{
    uint32_t a = start, b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7;
    float x = (float)start, y = 1;
    for (unsigned turn = 0; turn < 1500; turn++) {
        a += h, b ^= a, c += b, d ^= c, e += d, f ^= e, g += f, h ^= g;
        uint32_t *volatile block = malloc(sizeof *block);
        *block = start;
        x = x / 2 + y, y = y / 4 + (float)(a & 7);
        PAWL_ASSERT(*block == start);
        free(block);
    }
    return a + b + c + d + e + f + g + h + (uint32_t)(1000 * (x + y));
}

static uint32_t results[2];
static volatile unsigned started;

static void work(void *argument)
{
    const uintptr_t index = (uintptr_t)argument;
    started++;
    results[index] = churn(seed + index);
    PAWL_ASSERT(started == 2);
}

enum { LOW_IRQ = 2, HIGH_IRQ = 13 };

static void urgent(void)
{
    note('u');
}

static void modest(void)
{
    pawl_irq_pend(pawl_irq_line(HIGH_IRQ));
    note('m');
}

int main(void)
{
    start_line(pawl_irq_line(LOW_IRQ), modest, 2);
    start_line(pawl_irq_line(HIGH_IRQ), urgent, 3);
    pawl_nvic_write(PAWL_NVIC_PENDING, LOW_IRQ);
    pawl_synchronise();
    PAWL_ASSERT(noted("um"));

    pawl_threads_round_robin(pawl_us(100));
    for (uintptr_t i = 0; i < 2; i++) {
        pawl_thread_start(&threads[i], work, (void *)i, 1);
    }
    pawl_run();
    PAWL_ASSERT(results[0] == churn(seed) && results[1] == churn(seed + 1));
}
