/* Digests in which time is only relative.

   The clock starts from a mark that no other data is likely to bear. So each time that the core
   keeps, in a timer, a frame or a register, can be found and restated as a distance from now. Any
   time that the firmware takes from the clock, or makes up, may be compared with a constant; the
   search is told of those, and then trusts no such digest. */
#include "machine.h"
#include "machine/state.h"
#include "thumb.h"

#include <glib.h>

#define MARK UINT64_C(0x5A3C000090000000)

enum { LOW_WINDOW = 1 << 28 };

static struct {
    GHashTable *cells;    /* Words of RAM that may be low halves; true for those that have been. */
    GHashTable *instants; /* The low halves of all times that have been seen. */
} self;

void timeless_mark_clock(void)
{
    self.cells = self.cells ?: g_hash_table_new(NULL, NULL);
    self.instants = self.instants ?: g_hash_table_new(NULL, NULL);
    board.shift_clock(MARK - board_now_us());
}

static bool is_high_half(uint32_t word)
{
    return word >> 16 == MARK >> 48;
}

bool timeless_is_marked(void)
{
    return is_high_half((uint32_t)(board_now_us() >> 32));
}

void timeless_note_deadline(uint64_t deadline_us)
{
    if (timeless_is_marked() && deadline_us != PAWL_NEVER_US &&
        !is_high_half((uint32_t)(deadline_us >> 32))) {
        machine_given.job->progress.reads_clock = true;
    }
}

static void note_store(size_t index)
{
    const uint32_t word = state_ram.words[index];
    if (index && is_high_half(word)) {
        g_hash_table_insert(self.cells, GSIZE_TO_POINTER(index - 1), GINT_TO_POINTER(true));
    } else if (word - (uint32_t)MARK < LOW_WINDOW &&
               !g_hash_table_contains(self.cells, GSIZE_TO_POINTER(index))) {
        g_hash_table_insert(self.cells, GSIZE_TO_POINTER(index), NULL);
    }
}

/* Restates one time. A low half whose high half has been overwritten is dead. */
static void restate(uint32_t halves[2], bool was_whole, uint64_t by_us)
{
    if (is_high_half(halves[1])) {
        g_hash_table_add(self.instants, GUINT_TO_POINTER(halves[0]));
        const uint64_t time_us = ((uint64_t)halves[1] << 32 | halves[0]) + by_us;
        halves[0] = (uint32_t)time_us;
        halves[1] = (uint32_t)(time_us >> 32);
    } else if (g_hash_table_contains(self.instants, GUINT_TO_POINTER(halves[0]))) {
        halves[0] = was_whole ? 0 : halves[0] + (uint32_t)by_us;
    }
}

static void restate_cell(void *cell, void *was_whole, void *by_us)
{
    const size_t index = GPOINTER_TO_SIZE(cell);
    uint32_t halves[] = {state_ram.words[index], state_ram.words[index + 1]};
    restate(halves, was_whole, *(const uint64_t *)by_us);
    state_store(index, halves[0]);
    state_store(index + 1, halves[1]);
}

static void restate_registers(uint64_t by_us)
{
    cpu_seize();
    for (unsigned number = 0; number < THUMB_SP; number++) {
        uint32_t halves[] = {cpu_get(number), number + 1 < THUMB_SP ? cpu_get(number + 1) : 0};
        restate(halves, false, by_us);
        cpu_set(number, halves[0]);
        if (is_high_half(halves[1])) {
            cpu_set(++number, halves[1]);
        }
    }
}

uint64_t subject_digest_timeless(void)
{
    uint64_t by_us = MARK - board_now_us();
    g_hash_table_add(self.instants, GUINT_TO_POINTER((uint32_t)board_now_us()));
    state_list_stores(note_store);
    state_save();
    g_hash_table_foreach(self.cells, restate_cell, &by_us);
    restate_registers(by_us);
    board.shift_clock(by_us);
    const uint64_t digest = state_digest();
    state_pop();
    return digest;
}
