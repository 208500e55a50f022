#include "conflicts.h"

#include "kernel.h"
#include "machine/board.h"
#include "machine/cpu.h"
#include "machine/exceptions.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "support/process.h"
#include "thumb.h"

#include <glib.h>

/* Handlers are told apart by the top four bits of their priority. Threads from the last context on
   share it, and so each of them is its own rival. */
enum { HARDWARE, FIRST_HANDLER, FIRST_THREAD = CONFLICTS_FIRST_THREAD, LAST_THREAD = 31 };
enum { PRIORITY_SHIFT = 4, EXCHANGED_MAX = 4 };

#define ALL UINT32_MAX
#define BIT(context) (1U << (context))

const conflict_sets conflict_lanes[4][5] = {
    {[1] = {ALL}, [2] = {ALL, ALL}, [4] = {ALL, ALL, ALL, ALL}},
    {[1] = {0, ALL}},
    {[1] = {0, 0, ALL}, [2] = {0, 0, ALL, ALL}},
    {[1] = {0, 0, 0, ALL}},
};

conflict_record *conflict_records;
conflict_standing conflicts_standing;

static struct {
    bool lock;
    bool has_commuted;
    bool has_moving_main_stack;
    uint64_t surprises;
    uint32_t thread_names[LAST_THREAD - FIRST_THREAD];
} * shared;

static struct {
    memory_range exchanged[EXCHANGED_MAX];
    uint32_t stack_floor; /* No handler's stack has been seen below this. */
    uint32_t start_up;    /* The context that is no thread's rival, as a set. */
} self = {.stack_floor = UINT32_MAX};

void conflicts_start(bool has_workers)
{
    const size_t size = memory_ram_size() / 4 * sizeof(conflict_record);
    conflict_records = has_workers ? process_reserve_shared(size) : process_reserve(size);
    shared = process_reserve_shared(sizeof *shared);
    conflicts_standing.thread = FIRST_THREAD;
    state_add_history(&conflicts_standing, sizeof conflicts_standing);
    conflicts_follow_context();
}

/* ---- Contexts ---- */

static conflict_sets each_byte(uint32_t contexts)
{
    return (conflict_sets){contexts, contexts, contexts, contexts};
}

static uint32_t rivals_of(unsigned context)
{
    return context < FIRST_THREAD ? BIT(context) - 1
                                  : ~(context < LAST_THREAD ? BIT(context) : 0) & ~self.start_up;
}

static unsigned actor_at(int priority)
{
    return priority == NVIC_THREAD_PRIORITY ? conflicts_standing.thread
           : priority < 0                   ? HARDWARE
                          : FIRST_HANDLER + ((unsigned)priority >> PRIORITY_SHIFT);
}

/* Where finer bits are set, handlers of the same context can preempt it. */
static unsigned exposure_at(int priority)
{
    return actor_at(priority) + (priority > 0 && priority % (1 << PRIORITY_SHIFT));
}

void conflicts_follow_context(void)
{
    if (conflict_records) {
        const int running = nvic_running_priority();
        const unsigned exposure =
            exposure_at(running < 0 ? running : MAX(nvic_masked_priority(), 0));
        conflicts_standing.actor = each_byte(BIT(actor_at(running)));
        conflicts_standing.exposure = each_byte(BIT(exposure));
        conflicts_standing.rivals = each_byte(rivals_of(exposure));
        conflicts_standing.frame_top = exceptions_frame_top();
    }
}

void conflicts_set_thread(uint32_t name)
{
    if (!conflict_records) {
        return;
    }
    unsigned index = 0;
    for (; index < G_N_ELEMENTS(shared->thread_names); index++) {
        uint32_t known = 0;
        if (shared->thread_names[index] == name ||
            __atomic_compare_exchange_n(&shared->thread_names[index], &known, name, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
            known == name) {
            break;
        }
    }
    conflicts_standing.thread = FIRST_THREAD + index;
    conflicts_follow_context();
}

void conflicts_set_start_up_apart(void)
{
    if (conflict_records) {
        shared->thread_names[0] = UINT32_MAX;
        self.start_up = BIT(FIRST_THREAD);
    }
}

void conflicts_note_moving_main_stack(void)
{
    if (conflict_records && !shared->has_moving_main_stack) {
        shared->has_moving_main_stack = true;
        conflicts_count_surprise();
    }
}

void conflicts_add_exchanged(uint32_t address, uint32_t size)
{
    memory_range *range = self.exchanged;
    while (range->size && range->start != address) {
        range++;
    }
    g_assert(range < self.exchanged + EXCHANGED_MAX - 1);
    *range = (memory_range){address, size};
}

/* The switch itself runs at the least urgent priority. */
static uint32_t harmless_rivals(uint32_t address)
{
    for (const memory_range *range = self.exchanged; range->size; range++) {
        if (address - range->start < range->size) {
            return ~(BIT(actor_at(UINT8_MAX)) - 1);
        }
    }
    return 0;
}

bool conflicts_is_own(uint32_t address)
{
    if (address >= EXCEPTIONS_HARDWARE_STACK) {
        return true;
    }
    if (address >= conflicts_standing.frame_top || shared->has_moving_main_stack) {
        return false;
    }
    if (address < self.stack_floor) {
        self.stack_floor = MIN(self.stack_floor, cpu_get(THUMB_SP));
    }
    return address >= self.stack_floor;
}

/* ---- Commuting ---- */

uint32_t conflicts_context_at(int priority)
{
    return BIT(actor_at(priority));
}

uint32_t conflicts_running_context(void)
{
    return conflicts_standing.actor[0];
}

bool conflicts_commute_with(uint32_t contexts)
{
    const uint32_t rivals = contexts & rivals_of(conflicts_standing.thread);
    const bool commutes = !conflict_sets_any(conflicts_standing.met & each_byte(rivals));
    if (commutes && !shared->has_commuted) {
        shared->has_commuted = true;
    }
    return commutes;
}

void conflicts_forget_meetings(void)
{
    conflicts_standing.met = each_byte(0);
}

void conflicts_doubt_commuting(void)
{
    if (shared->has_commuted) {
        conflicts_count_surprise();
    }
}

/* ---- Learning ---- */

uint64_t conflicts_surprises(void)
{
    return shared->surprises;
}

void conflicts_count_surprise(void)
{
    __atomic_add_fetch(&shared->surprises, 1, __ATOMIC_RELAXED);
}

static conflict_sets opponents(const conflict_record *record, bool writes)
{
    return record->touched[true] | record->touched[!writes];
}

static bool surprises_any(uint32_t exposed, uint32_t known_opponents, uint32_t newcomer)
{
    for (; exposed; exposed &= exposed - 1) {
        const uint32_t rivals = rivals_of((unsigned)__builtin_ctz(exposed));
        if (rivals & newcomer && !(rivals & known_opponents)) {
            return true;
        }
    }
    return false;
}

static void learn(conflict_record *record, bool writes, conflict_sets actor, conflict_sets exposure)
{
    if (!conflict_sets_any((~record->touched[writes] & actor) |
                           (~record->exposed[writes] & exposure))) {
        return;
    }
    process_lock(&shared->lock);
    for (int victim_writes = !writes; victim_writes <= 1; victim_writes++) {
        const conflict_sets known = opponents(record, victim_writes);
        for (int byte = 0; byte < 4; byte++) {
            shared->surprises +=
                surprises_any(record->exposed[victim_writes][byte], known[byte], actor[byte]);
        }
    }
    const conflict_sets newcomer = ~record->touched[writes] & actor;
    const conflict_sets victims =
        opponents(record, writes) & ~actor & each_byte(~0U << FIRST_THREAD);
    if (conflict_sets_any((conflict_sets)(newcomer != 0) & victims)) {
        conflicts_doubt_commuting();
    }
    record->touched[writes] |= actor;
    record->exposed[writes] |= exposure;
    process_unlock(&shared->lock);
}

static conflict_sets lanes_of(const access_record *access)
{
    return conflict_lanes[access->offset % 4][access->size];
}

bool conflicts_is_contested(const access_record *made)
{
    const conflict_sets rivals = opponents(&conflict_records[made->offset / 4], made->is_write) &
                                 conflicts_standing.rivals & lanes_of(made);
    return conflict_sets_any(rivals) && (made->is_write || !kernel_polls_idly(made->address)) &&
           conflict_sets_any(rivals & each_byte(~harmless_rivals(made->address)));
}

bool conflicts_judge_with_care(const access_record *wanted)
{
    conflict_record *record = &conflict_records[wanted->offset / 4];
    const conflict_sets lanes = lanes_of(wanted);
    const bool is_new =
        conflict_sets_any(~record->touched[wanted->is_write] & conflicts_standing.actor & lanes);
    const bool acts = is_new && !conflicts_is_own(wanted->address);
    learn(record, wanted->is_write, acts ? conflicts_standing.actor & lanes : each_byte(0),
          conflicts_standing.exposure & lanes);
    return conflicts_is_contested(wanted);
}

void machine_note_dma(uint32_t address, uint32_t size, bool is_write)
{
    const ptrdiff_t start = conflict_records ? memory_ram_offset(address, size) : -1;
    for (size_t offset = (size_t)start; start >= 0 && offset < (size_t)start + size; offset++) {
        learn(&conflict_records[offset / 4], is_write,
              each_byte(BIT(HARDWARE)) & conflict_lanes[offset % 4][1], each_byte(0));
    }
}

bool conflicts_is_threatened(const access_record *made)
{
    conflict_record *record = &conflict_records[made->offset / 4];
    const unsigned exposure = exposure_at(nvic_running_priority());
    learn(record, true, each_byte(0), each_byte(BIT(exposure)) & lanes_of(made));
    return conflict_sets_any(opponents(record, true) & each_byte(rivals_of(exposure)) &
                             lanes_of(made));
}

bool conflicts_is_shared(const access_record *made)
{
    const conflict_sets contexts =
        opponents(&conflict_records[made->offset / 4], true) & lanes_of(made);
    return conflict_sets_any((contexts & (contexts - 1)) |
                             (contexts & each_byte(BIT(LAST_THREAD))));
}
