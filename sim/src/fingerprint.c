/* Digests of all the state that firmware can have: its stack, and the process's data and heap. The
   C library's data counts too, or a loop over rand() would look like a wait. */
#include "sim.h"

#include "host_objects.h"

#include <pawl/harness/player_link.h>
#include <pawl/harness/trace.h>

#include <malloc.h>
#include <string.h>
#include <unistd.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* From coverage.ld. The counts change at each turn of a loop that only waits. */
__attribute__((weak)) extern char pawl_sim_counters_start[], pawl_sim_counters_end[];

static uintptr_t heap_start;
static pawl_sim_locals locals;

void pawl_sim_fingerprint_start(void)
{
    /* Keeps the heap in one piece, and its start where it is now: nothing is allocated yet. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TOP_PAD, 4096); /* The usual 128 KiB of spare room would be most of each digest. */
    heap_start = (uintptr_t)sbrk(0);
    locals = pawl_sim_find_locals();
}

typedef uintptr_t any_word __attribute__((may_alias));
typedef uint32_t any_piece __attribute__((may_alias));
typedef uint64_t any_pair __attribute__((may_alias, vector_size(16), aligned(sizeof(any_piece))));

/* Of the low halves alone. gcc does not see that this is one instruction. */
static any_pair multiply(any_pair one, any_pair other)
{
#ifdef __SSE2__
    return (any_pair)_mm_mul_epu32((__m128i)one, (__m128i)other);
#else
    return (one & UINT32_MAX) * (other & UINT32_MAX);
#endif
}

static const uint64_t spread = 0x9E3779B9U;

/* Each address has an odd factor of its own, so a piece of zero, and no other, gives zero. */
static any_pair factors_at(uintptr_t one, uintptr_t other)
{
    return (any_pair){(uint32_t)((one + 1) * spread), (uint32_t)((other + 1) * spread)};
}

static any_pair mix(any_pair factors, any_pair pieces)
{
    const any_pair product = multiply(factors, pieces);
    return product ^ product >> 32;
}

/* A sum, so that ranges combine and no piece waits for the one before. */
__attribute__((no_sanitize("address"))) static uint64_t digest(uintptr_t start, uintptr_t end)
{
    enum { PIECE = sizeof(any_piece), BLOCK_PAIRS = 8, BLOCK = BLOCK_PAIRS * sizeof(any_pair) };
    uintptr_t address = start / PIECE * PIECE;
    any_pair factors = factors_at(address, address + sizeof(uint64_t));
    any_pair sum = {0};
    for (; address + BLOCK <= end; address += BLOCK, factors += BLOCK * spread) {
        /* Most of the C library's data, and of most buffers, is zero. */
        const any_pair *it = (const any_pair *)address;
        const any_pair bits = it[0] | it[1] | it[2] | it[3] | it[4] | it[5] | it[6] | it[7];
        if (bits[0] | bits[1]) {
#pragma GCC unroll 8
            for (size_t i = 0; i < BLOCK_PAIRS; i++) {
                sum += mix(factors + i * sizeof(any_pair) * spread, it[i]) +
                       mix(factors + (i * sizeof(any_pair) + PIECE) * spread, it[i] >> 32);
            }
        }
    }
    for (; address < end; address += PIECE, factors += PIECE * spread) {
        sum += mix(factors, (any_pair){*(const any_piece *)address});
    }
    return sum[0] + sum[1];
}

/* A red zone would be a part that is not wiped. */
__attribute__((noinline, no_sanitize("address"))) void pawl_sim_wipe_dead_stack(void)
{
    char below[1024];
    explicit_bzero(below, sizeof below);
}

PAWL_NOINLINE static void append_apart(pawl_event_kind kind, uint64_t subject, uint32_t value)
{
    pawl_trace_append(kind, subject, value);
}

void pawl_sim_trace_record(unsigned kind, uint64_t subject, uint32_t value)
{
    append_apart(kind, subject, value);
    pawl_sim_wipe_dead_stack();
}

/* The address of the latest event lingers in the gaps of frames, and tells only of the past. */
__attribute__((no_sanitize("address"))) static uint64_t digest_stack(uintptr_t start, uintptr_t end)
{
    any_pair sum = {0};
    for (uintptr_t address = start; address < end; address += sizeof(any_word)) {
        const uintptr_t word = *(const any_word *)address;
        if (word && word - (uintptr_t)&pawl_trace >= sizeof pawl_trace) {
            sum += mix(factors_at(address, address + sizeof(any_piece)),
                       (any_pair){word, (uint64_t)word >> 32});
        }
    }
    return sum[0] + sum[1];
}

uint64_t pawl_sim_stack_print(const void *stack)
{
    return digest_stack((uintptr_t)stack, pawl_sim_stack_top);
}

/* Digests a range around the simulator's own bookkeeping, which the watchdog may change at any
   moment, and around the trace, which tells of the past and cannot bear on the future. */
static uint64_t digest_state(uintptr_t start, uintptr_t end)
{
    const struct {
        uintptr_t start, end;
    } holes[] = {{(uintptr_t)&pawl_spin, (uintptr_t)(&pawl_spin + 1)},
                 {(uintptr_t)&pawl_trace, (uintptr_t)(&pawl_trace + 1)}};
    const size_t lower = holes[0].start > holes[1].start;

    uint64_t sum = 0;
    for (size_t i = 0; i < 2; i++) {
        if (start <= holes[i ^ lower].start && holes[i ^ lower].end <= end) {
            sum += digest(start, holes[i ^ lower].start);
            start = holes[i ^ lower].end;
        }
    }
    return sum + digest(start, end);
}

static int add_object(struct dl_phdr_info *object, size_t size PAWL_UNUSED, void *sum)
{
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W) {
            const uintptr_t start = object->dlpi_addr + segment->p_vaddr;
            *(uint64_t *)sum += digest_state(start, start + segment->p_memsz);
        }
    }
    return 0;
}

uint64_t pawl_sim_memory_print(void)
{
    uint64_t sum = digest(heap_start, (uintptr_t)sbrk(0));
    sum += digest((uintptr_t)locals.live, (uintptr_t)locals.live + locals.size);
    if (pawl_sim_sanitizer_heap_print) {
        sum += pawl_sim_sanitizer_heap_print(digest);
    }
    if (pawl_sim_threads.print_other_stacks) {
        sum += pawl_sim_threads.print_other_stacks(digest_stack);
    }
    for (size_t i = 0; i < pawl_sim_registers.count; i++) {
        const uintptr_t page = pawl_sim_registers.pages[i];
        sum += digest(page, page + (uintptr_t)getpagesize());
    }
    dl_iterate_phdr(add_object, &sum);
    sum -= digest((uintptr_t)pawl_sim_counters_start, (uintptr_t)pawl_sim_counters_end);
    /* What a client is told, and where it pauses, must not change the run. */
    return sum - digest((uintptr_t)&pawl_outbox, (uintptr_t)(&pawl_outbox + 1)) -
           digest((uintptr_t)&pawl_sim_watch, (uintptr_t)(&pawl_sim_watch + 1));
}
