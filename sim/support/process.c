#include "support/process.h"

#include <sys/mman.h>

static void *reserve(size_t size, int sharing)
{
    void *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        process_refuse("the machine has run out of memory");
    }
    return memory;
}

void *process_reserve(size_t size)
{
    return reserve(size, MAP_PRIVATE);
}

void *process_reserve_shared(size_t size)
{
    return reserve(size, MAP_SHARED);
}
