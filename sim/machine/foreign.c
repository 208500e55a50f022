#include "foreign.h"

#include "declared.h"
#include "flash_pages.h"
#include "kernel.h"
#include "machine.h"
#include "machine/image.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "machine/systick.h"
#include "origins.h"
#include "restart.h"
#include "semihosting.h"
#include "support/process.h"

enum { USUAL_STACK_SIZE = 64 << 10, USUAL_HEAP_SIZE = 16 << 10 };

static struct {
    layout *image;
    uint32_t set_up; /* The models' pawl_test_setup. */
} self;

static uint64_t has_started;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_PIECE(each)                                                                       \
    for (const layout_piece *each = (const layout_piece *)self.image->pieces->data,                \
                            *end = each + self.image->pieces->len;                                 \
         each < end; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

bool machine_is_foreign(void)
{
    return declared.is_foreign;
}

const layout_piece *foreign_constants(unsigned index)
{
    FOR_EACH_PIECE(each)
    {
        if (each->bytes && !each->has_variables && !index--) {
            return each;
        }
    }
    return NULL;
}

/* ---- Memory ---- */

/* The part of the piece that is loaded into the region. */
static memory_range part_within(const layout_piece *piece, const layout_region *region)
{
    const uint32_t start = MAX(piece->load_address, region->start);
    const uint32_t end = MIN(piece->load_address + piece->size, region->start + region->size);
    return (memory_range){start, MAX(start, end) - start};
}

static void map_flash(const layout_region *region)
{
    uint8_t *flash = memory_map_code((memory_range){region->start, region->size});
    memset(flash, FLASH_ERASED, region->size);
    FOR_EACH_PIECE(each)
    {
        const memory_range part = part_within(each, region);
        if (each->bytes && part.size) {
            memcpy(flash + (part.start - region->start),
                   each->bytes + (part.start - each->load_address), part.size);
        }
    }
}

static memory_range usual_stack(void)
{
    const uint32_t top = self.image->stack_top;
    uint32_t depth = USUAL_STACK_SIZE;
    while (depth && (depth > top || memory_ram_offset(top - depth, depth) < 0)) {
        depth /= 2;
    }
    return (memory_range){top - depth, depth};
}

/* A section that is not loaded, and lies beside the vectors and far from the stack, is flash that
   is kept for settings. */
static bool is_erased(const layout_piece *piece)
{
    const uint32_t mebibyte = piece->address >> 20;
    return mebibyte == self.image->vector_table >> 20 &&
           mebibyte != (self.image->stack_top - 1) >> 20;
}

/* With all its variables beside the vectors, it runs from RAM. */
static void add_flash_pages(void)
{
    flash_pages_add_declared(self.image->vector_table, self.image->stack_top);
    bool has_ram = false;
    FOR_EACH_PIECE(each)
    {
        has_ram |= each->has_variables && !is_erased(each);
    }
    FOR_EACH_PIECE(each)
    {
        if (each->has_variables && is_erased(each) && (has_ram || !each->bytes) &&
            memory_ram_offset(each->address, each->size) >= 0) {
            flash_pages_add((memory_range){each->address, each->size});
        }
    }
}

/* Where a heap would start. */
static memory_range behind_variables(void)
{
    uint32_t start = 0;
    FOR_EACH_PIECE(each)
    {
        if (each->has_variables && each->address < self.image->stack_top) {
            start = MAX(start, (each->address + each->size + 3) & ~3U);
        }
    }
    return (memory_range){
        start, MIN(self.image->stack_top - MIN(self.image->stack_top, start), USUAL_HEAP_SIZE)};
}

/* A chip's RAM is not zero at power-on. But what a loader would set is set, for an image whose
   start-up code leaves that to one. */
static void fill_ram(bool keeps_flash)
{
    memory_wipe(usual_stack().start, usual_stack().size);
    memory_wipe(behind_variables().start, behind_variables().size);
    uint8_t blank[LAYOUT_PAGE_SIZE];
    FOR_EACH_PIECE(each)
    {
        memset(blank,
               is_erased(each)  ? FLASH_ERASED
               : each->is_unset ? (uint8_t)STATE_UNDEFINED_WORD
                                : 0,
               sizeof blank);
        for (uint32_t done = 0, size; done < each->size; done += size) {
            const uint32_t address = each->load_address + done;
            size = MIN(each->size - done, LAYOUT_PAGE_SIZE - address % LAYOUT_PAGE_SIZE);
            if (!keeps_flash || !flash_pages_have(address)) {
                memory_write(address, each->bytes ? each->bytes + done : blank, size);
            }
        }
        if (each->is_unset && each->address != each->load_address) {
            memory_wipe(each->address, each->size);
        }
    }
}

/* Only symbols tell code from the variables of its own section. */
static void add_code_in_ram(void)
{
    FOR_EACH_PIECE(each)
    {
        if (each->has_code && !each->has_variables) {
            memory_add_ram_function((memory_range){each->address, each->size});
        } else if (each->has_code && !self.image->has_symbols) {
            process_refuse("the image has code among its variables at 0x%08x, and so needs its "
                           "symbols; do not strip it",
                           each->address);
        }
    }
}

/* The file as a whole claims the largest core of any of its parts, so a library that is built for
   the wrong one would hide itself. */
static const core_model *choose_core(void)
{
    const core_model *built_for = origins_core_at(image_function("main").start) ?: self.image->core;
    const core_model *core = declared.core ? core_named(declared.core) : built_for;
    if (core->lacks & ~built_for->lacks) {
        process_refuse("the image has code for an %s, which an %s cannot run", built_for->name,
                       core->name);
    }
    if (declared.priority_bits > core->priority_bits) {
        process_refuse("an %s has at most %u priority bits", core->name, core->priority_bits);
    }
    nvic_identify(core->cpuid, core->priority_bits);
    cpu_variant = (cpu_traits){.is_foreign = true, .lacks = core->lacks};
    return core;
}

void foreign_load(const char *path)
{
    GError *error = NULL;
    self.image = layout_read(path, &error);
    if (!self.image || !self.image->is_foreign) {
        process_refuse("%s has changed: %s", path,
                       error ? error->message : "it is built with Pawl");
    }
    image_open(path);
    const core_model *core = choose_core();
    g_autoptr(GArray) regions =
        layout_regions(self.image, (layout_region *)declared.memory->data, declared.memory->len);
    for (unsigned i = 0; i < regions->len; i++) {
        const layout_region *each = &g_array_index(regions, layout_region, i);
        each->is_ram ? memory_map_ram((memory_range){each->start, each->size}) : map_flash(each);
    }
    if (core->has_bit_bands) {
        memory_map_bit_bands();
    }
    add_flash_pages();
    fill_ram(false);
    add_code_in_ram();
    if (declared.models) {
        image_load_models(declared.models);
        self.set_up = image_symbol("pawl_test_setup");
    }
    semihosting_start(self.image->stack_top);
}

/* ---- Starting ---- */

bool foreign_is_starting(void)
{
    if (!declared.is_foreign || has_started || machine_is_in_hardware()) {
        return false;
    }
    has_started = cpu.vector || kernel_current() || pawl_injection_sources || systick_period_us() ||
                  nvic_would_take_any(0, board.line_count);
    return !has_started;
}

static void begin(void)
{
    has_started = false;
    kernel_reset(self.image->stack_top);
    if (self.set_up) {
        machine_call_hardware(self.set_up);
    }
}

void foreign_boot(void)
{
    state_add_history(&has_started, sizeof has_started);
    kernel_start();
    cpu_reset(self.image->vector_table);
    calls_begin_run();
    begin();
}

void foreign_restart(bool loses_ram)
{
    if (loses_ram) {
        memory_lose_ram(usual_stack());
        fill_ram(true);
    }
    cpu_reset(self.image->vector_table);
    image_reload_models();
    restart_finish();
    begin();
}
