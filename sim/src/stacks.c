/* The memory of threads' stacks. Each starts as zeros, above a guard and below its limit. */
#include "sim.h"

#include <sys/mman.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): ASan names it. Null without it. */
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t size);

static char *new_stack(void)
{
    const size_t size = PAWL_SIM_STACK_SIZE + PAWL_SIM_LIMIT_SIZE;
    char *guard = mmap(NULL, PAWL_SIM_GUARD_SIZE + size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (guard == MAP_FAILED ||
        mprotect(guard + PAWL_SIM_GUARD_SIZE, size, PROT_READ | PROT_WRITE)) {
        pawl_player_refuse("the host has no memory for another thread's stack");
    }
    return guard + PAWL_SIM_GUARD_SIZE;
}

char *pawl_sim_stack_renew(char *stack)
{
    if (stack) {
        madvise(stack, PAWL_SIM_STACK_SIZE, MADV_DONTNEED);
    } else {
        stack = new_stack();
    }
    if (__asan_unpoison_memory_region) {
        __asan_unpoison_memory_region(stack, PAWL_SIM_STACK_SIZE);
    }
    return stack;
}

__attribute__((no_sanitize("address"))) size_t pawl_port_stack_used(const pawl_thread *thread)
{
    const uint64_t *word = (const uint64_t *)thread->stack.memory;
    const uintptr_t top = pawl_thread_stack_top(thread);
    while ((uintptr_t)word < top && !*word) {
        word++;
    }
    return top - (uintptr_t)word;
}
