#include "access.h"

#include "commute.h"
#include "conflicts.h"
#include "declared.h"
#include "engine.h"
#include "heap.h"
#include "machine.h"
#include "machine/board.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "machine/systick.h"
#include "polling.h"
#include "support/process.h"
#include "thumb.h"

#include <glib.h>

/* The four ICI bits of xPSR say where an instruction goes on. */
enum { WORDS_CONTINUABLE = 16 };

typedef struct {
    uint32_t start, offset;
} ram_region;

access_progress access_instruction;
access_record access_for_model;
void (*access_observer)(const access_record *made);

static struct {
    access_watch watch;
    bool splits_words;

    struct {
        const uint16_t *code;
        uint32_t base;
        unsigned first; /* The words before it were moved before an interruption. */
        unsigned stop;  /* The word before which it has paused, or 0. */
        uint32_t loaded[WORDS_CONTINUABLE];
    } words;

    access_record device;
    GArray *ram_functions; /* Null for none. */
} self;

void access_start(bool is_searched)
{
    self.splits_words = is_searched;
}

access_watch access_set_watch(access_watch watch)
{
    const access_watch before = self.watch;
    self.watch = watch;
    return before;
}

/* ---- Instructions that move several words ---- */

/* The base must keep its address until the end. So what is loaded for it waits in the last
   register, which is still free. */
static unsigned keeper_of(const thumb_transfer *transfer, unsigned word)
{
    const bool is_base = transfer->registers[word] == thumb_base(self.words.code);
    return transfer->registers[is_base ? transfer->count - 1 : word];
}

void access_begin_words(const uint16_t *code, uint32_t base)
{
    if (!self.splits_words && !models_count) {
        return;
    }
    access_instruction.kind = ACCESS_WORDS;
    self.words.code = code;
    self.words.base = base;
    self.words.first = cpu.words_done;
    if (cpu.words_done) {
        const thumb_transfer transfer = thumb_decode_transfer(code);
        for (unsigned word = 0; word < MIN(cpu.words_done, transfer.count); word++) {
            self.words.loaded[word] = cpu_get(keeper_of(&transfer, word));
        }
        cpu.words_done = 0;
    }
}

void access_settle_words(void)
{
    const unsigned done = self.words.stop;
    if (!done) {
        return;
    }
    self.words.stop = 0;
    engine_seize();
    cpu.words_done = (uint8_t)done;
    const thumb_transfer transfer = thumb_decode_transfer(self.words.code);
    for (unsigned word = 0; transfer.is_load && word < done; word++) {
        cpu_set(keeper_of(&transfer, word), self.words.loaded[word]);
        if (keeper_of(&transfer, word) != transfer.registers[word]) {
            cpu_set(transfer.registers[word], self.words.base);
        }
    }
}

static bool can_continue_at(unsigned word)
{
    const bool loads_pc = (self.words.code[0] & 0xFE50) == 0xE810 && self.words.code[1] >> THUMB_PC;
    return word < WORDS_CONTINUABLE && !loads_pc;
}

/* ---- RAM ---- */

static inline uint32_t load(uint32_t offset, unsigned size)
{
    return state_ram.words[offset / 4] >> offset % 4 * 8 & UINT32_MAX >> (32 - 8 * size);
}

static inline void store(uint32_t offset, unsigned size, uint32_t value)
{
    const uint32_t lanes = UINT32_MAX >> (32 - 8 * size) << offset % 4 * 8;
    state_store(offset / 4,
                (state_ram.words[offset / 4] & ~lanes) | (value << offset % 4 * 8 & lanes));
}

/* An unaligned access comes in parts, and is still one step. */
static void mark_contested(void)
{
    memory_code_note *note = memory_note(cpu.pc);
    if (!(note->marks & MEMORY_CONTESTED)) {
        note->marks |= MEMORY_CONTESTED;
        conflicts_count_surprise();
    }
}

static inline bool judge(const access_record *wanted)
{
    if (self.watch < ACCESS_JUDGED) {
        return self.watch & 1;
    }
    const bool may_be_freed = G_UNLIKELY(heap_has(wanted->address)) && heap_is_contested(wanted);
    return conflicts_judge(wanted) || may_be_freed || self.watch & 1;
}

/* Returns false if the instruction is void. */
static inline bool pass_single(const access_record *wanted, unsigned earlier_parts)
{
    const bool is_contested = judge(wanted);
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

/* What a model of an earlier word has pended waits for the instruction's end. A stop would let it
   in sooner, and so change the steps. */
static bool pass_later_word(cpu_trap kind, bool is_point)
{
    return nvic_is_due() || cpu_pass_point(kind, is_point, false);
}

static bool pass_word(const access_record *wanted, unsigned word)
{
    if (word == self.words.first || !can_continue_at(word)) {
        self.words.stop = word == self.words.first ? word : 0;
        const bool goes_on = pass_single(wanted, word - self.words.first);
        self.words.stop = 0;
        return goes_on;
    }
    cpu_history.step++;
    self.words.stop = word;
    const bool goes_on = pass_later_word(CPU_POINT, judge(wanted));
    self.words.stop = 0;
    return goes_on;
}

void access_tell(const access_record *made)
{
    if (G_UNLIKELY(access_observer) && self.watch) {
        access_observer(made);
    }
}

static inline __attribute__((always_inline)) uint32_t make(access_record *wanted)
{
    if (G_UNLIKELY(heap_has(wanted->address)) && self.watch) {
        commute_note_disturbance(); /* Another context may free it. */
        if (!heap_allows(wanted)) {
            engine_pause(CPU_USE_AFTER_FREE, false);
        }
    }
    conflicts_note_made();
    if (wanted->is_write) {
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
    if (word < self.words.first) {
        return self.words.loaded[word];
    }
    if (!pass_word(&wanted, word)) {
        return void_access(&wanted);
    }
    make(&wanted);
    if (word < WORDS_CONTINUABLE) {
        self.words.loaded[word] = wanted.value;
    }
    return wanted.value;
}

/* ---- Registers that a test models ---- */

/* Unicorn loads before it stores exclusively, which a chip does not. */
static access_record as_on_chip(access_record wanted)
{
    if (memory_note(cpu.pc)->kind == THUMB_STREX) {
        wanted.is_write = true;
        wanted.value = cpu_get(thumb_exclusive_source(memory_code(cpu.pc)));
    }
    wanted.value &= UINT32_MAX >> (32 - 8 * wanted.size);
    return wanted;
}

static bool is_modelled(const access_record *wanted)
{
    const bool is_done =
        access_instruction.kind == ACCESS_WORDS && access_instruction.count < self.words.first;
    return access_instruction.kind != ACCESS_VOID && !is_done &&
           models_find(wanted->address, wanted->size, as_on_chip(*wanted).is_write);
}

static uint32_t take_answer(access_record *wanted, unsigned word)
{
    const uint32_t answer = models_take_answer();
    if (!wanted->is_write) {
        wanted->value = answer & UINT32_MAX >> (32 - 8 * wanted->size);
    }
    self.words.loaded[word] = wanted->value;
    access_tell(wanted);
    return wanted->value;
}

/* A model may look at which lines are pending. */
static void ask_model(const access_record *wanted, unsigned word, bool is_first)
{
    machine_note_dma(wanted->address, wanted->size, true); /* So stories tell of the access. */
    judge(wanted);
    cpu_history.step += !is_first;
    self.words.stop = word;
    if (is_first ? cpu_pass_point(CPU_NVIC_POINT, true, false)
                 : pass_later_word(CPU_NVIC_POINT, true)) {
        access_for_model = *wanted;
        self.words.stop = word;
        engine_pause(CPU_MODEL_ACCESS, false);
    }
    self.words.stop = 0;
}

/* As on a chip, an access to a device must be aligned. */
G_GNUC_NO_INLINE static uint32_t access_model(access_record wanted)
{
    const bool has_words = access_instruction.kind == ACCESS_WORDS;
    const unsigned word = access_instruction.count++;
    wanted = as_on_chip(wanted);
    if (models_has_answer()) {
        return take_answer(&wanted, word);
    }
    if (wanted.address % wanted.size || (word && !has_words)) {
        cpu_raise_fault(PAWL_CFSR_UNALIGNED, wanted.address, false);
    } else if (word && !can_continue_at(word)) {
        cpu_raise_fault(PAWL_CFSR_ACCESS, wanted.address, false);
    } else {
        ask_model(&wanted, word, !has_words || word == self.words.first);
    }
    return 0;
}

/* ---- Unicorn's callbacks for RAM ---- */

static inline __attribute__((always_inline)) uint32_t access_ram(access_record wanted)
{
    if (G_UNLIKELY(models_count) && is_modelled(&wanted)) {
        return access_model(wanted);
    }
    switch (access_instruction.kind) {
    case ACCESS_SINGLE:
        if (self.watch && !pass_single(&wanted, access_instruction.count++)) {
            return void_access(&wanted);
        }
        return make(&wanted);
    case ACCESS_OWN_STACK:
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
    return access_ram((access_record){region->start + (uint32_t)offset,
                                      region->offset + (uint32_t)offset, 0, (uint8_t)size, false});
}

static void write_ram(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size,
                      uint64_t value, void *data)
{
    const ram_region *region = data;
    access_ram((access_record){region->start + (uint32_t)offset, region->offset + (uint32_t)offset,
                               (uint32_t)value, (uint8_t)size, true});
}

/* ---- Peripherals ---- */

static uint32_t access_device(access_record wanted)
{
    if (access_instruction.kind == ACCESS_VOID) {
        return 0;
    }
    if (systick_has(wanted.address) && !wanted.is_write && !access_instruction.count) {
        moves_expect_clock_read();
    }
    const cpu_trap point = nvic_has(wanted.address) ? CPU_NVIC_POINT : CPU_POINT;
    if (access_instruction.count++ || cpu_pass_point(point, true, false)) {
        self.device = wanted;
        if (engine_pause(ENGINE_DEVICE, false)) {
            return self.device.value;
        }
    }
    return 0;
}

void access_serve_device(void)
{
    access_record *wanted = &self.device;
    nvic_has(wanted->address) ? commute_note_side_effect() : commute_note_io();
    if (!wanted->is_write) {
        wanted->value = nvic_has(wanted->address) ? nvic_read(wanted->address, wanted->size)
                                                  : board_read(wanted->address, wanted->size);
    } else if (nvic_has(wanted->address)) {
        if (board.vet_system_store) {
            board.vet_system_store(wanted->address, wanted->value);
        }
        nvic_write(wanted->address, wanted->size, wanted->value);
        declared_follow_nvic();
    } else {
        commute_note_side_effect(); /* Any store may raise an interrupt. */
        board_write(wanted->address, wanted->size, wanted->value);
    }
}

static uint32_t access_sparse(access_record wanted)
{
    const bool has_model = models_find(wanted.address, wanted.size, wanted.is_write);
    if (nvic_needs_privilege(wanted.address) && !cpu_is_privileged()) {
        if (access_instruction.kind != ACCESS_VOID) {
            cpu_raise_fault(PAWL_CFSR_ACCESS, wanted.address, false);
        }
        return 0;
    }
    if (!has_model && (nvic_has(wanted.address) || systick_has(wanted.address))) {
        return access_device(wanted);
    }
    if (!has_model && access_instruction.kind != ACCESS_VOID &&
        (wanted.is_write || cpu.vector != VECTOR_HARDWARE)) {
        polling_note_access(wanted.address, wanted.is_write);
    }
    const ptrdiff_t offset = memory_sparse_offset(wanted.address);
    if (offset >= 0) {
        wanted.offset = (uint32_t)offset;
        return access_ram(wanted);
    }
    if (access_instruction.kind != ACCESS_VOID) {
        cpu_raise_fault(PAWL_CFSR_ACCESS, wanted.address, false);
    }
    return 0;
}

/* The chip reads and writes the bit's neighbours too, and nothing can come between the two. */
static uint32_t access_bit_band(access_record alias)
{
    const uint32_t bit_number = alias.address % (32 << 20) / 4;
    const uint32_t address =
        (alias.address & 0xF0000000) + (bit_number / 8 & -(uint32_t)alias.size);
    const uint32_t bit = 1U << bit_number % (8 * alias.size);
    const ptrdiff_t offset = memory_ram_offset(address, alias.size);
    if (offset < 0) {
        if (access_instruction.kind != ACCESS_VOID) {
            cpu_raise_fault(PAWL_CFSR_ACCESS, alias.address, false);
        }
        return 0;
    }
    const uint32_t others = load((uint32_t)offset, alias.size) & ~bit;
    const access_record wanted = {address, (uint32_t)offset,
                                  alias.value & 1 ? others | bit : others, alias.size,
                                  alias.is_write};
    return !!((memory_is_sparse(address) ? access_sparse(wanted) : access_ram(wanted)) & bit);
}

typedef struct {
    uint32_t start;
    uint32_t (*access)(access_record wanted);
} peripheral_region;

static uint64_t read_peripheral(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size,
                                void *data)
{
    const peripheral_region *region = data;
    return region->access(
        (access_record){.address = region->start + (uint32_t)offset, .size = (uint8_t)size});
}

static void write_peripheral(uc_engine *unused G_GNUC_UNUSED, uint64_t offset, unsigned size,
                             uint64_t value, void *data)
{
    const peripheral_region *region = data;
    region->access(
        (access_record){region->start + (uint32_t)offset, 0, (uint32_t)value, (uint8_t)size, true});
}

/* ---- Mapping ---- */

static void require_mapped(uc_err error, memory_range range)
{
    if (error) {
        process_refuse("the memory at 0x%08x cannot be mapped: %s", range.start,
                       uc_strerror(error));
    }
}

void access_map_code(memory_range range, uint8_t *bytes)
{
    require_mapped(
        uc_mem_map_ptr(engine, range.start, range.size, UC_PROT_READ | UC_PROT_EXEC, bytes), range);
}

void access_map_ram(memory_range range, uint32_t offset)
{
    ram_region *region = g_memdup2(&(ram_region){range.start, offset}, sizeof *region);
    require_mapped(
        uc_mmio_map(engine, range.start, range.size, read_ram, region, write_ram, region), range);
}

void access_add_ram_function(memory_range ram, memory_range function)
{
    require_mapped(uc_mem_protect(engine, ram.start, ram.size, UC_PROT_ALL), ram);
    self.ram_functions = self.ram_functions ?: g_array_new(false, false, sizeof function);
    if (!is_in_function(function.start) || !is_in_function(function.start + function.size - 1)) {
        g_array_append_val(self.ram_functions, function);
    }
}

static void map_peripherals(memory_range range, uint32_t (*access)(access_record wanted))
{
    peripheral_region *region =
        g_memdup2(&(peripheral_region){range.start, access}, sizeof *region);
    require_mapped(uc_mmio_map(engine, range.start, range.size, read_peripheral, region,
                               write_peripheral, region),
                   range);
}

void access_map_sparse(memory_range range)
{
    map_peripherals(range, access_sparse);
}

void access_map_bit_band(memory_range range)
{
    map_peripherals(range, access_bit_band);
}

void access_map_device(memory_range range)
{
    map_peripherals(range, access_device);
}
