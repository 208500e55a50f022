/* An image does not say how large its chip's memories are. So it gets the pages that it is known to
   use, and the rest of each MiB that holds one, up to where its stack shows RAM to end. */
#include "elf/layout.h"

enum { BLOCK_SIZE = 1 << 20, RAM_GAP_MAX = 32 << 20 };

/* The rest of a MiB there is left to the peripherals. */
enum { PERIPHERALS_START = 0x40000000, PERIPHERALS_END = 0x60000000 };

/* Of two claims on one page, the earlier holds. */
static void claim(GArray *claims, uint32_t address, uint32_t size, uint32_t unit, bool is_ram)
{
    if (address >= PERIPHERALS_START && address < PERIPHERALS_END) {
        unit = LAYOUT_PAGE_SIZE;
    }
    const uint32_t start = address - address % unit;
    const layout_region claimed = {start, (address + size - start + unit - 1) / unit * unit,
                                   is_ram};
    g_array_append_val(claims, claimed);
}

static void claim_pieces(GArray *claims, const layout *image, uint32_t unit, bool is_ram)
{
    for (unsigned i = 0; i < image->pieces->len; i++) {
        const layout_piece *each = &g_array_index(image->pieces, layout_piece, i);
        if (is_ram ? each->has_variables || each->address != each->load_address : !!each->bytes) {
            claim(claims, is_ram ? each->address : each->load_address, each->size, unit, is_ram);
        }
    }
}

/* The heap lies between the variables and the stack. */
static uint32_t start_of_heap(const layout *image)
{
    const uint32_t top = image->stack_top;
    uint32_t distance = RAM_GAP_MAX;
    for (unsigned i = 0; i < image->pieces->len; i++) {
        const layout_piece *each = &g_array_index(image->pieces, layout_piece, i);
        if (each->has_variables && each->address < top) {
            distance = MIN(distance, top - each->address);
        }
    }
    return top - (distance < RAM_GAP_MAX ? distance : 1);
}

/* Most linker scripts put the stack at the end of RAM, and in no section. */
static bool stack_ends_ram(const layout *image)
{
    enum { RAM_UNIT = 1024 };
    const uint32_t last = image->stack_top - 1;
    for (unsigned i = 0; i < image->pieces->len; i++) {
        const layout_piece *each = &g_array_index(image->pieces, layout_piece, i);
        if (each->address + each->size > last && each->address / BLOCK_SIZE <= last / BLOCK_SIZE) {
            return false;
        }
    }
    return image->stack_top % RAM_UNIT == 0 && !image->has_name_above_stack;
}

static void cut_claims(GArray *claims, unsigned first, uint32_t top)
{
    const uint32_t end = (top + LAYOUT_PAGE_SIZE - 1) & -LAYOUT_PAGE_SIZE;
    for (unsigned i = first; i < claims->len; i++) {
        layout_region *each = &g_array_index(claims, layout_region, i);
        each->size = each->start < end ? MIN(each->size, end - each->start) : each->size;
    }
}

static int by_value(const void *first, const void *second)
{
    const uint32_t one = *(const uint32_t *)first, other = *(const uint32_t *)second;
    return (one > other) - (one < other);
}

static void add_part(GArray *regions, const GArray *claims, uint32_t start, uint32_t end)
{
    for (unsigned i = 0; start < end && i < claims->len; i++) {
        const layout_region *each = &g_array_index(claims, layout_region, i);
        if (start - each->start >= each->size) {
            continue;
        }
        layout_region *last =
            regions->len ? &g_array_index(regions, layout_region, regions->len - 1) : NULL;
        if (last && last->start + last->size == start && last->is_ram == each->is_ram) {
            last->size += end - start;
        } else {
            g_array_append_vals(regions, &(layout_region){start, end - start, each->is_ram}, 1);
        }
        return;
    }
}

static GArray *settle(const GArray *claims)
{
    g_autofree uint32_t *edges = g_new(uint32_t, 2 * claims->len);
    for (size_t i = 0; i < claims->len; i++) {
        const layout_region *each = &g_array_index(claims, layout_region, i);
        edges[2 * i] = each->start;
        edges[2 * i + 1] = each->start + each->size;
    }
    qsort(edges, 2 * (size_t)claims->len, sizeof *edges, by_value);
    GArray *regions = g_array_new(false, false, sizeof(layout_region));
    for (unsigned i = 1; i < 2 * claims->len; i++) {
        add_part(regions, claims, edges[i - 1], edges[i]);
    }
    return regions;
}

GArray *layout_regions(const layout *image, const layout_region *declared, size_t count)
{
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(layout_region));
    claim_pieces(claims, image, LAYOUT_PAGE_SIZE, true);
    claim(claims, image->stack_top - 1, 1, LAYOUT_PAGE_SIZE, true);
    claim_pieces(claims, image, LAYOUT_PAGE_SIZE, false);
    for (size_t i = 0; i < count; i++) {
        claim(claims, declared[i].start, declared[i].size, LAYOUT_PAGE_SIZE, true);
    }
    const uint32_t heap = start_of_heap(image);
    const unsigned first_guess = claims->len;
    claim_pieces(claims, image, BLOCK_SIZE, true);
    claim(claims, heap, image->stack_top - heap, BLOCK_SIZE, true);
    if (stack_ends_ram(image)) {
        cut_claims(claims, first_guess, image->stack_top);
    }
    claim_pieces(claims, image, BLOCK_SIZE, false);
    return settle(claims);
}
