/* Each fuzzer is one file that defines fuzz_one, and requires the properties of one parser. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define require(property) g_assert_true(property)

typedef struct {
    const uint8_t *bytes;
    size_t size;
} fuzz_input;

void fuzz_one(fuzz_input input);

/* These take from the front of the input. The first gives what is left, if that is less; a number
   is little-endian, and its missing bytes are zero. */
fuzz_input fuzz_take(fuzz_input *input, size_t size);
uint64_t fuzz_take_number(fuzz_input *input, size_t size);

/* As a string, which ends early at a null byte. */
char *fuzz_text(fuzz_input input);

/* The path of a file in memory with these contents, until the next call. */
const char *fuzz_file(const void *bytes, size_t size);

/* Random bytes would never pass the magic numbers, so the input says how to spoil a sound file. */
void fuzz_spoil(GByteArray *file, fuzz_input input);

bool fuzz_is_same(const void *first, size_t first_size, const void *second, size_t second_size);

/* A pawl_frame_sink for a GByteArray. */
void fuzz_append(uint8_t byte, void *array);
