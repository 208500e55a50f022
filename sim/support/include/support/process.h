/* What the machine and the search need from their process, and from the workers that it forks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Ends the process with a message for the user. The program supplies it. */
_Noreturn void process_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory that costs nothing until it is touched. */
void *process_reserve(size_t size);

/* The same, of which all workers see one copy. */
void *process_reserve_shared(size_t size);

/* For a lock in shared memory, which is held only for moments. */
static inline void process_lock(bool *lock) /* NOLINT(readability-non-const-parameter) */
{
    while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE)) {
    }
}

static inline void process_unlock(bool *lock) /* NOLINT(readability-non-const-parameter) */
{
    __atomic_clear(lock, __ATOMIC_RELEASE);
}
