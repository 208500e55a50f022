/* The firmware's heap, which is part of its state. A block keeps its size for good, and goes on a
   list of blocks of about that size when it is freed. Each call is one step. */
#include "library.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HEAP_ADDRESS = 0x20000000,
    HEAP_SIZE = 256 << 20,
    GRAIN = 16,
    SIZE_CLASSES = 29,
    GROWTH_MIN = 512,
    PAGE_SIZE = 4096,
    FREED_BYTE = 0xDD, /* It makes a pointer that faults. */
};

#define IN_USE ((block *)0x9A71A110C8EDU)

typedef struct block {
    size_t size;
    struct block *next; /* In its list, or else IN_USE. */
    char bytes[];
} block;

/* It lies at the start of the heap itself. */
static struct {
    size_t used;
    block *freed[SIZE_CLASSES];
} * heap;

static size_t size_in_state;

static uintptr_t round_up(uintptr_t number, size_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static void keep_in_state(size_t size)
{
    if (size > size_in_state) {
        const size_t added = round_up(size - size_in_state + size_in_state / 8, GROWTH_MIN);
        char *start = (char *)heap + size_in_state;
        pawl_memory_add(start, added, (uintptr_t)start);
        size_in_state += added;
    }
}

/* Workers must agree on its address, so it is there before they are. */
void pawl_heap_start(void)
{
    heap = pawl_host_reserve_at(HEAP_ADDRESS, HEAP_SIZE + HEAP_SIZE / 4);
    pawl_job_in_hand->news.heap = (pawl_job_range){(uintptr_t)heap, (uintptr_t)heap + HEAP_SIZE};
}

static block **list_for(size_t size)
{
    return &heap->freed[63 - __builtin_clzll(size)];
}

void *pawl_library_allocate(size_t size, size_t alignment)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    if (size >= HEAP_SIZE || alignment >= HEAP_SIZE) {
        return NULL;
    }
    keep_in_state(sizeof *heap);
    size = round_up(size + !size, GRAIN);
    alignment = alignment < GRAIN ? GRAIN : alignment;
    for (block **link = list_for(size); *link; link = &(*link)->next) {
        block *found = *link;
        if (found->size >= size && (uintptr_t)found->bytes % alignment == 0) {
            *link = found->next;
            found->next = IN_USE;
            return found->bytes;
        }
    }
    const size_t start =
        round_up((heap->used ? heap->used : sizeof *heap) + sizeof(block), alignment);
    if (start + size > HEAP_SIZE) {
        return NULL;
    }
    heap->used = start + size;
    keep_in_state(heap->used);
    block *fresh = (block *)((char *)heap + start) - 1;
    *fresh = (block){size, IN_USE};
    return fresh->bytes;
}

/* What the C library allocated for itself is not here. */
static bool is_on_heap(const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)heap < HEAP_SIZE;
}

static block *block_in_use(void *pointer)
{
    block *owner = (block *)pointer - 1;
    if ((uintptr_t)pointer % GRAIN || owner->next != IN_USE) {
        pawl_fail(PAWL_FAULT_CRASH, "a block is freed twice, or the heap is corrupt", NULL, NULL);
    }
    return owner;
}

/* To other contexts this is a write of the whole block. */
static void release(void *pointer)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    pawl_access_before(pointer, block_in_use(pointer)->size, true);
    block *owner = block_in_use(pointer);
    memset(owner->bytes, FREED_BYTE, owner->size);
    owner->next = *list_for(owner->size);
    *list_for(owner->size) = owner;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

void *__wrap_malloc(size_t size)
{
    return pawl_library_allocate(size, 0);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return pawl_library_allocate(size, alignment);
}

PAWL_WRAP(void *, calloc, size_t count, size_t size)
{
    if (PAWL_CALLED_BY_HARNESS) {
        return __real_calloc(count, size);
    }
    size_t total;
    void *bytes =
        __builtin_mul_overflow(count, size, &total) ? NULL : pawl_library_allocate(total, 0);
    if (bytes) {
        pawl_access_fill(bytes, 0, total, PAWL_CALLER_CODE);
    }
    return bytes;
}

PAWL_WRAP(void, free, void *pointer)
{
    if (is_on_heap(pointer)) {
        release(pointer);
    } else {
        __real_free(pointer);
    }
}

PAWL_WRAP(void *, realloc, void *pointer, size_t size)
{
    if (PAWL_CALLED_BY_HARNESS || (pointer && !is_on_heap(pointer))) {
        return __real_realloc(pointer, size);
    }
    void *moved = pawl_library_allocate(size, 0);
    if (moved && pointer) {
        const size_t old_size = block_in_use(pointer)->size;
        pawl_access_copy(moved, pointer, size < old_size ? size : old_size, PAWL_CALLER_CODE);
        release(pointer);
    }
    return moved;
}

char *__wrap_strdup(const char *string)
{
    const size_t size = pawl_library_measure(string, SIZE_MAX, PAWL_CALLER_CODE) + 1;
    char *copy = pawl_library_allocate(size, 0);
    if (copy) {
        pawl_access_copy(copy, string, size, PAWL_CALLER_CODE);
    }
    return copy;
}

/* A test that maps its registers itself gets the simulator's. */
PAWL_WRAP(void *, mmap, void *address, size_t size, int protection, int flags, int file,
          off_t offset)
{
    if (PAWL_CALLED_BY_HARNESS || !(flags & MAP_ANONYMOUS)) {
        return __real_mmap(address, size, protection, flags, file, offset);
    }
    if (pawl_sim_is_register((uintptr_t)address)) {
        return address;
    }
    if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) {
        pawl_host_refuse("the firmware maps memory at a fixed address outside the peripherals");
    }
    void *pages = pawl_library_allocate(size, PAGE_SIZE);
    return pages ? memset(pages, 0, size) : MAP_FAILED;
}

PAWL_WRAP(int, munmap, void *address, size_t size)
{
    return is_on_heap(address) || pawl_sim_is_register((uintptr_t)address)
               ? 0
               : __real_munmap(address, size);
}

/* NOLINTEND(bugprone-reserved-identifier) */
