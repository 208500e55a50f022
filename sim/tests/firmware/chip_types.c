/* Types, sums and addresses are those of the Cortex-M33. */
#include <pawl/pawl.h>

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool fits_a_register(const void *address)
{
    volatile uint32_t word = (uint32_t)(uintptr_t)address;
    return (const void *)(uintptr_t)word == address;
}

static void check_addresses(void *unused PAWL_UNUSED)
{
    char local = 0;
    char *block = malloc(1);
    PAWL_ASSERT(fits_a_register(&local) && fits_a_register(block));
    free(block);
}

int main(void)
{
    typedef struct {
        char letter;
        uint64_t count;
        char other;
        double share;
    } padded;
    PAWL_ASSERT(sizeof(long) == 4 && sizeof(void *) == 4 && sizeof(time_t) == 8);
    PAWL_ASSERT(offsetof(padded, count) == 8 && offsetof(padded, share) == 24);

    volatile float large = 1 << 24, one = 1;
    PAWL_ASSERT(FLT_EVAL_METHOD == 0 && large + one - large == 0);

    char text[32];
    const char *volatile format = "%ld %d %lld %.1f";
    snprintf(text, sizeof text, format, (int32_t)-5, 1, 1LL << 40, 0.5);
    PAWL_ASSERT(strcmp(text, "-5 1 1099511627776 0.5") == 0);

    static PAWL_THREAD(512) thread;
    check_addresses(NULL);
    pawl_thread_start(&thread, check_addresses, NULL, 1);
    pawl_run();
}
