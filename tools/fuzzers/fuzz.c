#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    fuzz_one((fuzz_input){bytes, size});
    return 0;
}

fuzz_input fuzz_take(fuzz_input *input, size_t size)
{
    const fuzz_input front = {input->bytes, MIN(size, input->size)};
    *input = (fuzz_input){front.bytes + front.size, input->size - front.size};
    return front;
}

uint64_t fuzz_take_number(fuzz_input *input, size_t size)
{
    const fuzz_input front = fuzz_take(input, size);
    uint64_t number = 0;
    memcpy(&number, front.bytes, front.size);
    return GUINT64_FROM_LE(number);
}

char *fuzz_text(fuzz_input input)
{
    /* Twice, so that the sanitizer's bound lies right behind the end. */
    g_autofree char *padded = g_strndup((const char *)input.bytes, input.size);
    return g_strdup(padded);
}

const char *fuzz_file(const void *bytes, size_t size)
{
    static int file;
    static char *path;
    if (!path) {
        file = memfd_create("input", 0);
        path = g_strdup_printf("/proc/self/fd/%d", file);
    }
    require(pwrite(file, bytes, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0);
    return path;
}

bool fuzz_is_same(const void *first, size_t first_size, const void *second, size_t second_size)
{
    return first_size == second_size && (!first_size || memcmp(first, second, first_size) == 0);
}

void fuzz_append(uint8_t byte, void *array)
{
    g_byte_array_append(array, &byte, 1);
}

void fuzz_spoil(GByteArray *file, fuzz_input input)
{
    const size_t cut = fuzz_take_number(&input, 2);
    while (input.size) {
        const size_t place = fuzz_take_number(&input, 2) % file->len;
        file->data[place] ^= fuzz_take_number(&input, 1);
    }
    g_byte_array_set_size(file, MIN(file->len, UINT16_MAX - cut));
}
