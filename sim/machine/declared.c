#include "declared.h"

#include "coverage.h"
#include "flash_pages.h"
#include "machine.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "support/process.h"

#include <pawl/harness/player_link.h>

declarations declared;

static uint64_t armed; /* A bit for each firing. */
static state_owner owner;

static void take_pair(GArray *pairs, const char *text)
{
    char *rest;
    uint32_t entry[3] = {(uint32_t)g_ascii_strtoull(text, &rest, 0)};
    entry[1] = (uint32_t)g_ascii_strtoull(rest + !!*rest, NULL, 0);
    g_array_append_vals(pairs, entry, 1);
}

static gboolean take_option(const char *name, const char *text, void *data G_GNUC_UNUSED,
                            GError **error G_GNUC_UNUSED)
{
    take_pair(g_str_equal(name, "--irq") ? declared.firings : declared.memory, text);
    return true;
}

const GOptionEntry declared_options[] = {
    {"foreign", 0, 0, G_OPTION_ARG_NONE, &declared.is_foreign, "The image knows nothing of Pawl",
     NULL},
    {"memory", 0, 0, G_OPTION_ARG_CALLBACK, take_option, "More RAM", "START:SIZE"},
    {"irq", 0, 0, G_OPTION_ARG_CALLBACK, take_option, "Fire a line", "LINE:TIMES"},
    {"fail-at", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &declared.failures, "Fail there", "FUNCTION"},
    {"models", 0, 0, G_OPTION_ARG_FILENAME, &declared.models, "Load this beside the image", "ELF"},
    {"core", 0, 0, G_OPTION_ARG_STRING, &declared.core, "Behave as this one", "NAME"},
    {"priority-bits", 0, 0, G_OPTION_ARG_INT, &declared.priority_bits, "Keep so many", "N"},
    {"clock-hz", 0, 0, G_OPTION_ARG_INT, &declared.clock_hz, "What SysTick counts", "N"},
    {0},
};

void declared_start(void)
{
    declared.memory = g_array_new(false, false, sizeof(layout_region));
    declared.firings = g_array_new(false, false, sizeof(declared_firing));
    state_add_large(&owner, &armed, sizeof armed);
}

static void map_memory(void)
{
    for (unsigned i = 0; i < declared.memory->len; i++) {
        const layout_region *each = &g_array_index(declared.memory, layout_region, i);
        const memory_range pages = memory_pages_around((memory_range){each->start, each->size});
        if (pages.start < board.flash.start + board.flash.size &&
            board.flash.start < pages.start + pages.size) {
            process_refuse("the memory at 0x%08x overlaps the flash of `%s`, from 0x%08x to 0x%08x",
                           each->start, board.name, board.flash.start,
                           board.flash.start + board.flash.size - 1);
        }
        memory_map_rest(pages, memory_map_ram);
    }
}

void declared_apply(void)
{
    if (!declared.is_foreign) {
        map_memory();
        flash_pages_add_declared(board.flash.start, memory_word(board.flash.start));
    }
    if (declared.priority_bits) {
        nvic_limit_priority_bits((unsigned)declared.priority_bits);
    }
    for (unsigned i = 0; i < declared.firings->len; i++) {
        coverage_note_declared(g_array_index(declared.firings, declared_firing, i).line);
    }
}

/* A board may run the CPU by itself, with no declared_start. */
void declared_follow_nvic(void)
{
    for (unsigned i = 0; declared.firings && i < declared.firings->len; i++) {
        const declared_firing *each = &g_array_index(declared.firings, declared_firing, i);
        if (!(armed >> i & 1) &&
            nvic_is_enabled(VECTOR_FIRST_IRQ + board.first_line + each->line)) {
            owner.is_touched = true;
            armed |= UINT64_C(1) << i;
            calls_expect((pawl_firing){.line = each->line}, each->times);
        }
    }
}

void declared_reset(void)
{
    owner.is_touched = true;
    armed = 0;
}

void declared_remark_on_fault(void)
{
    const uint32_t address = cpu_fault.address;
    if (cpu_fault.status == PAWL_CFSR_ACCESS && address >= LAYOUT_PAGE_SIZE &&
        address < LAYOUT_END && board.takes_declarations && !memory_code(address)) {
        char remark[PAWL_TEXT_MAX];
        g_snprintf(remark, sizeof remark,
                   "there is nothing at 0x%08x; if the chip has memory there, give "
                   "--memory 0x%08x:4K, or the scenario's `memory`",
                   address, address & -LAYOUT_PAGE_SIZE);
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_REMARK, .text = pawl_text_of(remark)});
    }
}
