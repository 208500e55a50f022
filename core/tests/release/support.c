/* What the firmware tests need beyond the benchmarks' port, which has no harness. */
#include <pawl/test.h>

#include <stdint.h>

unsigned pawl_test_choose(unsigned n)
{
    static uint32_t state;
    state = state * 1664525U + 1013904223U;
    return (state >> 16) % n;
}

/* A test prints only to explain the assertion that it is about to fail. */
int printf(const char *format __attribute__((unused)), ...)
{
    return 0;
}
