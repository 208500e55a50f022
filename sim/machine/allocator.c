#include "allocator.h"

#include "conflicts.h"
#include "freertos.h"
#include "heap.h"
#include "kernel.h"
#include "link.h"
#include "machine.h"
#include "machine/image.h"
#include "machine/state.h"
#include "origins.h"
#include "symbols.h"
#include "thumb.h"

enum { CALLS_MAX = 80, CALL_DEPTH_MAX = 1024 };

/* Arguments are given by their places, from 1; 0 for none. */
typedef struct {
    const char *name;
    uint8_t taken;    /* The block that it takes back. */
    uint8_t size;     /* Of the block that it returns, */
    uint8_t count;    /* times this. */
    uint8_t measured; /* The block whose usable size it returns. */
} function;

/* One with no arguments here only walks the heap. */
static const function of_c_library[] = {
    {"malloc", .size = 1},
    {"_malloc_r", .size = 2},
    {"calloc", .size = 2, .count = 1},
    {"_calloc_r", .size = 3, .count = 2},
    {"realloc", .taken = 1, .size = 2},
    {"_realloc_r", .taken = 2, .size = 3},
    {"memalign", .size = 2},
    {"_memalign_r", .size = 3},
    {"free", .taken = 1},
    {"_free_r", .taken = 2},
    {"malloc_usable_size", .measured = 1},
    {"_malloc_usable_size_r", .measured = 2},
    {.name = "mallinfo"},
    {.name = "_mallinfo_r"},
    {.name = "_malloc_stats_r"},
    {.name = "_malloc_trim_r"},
    {0},
};

static const function of_freertos[] = {
    {"pvPortMalloc", .size = 1},
    {"vPortFree", .taken = 1},
    {.name = "vPortGetHeapStats"},
    {.name = "vPortDefineHeapRegions"},
    {0},
};

/* Another allocator may have the same names and keep other rules, so a variable must vouch. */
static const struct {
    const char *variable;
    const function *functions;
} allocators[] = {
    {"__malloc_free_list", of_c_library},
    {"__malloc_av_", of_c_library},
    {"xFreeBytesRemaining", of_freertos},
    {"xNextFreeByte", of_freertos},
};

/* The outermost of one thread or handler. */
typedef struct {
    uint32_t thread, vector;
    uint32_t pointer, return_address;
    const function *called;
    memory_range block; /* Of those that it has been given. */
    uint64_t size;
} call;

static struct {
    uint64_t count;
    call each[CALLS_MAX];
} calls;

static state_owner owner;
static GHashTable *entries; /* From addresses to functions. */

/* ---- Finding the functions ---- */

static const function *function_named(const function *functions, const char *name)
{
    for (; functions->name; functions++) {
        if (symbols_match(name, functions->name)) {
            return functions;
        }
    }
    return NULL;
}

static const function *sought;
static bool is_inlined;

/* A copy within another of them is followed with that. */
static void note_inlined(const char *name, memory_range copy)
{
    bool is_unseen = function_named(sought, name);
    for (const function *each = sought; is_unseen && each->name; each++) {
        const memory_range code = image_function(each->name);
        is_unseen = copy.start - code.start >= code.size;
    }
    is_inlined |= is_unseen;
}

/* Where the optimiser has copied or inlined one, some calls would go unseen. Only debug
   information tells a `free` that is inlined from one that is never called. */
static bool can_follow(const function *functions)
{
    bool can_free = false;
    FOR_EACH_SYMBOL(each)
    {
        const function *found = each->is_function ? function_named(functions, each->name) : NULL;
        if (found && !g_str_equal(each->name, found->name)) {
            return false;
        }
        can_free |= found && found->taken && !found->size;
    }
    sought = functions;
    is_inlined = false;
    if (machine_is_foreign()) {
        origins_visit_inlined(note_inlined);
    }
    return (can_free || image_debug_info()) && !is_inlined;
}

static void follow(const function *functions)
{
    if (!entries) {
        entries = g_hash_table_new(NULL, NULL);
        state_add_large(&owner, &calls, sizeof calls);
        heap_start();
    }
    for (const function *each = functions; each->name; each++) {
        const memory_range code = image_function(each->name);
        if (code.size && memory_code(code.start)) {
            memory_mark(code.start, MEMORY_ALLOCATOR);
            g_hash_table_insert(entries, GUINT_TO_POINTER(code.start), (void *)each);
        }
    }
}

void allocator_start(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(allocators); i++) {
        if (!symbols_variable(allocators[i].variable).start) {
            continue;
        }
        if (can_follow(allocators[i].functions)) {
            follow(allocators[i].functions);
        } else if (machine_given.is_searched) {
            machine_given.job->progress.has_unwatched_heap = true;
        }
    }
}

void allocator_reset(void)
{
    owner.is_touched = true;
    calls = (typeof(calls)){0};
    heap_reset();
}

/* ---- Calls ---- */

/* kernel.h may learn of FreeRTOS's first task only in the midst of a call. */
static uint32_t running_thread(void)
{
    return cpu.vector ? 0 : freertos_current() ?: machine_history.thread;
}

static call *running_call(void)
{
    for (call *each = calls.each; each < calls.each + calls.count; each++) {
        if (each->vector == cpu.vector && each->thread == running_thread()) {
            return each;
        }
    }
    return NULL;
}

/* A thread that is deleted leaves its call behind. */
static bool runs(const call *begun)
{
    return begun && begun->pointer - cpu_get(THUMB_SP) < CALL_DEPTH_MAX;
}

bool allocator_runs(void)
{
    return runs(running_call());
}

/* A rival that uses the block must get to do so before it is given out again. */
static void stop_before_calls(void)
{
    GHashTableIter each;
    void *address;
    for (g_hash_table_iter_init(&each, entries); g_hash_table_iter_next(&each, &address, NULL);) {
        if (memory_mark(GPOINTER_TO_UINT(address), MEMORY_CONTESTED)) {
            conflicts_count_surprise();
        }
    }
}

/* To the search, freeing a block is like writing all of it. No rival has a use for the stack of a
   thread that has ended. */
static void note_conflicts(memory_range block)
{
    if (!conflict_records || link_is_trial() || kernel_has_stack_at(block.start)) {
        return;
    }
    const uint32_t offset = (uint32_t)memory_ram_offset(block.start, block.size);
    bool is_contested = false;
    for (uint32_t done = 0; done < block.size; done += 4) {
        is_contested |=
            conflicts_judge(&(access_record){block.start + done, offset + done, 0, 4, true});
        conflicts_note_made();
    }
    if (is_contested) {
        stop_before_calls();
    }
}

static uint32_t argument(uint8_t place)
{
    return place ? cpu_get(place - 1U) : 0;
}

static void begin_call(call *begun, const function *called)
{
    *begun = (call){
        .thread = running_thread(),
        .vector = cpu.vector,
        .pointer = cpu_get(THUMB_SP),
        .return_address = cpu_get(THUMB_LR) & ~1U,
        .called = called,
        .block = argument(called->taken) ? heap_take(argument(called->taken))
                                         : (memory_range){argument(called->measured), 0},
        .size = (uint64_t)argument(called->size) * (called->count ? argument(called->count) : 1),
    };
    note_conflicts(begun->block);
    if (memory_code(begun->return_address)) {
        memory_mark(begun->return_address, MEMORY_ALLOCATOR);
    }
}

static void end_call(call *ended)
{
    const call was = *ended;
    const uint32_t result = cpu_get(0);
    *ended = calls.each[--calls.count];
    calls.each[calls.count] = (call){0};
    if (was.called->measured && was.block.start) {
        heap_give((memory_range){was.block.start, result});
    } else if (was.called->size && result) {
        heap_give((memory_range){result, (uint32_t)was.size});
    } else if (was.size && was.block.start) {
        heap_give(was.block); /* A realloc that fails keeps it. */
    }
}

void allocator_look(void)
{
    if (!(memory_note(cpu.pc)->marks & MEMORY_ALLOCATOR)) {
        return;
    }
    owner.is_touched = true;
    call *begun = running_call();
    const function *called = g_hash_table_lookup(entries, GUINT_TO_POINTER(cpu.pc));
    if (begun && begun->return_address == cpu.pc && begun->pointer == cpu_get(THUMB_SP)) {
        end_call(begun);
    } else if (called && !runs(begun)) {
        if (!begun && calls.count == CALLS_MAX) {
            pawl_player_refuse("more than 80 threads and handlers are in the allocator at once");
        }
        begin_call(begun ?: &calls.each[calls.count++], called);
    }
}

void allocator_note_return(void)
{
    call *begun = calls.count ? running_call() : NULL;
    if (begun) {
        owner.is_touched = true;
        end_call(begun);
    }
}
