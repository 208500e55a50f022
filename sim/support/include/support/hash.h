/* The 64-bit digests by which states are told apart. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* SplitMix64's finaliser. */
static inline uint64_t hash_word(uint64_t word)
{
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
    word = (word ^ word >> 27) * 0x94D049BB133111EBU;
    return word ^ word >> 31;
}

/* Adds two words to the digest of a sequence, as wyhash does. A sequence starts with 0. */
static inline uint64_t hash_add_two(uint64_t digest, uint64_t first, uint64_t second)
{
    const __uint128_t product =
        (__uint128_t)(first ^ 0xA0761D6478BD642FU) * (digest ^ second ^ 0xE7037ED1A0B428DBU);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_add(uint64_t digest, uint64_t word)
{
    return hash_add_two(digest, word, 0);
}

/* The size is a multiple of 8. */
static inline uint64_t hash_add_bytes(uint64_t digest, const void *bytes, size_t size)
{
    const char *next = bytes;
    uint64_t words[2];
    for (; size >= sizeof words; size -= sizeof words, next += sizeof words) {
        memcpy(words, next, sizeof words);
        digest = hash_add_two(digest, words[0], words[1]);
    }
    if (size) {
        memcpy(words, next, sizeof *words);
        digest = hash_add(digest, words[0]);
    }
    return digest;
}
