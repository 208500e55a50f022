#include "access.h"

#include "allocator.h"
#include "commute.h"
#include "conflicts.h"
#include "engine.h"
#include "floors.h"
#include "heap.h"
#include "machine/board.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "modelled.h"
#include "mpu.h"
#include "thumb.h"
#include "words.h"

#include <glib.h>

/* In bytes of the stack. */
enum { INTERRUPT_DEPTH = 256 };

typedef struct {
    uint32_t start, offset;
} ram_region;

access_progress access_instruction;
void (*access_observer)(const access_record *made);

static struct {
    access_watch watch;
    GArray *ram_functions; /* Null for none. */
} self;

access_watch access_set_watch(access_watch watch)
{
    const access_watch before = self.watch;
    self.watch = watch;
    return before;
}

/* ---- RAM ---- */

static inline uint32_t load(uint32_t offset, unsigned size)
{
    return memory_part_of(state_ram.words[offset / 4], offset, size);
}

static inline void store(uint32_t offset, unsigned size, uint32_t value)
{
    state_store(offset / 4, memory_with_part(state_ram.words[offset / 4], offset, size, value));
}

/* For an access before which no stop can be made, such as the second part of an unaligned one. */
static void mark_contested(void)
{
    if (memory_mark(cpu.pc, MEMORY_CONTESTED)) {
        conflicts_count_surprise();
    }
}

bool access_judge(const access_record *wanted)
{
    if (self.watch < ACCESS_JUDGED) {
        return self.watch & 1;
    }
    return conflicts_judge(wanted) || self.watch & 1;
}

/* Returns false if the instruction is void. */
static inline bool pass_single(const access_record *wanted, unsigned earlier_parts)
{
    const bool is_contested = access_judge(wanted);
    if (!is_contested) {
        return true;
    }
    if (!earlier_parts) {
        return cpu_pass_point(CPU_POINT, true, false);
    }
    if (self.watch == ACCESS_JUDGED) {
        mark_contested();
    }
    return true;
}

static bool pass_word(const access_record *wanted, unsigned word)
{
    if (word == words.first || !words_can_continue_at(word)) {
        words.stop = word == words.first ? word : 0;
        const bool goes_on = pass_single(wanted, word - words.first);
        words.stop = 0;
        return goes_on;
    }
    cpu_history.step++;
    words.stop = word;
    const bool goes_on = words_pass_later(CPU_POINT, access_judge(wanted));
    words.stop = 0;
    return goes_on;
}

void access_tell(const access_record *made)
{
    if (G_UNLIKELY(access_observer) && self.watch) {
        access_observer(made);
    }
}

/* The machine's own looks into the firmware are not its faults. */
G_GNUC_NO_INLINE static void check_heap(const access_record *wanted)
{
    const char *objection = heap_objection(wanted);
    if (objection && (self.watch || cpu.vector != VECTOR_HARDWARE) && !allocator_runs()) {
        cpu_heed(objection, false);
    }
}

/* Any exception overwrites what is left below the stack pointer, as hardware might. */
G_GNUC_NO_INLINE static void check_dead_stack(const access_record *wanted)
{
    const uint32_t pointer = cpu_get(THUMB_SP);
    cpu_history.released_top = pointer;
    if (pointer - 1 - wanted->address < INTERRUPT_DEPTH && floors_allow(pointer, wanted->address) &&
        thumb_decode_address(memory_code(cpu.pc)).base != THUMB_SP) {
        machine_note_dma(wanted->address, wanted->size, true);
        commute_note_disturbance();
    }
}

static inline __attribute__((always_inline)) uint32_t make(access_record *wanted)
{
    if (G_UNLIKELY(heap_has(wanted->address))) {
        check_heap(wanted);
    }
    conflicts_note_made();
    if (wanted->is_write) {
        if (G_UNLIKELY(cpu_history.released_top - 1 - wanted->address < INTERRUPT_DEPTH)) {
            check_dead_stack(wanted);
        }
        store(wanted->offset, wanted->size, wanted->value);
    } else {
        wanted->value = load(wanted->offset, wanted->size);
    }
    access_tell(wanted);
    return wanted->value;
}

/* Loads still give what is there, so that code which is discarded does not go astray. */
static uint32_t void_access(const access_record *wanted)
{
    return load(wanted->offset, wanted->size);
}

G_GNUC_NO_INLINE static uint32_t move_word(access_record wanted)
{
    const unsigned word = access_instruction.count++;
    if (word < words.first) {
        return words.loaded[word];
    }
    if (!pass_word(&wanted, word)) {
        return void_access(&wanted);
    }
    make(&wanted);
    if (word < WORDS_CONTINUABLE) {
        words.loaded[word] = wanted.value;
    }
    return wanted.value;
}

/* ---- Unicorn's callbacks for RAM ---- */

static inline __attribute__((always_inline)) uint32_t access_ram(access_record wanted)
{
    if (G_UNLIKELY(models_count) && modelled_has(&wanted)) {
        return modelled_access(wanted);
    }
    switch (access_instruction.kind) {
    case ACCESS_SINGLE:
        if (self.watch && !pass_single(&wanted, access_instruction.count++)) {
            return void_access(&wanted);
        }
        return make(&wanted);
    case ACCESS_OWN_STACK:
        if (self.watch >= ACCESS_JUDGED && conflicts_may_be_overwritten(wanted.offset) &&
            !wanted.is_write) {
            mark_contested();
        }
        if (wanted.is_write) {
            state_store(wanted.offset / 4, wanted.value);
        }
        return state_ram.words[wanted.offset / 4];
    case ACCESS_WORDS:
        return move_word(wanted);
    default:
        return void_access(&wanted);
    }
}

bool access_is_permitted(uint32_t address, bool is_write)
{
    return access_instruction.kind == ACCESS_VOID ||
           cpu_heed(mpu_objection(address, is_write ? MPU_WRITE : MPU_READ), false);
}

uint32_t access_plain(access_record wanted)
{
    return access_ram(wanted);
}

/* Unicorn fetches instructions as it loads data, and a fetch must never pause it. */
G_GNUC_NO_INLINE static bool is_in_function(uint32_t address)
{
    for (unsigned i = 0; i < self.ram_functions->len; i++) {
        const memory_range function = g_array_index(self.ram_functions, memory_range, i);
        if (address - function.start < function.size) {
            return true;
        }
    }
    return false;
}

static uint64_t read_ram(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size,
                         void *data)
{
    const ram_region *region = data;
    if (G_UNLIKELY(self.ram_functions) && is_in_function(region->start + (uint32_t)offset)) {
        return load(region->offset + (uint32_t)offset, size);
    }
    if (G_UNLIKELY(cpu.is_protected) &&
        !access_is_permitted(region->start + (uint32_t)offset, false)) {
        return 0;
    }
    return access_ram((access_record){region->start + (uint32_t)offset,
                                      region->offset + (uint32_t)offset, 0, (uint8_t)size, false});
}

static void write_ram(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size,
                      uint64_t value, void *data)
{
    const ram_region *region = data;
    if (G_UNLIKELY(cpu.is_protected) &&
        !access_is_permitted(region->start + (uint32_t)offset, true)) {
        return;
    }
    access_ram((access_record){region->start + (uint32_t)offset, region->offset + (uint32_t)offset,
                               (uint32_t)value, (uint8_t)size, true});
}

/* ---- Mapping ---- */

void access_map_code(memory_range range, uint8_t *bytes)
{
    engine_require_mapped(
        uc_mem_map_ptr(engine, range.start, range.size, UC_PROT_READ | UC_PROT_EXEC, bytes), range);
}

void access_map_ram(memory_range range, uint32_t offset)
{
    ram_region *region = g_memdup2(&(ram_region){range.start, offset}, sizeof *region);
    engine_require_mapped(
        uc_mmio_map(engine, range.start, range.size, read_ram, region, write_ram, region), range);
}

void access_add_ram_function(memory_range ram, memory_range function)
{
    engine_require_mapped(uc_mem_protect(engine, ram.start, ram.size, UC_PROT_ALL), ram);
    self.ram_functions = self.ram_functions ?: g_array_new(false, false, sizeof function);
    if (!is_in_function(function.start) || !is_in_function(function.start + function.size - 1)) {
        g_array_append_val(self.ram_functions, function);
    }
}
