/* What every part of the explorer needs from its process. */
#pragma once

#include "job.h"

#include <stddef.h>

extern pawl_job *pawl_job_in_hand;

/* Maps the job that `pawl` has passed in, or refuses. */
void pawl_job_open(void);

/* Zeroed memory that costs nothing until it is touched. Workers see one copy if it is shared. */
void *pawl_host_reserve(size_t size, bool is_shared);

/* The same at a low address if that is free, so that pointers fit 32 bits as on the target. */
void *pawl_host_reserve_at(uintptr_t address, size_t size);

/* Zeroed, and never freed. */
void *pawl_host_allocate(size_t size);

/* Makes room for `needed` elements in an array from malloc. */
void *pawl_host_grow(void *array, size_t *capacity, size_t needed, size_t element_size);

/* Ends the process with a message for the user, from either stack. */
_Noreturn void pawl_host_refuse(const char *reason);

/* From explore.ld. */
extern char pawl_harness_code[], pawl_core_code[], pawl_core_code_end[];
extern char pawl_search_data[], pawl_trace_data[], pawl_steps_data[], pawl_saved_data[];
extern char pawl_pins_data[], pawl_pins_data_end[], pawl_chance_data[], pawl_chance_data_end[];

/* Whether the code has no hooks: it is the simulator, the player or the search. */
static inline bool pawl_host_is_harness(const void *code)
{
    return (const char *)code >= pawl_harness_code && (const char *)code < pawl_core_code;
}

static inline bool pawl_host_is_pawl(const void *code)
{
    return (const char *)code >= pawl_harness_code && (const char *)code < pawl_core_code_end;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker names it. */
extern char _end[];

static inline bool pawl_host_is_static(const void *address)
{
    return (const char *)address < _end;
}

/* SplitMix64's finaliser. */
static inline uint64_t pawl_scramble(uint64_t word)
{
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
    word = (word ^ word >> 27) * 0x94D049BB133111EBU;
    return word ^ word >> 31;
}

/* Adds two words to the digest of a sequence, as wyhash does. */
static inline uint64_t pawl_digest_two(uint64_t digest, uint64_t first, uint64_t second)
{
    const __uint128_t product =
        (__uint128_t)(digest ^ first ^ 0xA0761D6478BD642FU) * (second ^ 0xE7037ED1A0B428DBU);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t pawl_digest(uint64_t digest, uint64_t word)
{
    return pawl_digest_two(digest, word, 0);
}

static inline void pawl_host_lock(bool *lock) /* NOLINT(readability-non-const-parameter) */
{
    while (__atomic_test_and_set(lock, __ATOMIC_ACQUIRE)) {
    }
}

static inline void pawl_host_unlock(bool *lock) /* NOLINT(readability-non-const-parameter) */
{
    __atomic_clear(lock, __ATOMIC_RELEASE);
}
