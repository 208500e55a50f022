/* What -fsanitize=thread calls. The sanitizer's own runtime is not linked. */
#include "stacks.h"
#include "stores.h"

#define CALLER __builtin_return_address(0)

/* ---- A shortcut for the many accesses that only count as steps ---- */

static inline bool is_routine(void)
{
    return !((uintptr_t)pawl_access_unfinished | (uintptr_t)pawl_access_observer) &&
           !(pawl_access_is_unreduced | pawl_sim.level | pawl_machine.course.in_hardware);
}

PAWL_INLINE bool is_settled(const void *address, const pawl_sharing_group *group, uint64_t lanes,
                            bool is_write, unsigned ceiling, pawl_standing thread)
{
    const pawl_standing level = pawl_sharing_level(0, ceiling);
    return !(pawl_sharing_doubts(&group->among[PAWL_AMONG_LEVELS], is_write, level) & lanes) &&
           (!(pawl_sharing_doubts(&group->among[PAWL_AMONG_THREADS], is_write, thread) & lanes) ||
            pawl_access_is_thread_local(address));
}

/* Whether an access to a power of two of bytes, outside handlers, teaches nothing and is not
   contested. */
PAWL_INLINE bool is_dull(const void *address, size_t size, bool is_write)
{
    const uintptr_t place = (uintptr_t)address;
    const pawl_sharing_group *group = pawl_sharing_group_of(place);
    if (!group || size > PAWL_SHARING_GROUP || place % size) {
        return false;
    }
    const uint64_t lanes = pawl_sharing_lanes(place, size);
    const uint8_t preempts = pawl_machine.course.among_threads.preempts;
    return pawl_sim.masked
               ? is_settled(address, group, lanes, is_write, PAWL_IRQ_PRIORITY_MAX,
                            (pawl_standing){.preempts = preempts})
               : is_settled(address, group, lanes, is_write, 0, pawl_machine.course.among_threads);
}

/* If it returns true, the access needs nothing more. */
PAWL_INLINE bool passes(const void *address, size_t size, bool is_write)
{
    if (!pawl_machine.runs_firmware) {
        return !pawl_access_unfinished;
    }
    return is_routine() && is_dull(address, size, is_write) &&
           pawl_access_pass_over(pawl_access_words(size));
}

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-non-const-parameter): the compiler's. */

void __tsan_init(void)
{
}

void __tsan_func_entry(void *caller __attribute__((unused)))
{
}

/* What is unfinished may lie in the frame that is about to go. */
void __tsan_func_exit(void)
{
    pawl_access_settle();
}

void __tsan_read_range(void *address, size_t size)
{
    pawl_access_load(address, size, CALLER);
}

void __tsan_write_range(void *address, size_t size)
{
    pawl_access_store(address, size, CALLER);
}

#define PLAIN_HOOKS(size)                                                                          \
    void __tsan_read##size(void *address)                                                          \
    {                                                                                              \
        if (!passes(address, size, false)) {                                                       \
            pawl_access_load(address, size, CALLER);                                               \
            pawl_stacks_wipe();                                                                    \
        }                                                                                          \
    }                                                                                              \
    void __tsan_write##size(void *address)                                                         \
    {                                                                                              \
        if (pawl_store_kinds[(uintptr_t)CALLER] != PAWL_STORE_PLAIN ||                             \
            !passes(address, size, true)) {                                                        \
            pawl_access_store(address, size, CALLER);                                              \
            pawl_stacks_wipe();                                                                    \
        }                                                                                          \
    }                                                                                              \
    void __tsan_unaligned_read##size(void *) __attribute__((alias("__tsan_read" #size)));          \
    void __tsan_unaligned_write##size(void *) __attribute__((alias("__tsan_write" #size)));

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)
PLAIN_HOOKS(16)

/* Newer versions of clang call these for struct copies. */
void *__tsan_memmove(void *destination, const void *source, size_t size)
{
    pawl_access_copy(destination, source, size, CALLER);
    return destination;
}

void *__tsan_memcpy(void *, const void *, size_t) __attribute__((alias("__tsan_memmove")));

void *__tsan_memset(void *destination, int byte, size_t size)
{
    pawl_access_fill(destination, byte, size, CALLER);
    return destination;
}

/* ---- Atomics. On one core every order is the same, and the hook makes the access itself. ---- */

void __tsan_atomic_thread_fence(int order __attribute__((unused)))
{
}

void __tsan_atomic_signal_fence(int order __attribute__((unused)))
{
}

#define ORDER int order __attribute__((unused))
#define ORDERS ORDER, int failure_order __attribute__((unused))

#define UPDATE_HOOK(bits, name, result)                                                            \
    uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t *atom, uint##bits##_t value, ORDER) \
    {                                                                                              \
        pawl_access_before(atom, sizeof *atom, true);                                              \
        const uint##bits##_t old = *atom;                                                          \
        pawl_access_after(atom, sizeof *atom, false, CALLER);                                      \
        *atom = (uint##bits##_t)(result);                                                          \
        pawl_access_after(atom, sizeof *atom, true, CALLER);                                       \
        return old;                                                                                \
    }

#define ATOMIC_HOOKS(bits)                                                                         \
    uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t *atom, ORDER)                   \
    {                                                                                              \
        pawl_access_before(atom, sizeof *atom, false);                                             \
        pawl_access_after(atom, sizeof *atom, false, CALLER);                                      \
        return *atom;                                                                              \
    }                                                                                              \
    void __tsan_atomic##bits##_store(uint##bits##_t *atom, uint##bits##_t value, ORDER)            \
    {                                                                                              \
        pawl_access_before(atom, sizeof *atom, true);                                              \
        *atom = value;                                                                             \
        pawl_access_after(atom, sizeof *atom, true, CALLER);                                       \
    }                                                                                              \
    static uint##bits##_t swap_if##bits(uint##bits##_t *atom, uint##bits##_t expected,             \
                                        uint##bits##_t value, const void *code)                    \
    {                                                                                              \
        pawl_access_before(atom, sizeof *atom, true);                                              \
        const uint##bits##_t old = *atom;                                                          \
        pawl_access_after(atom, sizeof *atom, false, code);                                        \
        if (old == expected) {                                                                     \
            *atom = value;                                                                         \
            pawl_access_after(atom, sizeof *atom, true, code);                                     \
        }                                                                                          \
        return old;                                                                                \
    }                                                                                              \
    uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(                                     \
        uint##bits##_t *atom, uint##bits##_t expected, uint##bits##_t value, ORDERS)               \
    {                                                                                              \
        return swap_if##bits(atom, expected, value, CALLER);                                       \
    }                                                                                              \
    int __tsan_atomic##bits##_compare_exchange_strong(                                             \
        uint##bits##_t *atom, uint##bits##_t *expected, uint##bits##_t value, ORDERS)              \
    {                                                                                              \
        pawl_access_settle();                                                                      \
        const uint##bits##_t wanted = *expected;                                                   \
        *expected = swap_if##bits(atom, wanted, value, CALLER);                                    \
        return *expected == wanted;                                                                \
    }                                                                                              \
    int __tsan_atomic##bits##_compare_exchange_weak(uint##bits##_t *, uint##bits##_t *,            \
                                                    uint##bits##_t, int, int)                      \
        __attribute__((alias("__tsan_atomic" #bits "_compare_exchange_strong")));                  \
    UPDATE_HOOK(bits, exchange, value)                                                             \
    UPDATE_HOOK(bits, fetch_add, old + value)                                                      \
    UPDATE_HOOK(bits, fetch_sub, old - value)                                                      \
    UPDATE_HOOK(bits, fetch_and, (old & value))                                                    \
    UPDATE_HOOK(bits, fetch_or, old | value)                                                       \
    UPDATE_HOOK(bits, fetch_xor, old ^ value)                                                      \
    UPDATE_HOOK(bits, fetch_nand, ~(old & value))

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(16)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)

/* NOLINTEND(bugprone-reserved-identifier, readability-non-const-parameter) */
