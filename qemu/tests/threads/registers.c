/* main and two threads each hold their own values in every floating-point register, and their own
   rounding mode. They take turns with a thread that has no such state, and a handler uses the FPU
   too. */
#include <pawl/pawl.h>

#include <stdio.h>
#include <string.h>

enum { HOLDERS = 3, SPINS = 20000, ROUNDING_SHIFT = 22, SLICE_US = 100 };

typedef struct {
    uint32_t s0_to_s31[32];
    uint32_t fpscr;
} floating_point;

static PAWL_THREAD(1024) holders[HOLDERS - 1], bystander;
static volatile unsigned finished, disturbances;

static void hold(void *number)
{
    floating_point put = {.fpscr = (uintptr_t)number << ROUNDING_SHIFT};
    floating_point found = {0};
    for (unsigned i = 0; i < 32; i++) {
        put.s0_to_s31[i] = (uintptr_t)number << 16 | i;
    }
    const unsigned before = disturbances;
    unsigned spins = SPINS;
    __asm__ volatile("vldm %[put], {s0-s31}; vmsr fpscr, %[mode];"
                     "1: subs %[spins], #1; bne 1b;"
                     "vstm %[found], {s0-s31}; vmrs %[fpscr], fpscr"
                     : [spins] "+&r"(spins), [fpscr] "=r"(found.fpscr)
                     : [put] "r"(&put), [mode] "r"(put.fpscr), [found] "r"(&found)
                     : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d8", "d9", "d10", "d11",
                       "d12", "d13", "d14", "d15", "cc", "memory");
    PAWL_ASSERT(disturbances - before >= 2);
    PAWL_ASSERT(!memcmp(&put, &found, sizeof put));
    finished++;
}

static void handler(void)
{
    static volatile float sum;
    sum = sum * 0.3F + 1;
    disturbances++;
}

static void disturb(void *unused __attribute__((unused)))
{
    while (finished < HOLDERS) {
        pawl_irq_pend(0);
        pawl_thread_yield();
    }
}

int main(void)
{
    pawl_irq_attach(0, handler, 1);
    pawl_irq_enable(0);
    pawl_threads_round_robin(pawl_us(SLICE_US));
    pawl_thread_start(&holders[0], hold, (void *)1, PAWL_PRIORITY_MAX);
    pawl_thread_start(&holders[1], hold, (void *)2, PAWL_PRIORITY_MAX);
    pawl_thread_start(&bystander, disturb, NULL, PAWL_PRIORITY_MAX);
    hold((void *)3);
    pawl_run();
    puts("intact");
    return 0;
}
