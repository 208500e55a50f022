/* Turns a sanitizer's report into a verdict, with a backtrace, and shows fingerprints its heap.
   Only `pawl run --sanitize` links this file, by asking for pawl_sim_sanitizer_options. */
#include "sim.h"

#include <stdio.h>
#include <sys/mman.h>

/* The gap in ASan's shadow memory covers the Cortex-M's system registers. Its fake stacks would
   hide locals from the fingerprints. */
const char pawl_sim_sanitizer_options[] = "protect_shadow_gap=0:detect_stack_use_after_return=0";

static _Noreturn void conclude(const char *sanitizer, const char *finding)
{
    static char message[256];
    snprintf(message, sizeof message, "%s: %s", sanitizer, finding);
    pawl_fail(PAWL_FAULT_CRASH, message, NULL, NULL);
}

enum { BLOCKS_MAX = 1 << 22 };

static struct block {
    uintptr_t start, end;
} * blocks;
static size_t block_count;

static void note_block(const volatile void *start, size_t size)
{
    if (block_count < BLOCKS_MAX) {
        blocks[block_count++] = (struct block){(uintptr_t)start, (uintptr_t)start + size};
    }
}

static void forget_block(const volatile void *start)
{
    for (size_t i = block_count; i-- > 0;) {
        if (blocks[i].start == (uintptr_t)start) {
            blocks[i] = blocks[--block_count];
            return;
        }
    }
}

uint64_t pawl_sim_sanitizer_heap_print(uint64_t (*digest)(uintptr_t start, uintptr_t end))
{
    uint64_t sum = 0;
    for (size_t i = 0; i < block_count; i++) {
        sum += digest(blocks[i].start, blocks[i].end);
    }
    return sum;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers name these. */
int __sanitizer_install_malloc_and_free_hooks(void (*allocated)(const volatile void *, size_t),
                                              void (*freed)(const volatile void *));
const char *__asan_get_report_description(void);
void __ubsan_get_current_report_data(const char **kind, const char **message, const char **file,
                                     unsigned *line, unsigned *column, char **address);

/* Before the firmware's own constructors. */
__attribute__((constructor(102))) static void watch_heap(void)
{
    blocks = mmap(NULL, BLOCKS_MAX * sizeof *blocks, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    __sanitizer_install_malloc_and_free_hooks(note_block, forget_block);
}

/* It is called before there is any shadow memory. */
__attribute__((no_sanitize("address", "undefined"))) const char *__asan_default_options(void)
{
    return pawl_sim_sanitizer_options;
}

/* By now ASan has printed its whole report, which says where the memory came from. */
void __sanitizer_report_error_summary(const char *summary PAWL_UNUSED)
{
    conclude("AddressSanitizer", __asan_get_report_description());
}

void __ubsan_on_report(void)
{
    const char *kind, *message, *file;
    unsigned line, column;
    char *address;
    __ubsan_get_current_report_data(&kind, &message, &file, &line, &column, &address);
    conclude("undefined behaviour", message);
}
/* NOLINTEND(bugprone-reserved-identifier) */
