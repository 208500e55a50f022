#include "host.h"

#include "link.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

static const char out_of_memory[] = "the search has run out of memory";

pawl_job *pawl_job_in_hand;

void pawl_job_open(void)
{
    struct stat file;
    const bool fits = fstat(PAWL_JOB_FD, &file) == 0 && file.st_size == sizeof(pawl_job);
    pawl_job *job = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED, PAWL_JOB_FD, 0);
    if (!fits || job == MAP_FAILED || job->version != PAWL_JOB_VERSION) {
        pawl_host_refuse("the image is built for `pawl explore`, of this version of Pawl alone");
    }
    pawl_job_in_hand = job;
}

static void *map(uintptr_t address, size_t size, int sharing)
{
    void *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE,
                        sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        pawl_host_refuse(out_of_memory);
    }
    return memory;
}

void *pawl_host_reserve(size_t size, bool is_shared)
{
    return map(0, size, is_shared ? MAP_SHARED : MAP_PRIVATE);
}

void *pawl_host_reserve_at(uintptr_t address, size_t size)
{
    return map(address, size, MAP_PRIVATE);
}

void *pawl_host_allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory) {
        pawl_host_refuse(out_of_memory);
    }
    return memory;
}

void *pawl_host_grow(void *array, size_t *capacity, size_t needed, size_t element_size)
{
    if (needed <= *capacity) {
        return array;
    }
    *capacity = 2 * needed + 64;
    void *grown = realloc(array, *capacity * element_size);
    if (!grown) {
        pawl_host_refuse(out_of_memory);
    }
    return grown;
}

void pawl_host_refuse(const char *reason)
{
    pawl_link_conclude(PAWL_VERDICT_REFUSED, reason);
}
