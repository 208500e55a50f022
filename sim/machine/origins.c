#include "origins.h"

#include "machine/image.h"

#include <dwarf.h>

static bool find_unit(uint32_t address, Dwarf_Die *unit)
{
    Dwarf *dwarf = address ? image_debug_info() : NULL;
    return dwarf && dwarf_addrdie(dwarf, address, unit);
}

const core_model *origins_core_at(uint32_t address)
{
    Dwarf_Die unit;
    Dwarf_Attribute producer;
    return find_unit(address, &unit)
               ? core_of_producer(dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &producer)))
               : NULL;
}

typedef struct {
    Dwarf_Addr start;
    int line, column;
} source_place;

static source_place place_at(uint32_t address)
{
    Dwarf_Die unit;
    source_place found = {0};
    Dwarf_Line *row = find_unit(address, &unit) ? dwarf_getsrc_die(&unit, address) : NULL;
    dwarf_lineaddr(row, &found.start);
    dwarf_lineno(row, &found.line);
    dwarf_linecol(row, &found.column);
    return found;
}

bool origins_are_one(uint32_t first, uint32_t second)
{
    const source_place one = place_at(first), other = place_at(second);
    return one.start == first && one.column && one.line == other.line && one.column == other.column;
}

/* An optimiser may move single instructions to before a test. Empty if it has no code, or the
   linker has dropped that. */
static memory_range largest_piece(Dwarf_Die *scope)
{
    memory_range found = {0};
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(scope, next, &base, &start, &end)) > 0;) {
        if (start && end - start > found.size) {
            found = (memory_range){(uint32_t)start, (uint32_t)(end - start)};
        }
    }
    return found;
}

static void visit_scope(Dwarf_Die *scope, void (*visit)(const char *name, memory_range code))
{
    Dwarf_Die child;
    for (int status = dwarf_child(scope, &child); !status;
         status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const bool is_inlined = tag == DW_TAG_inlined_subroutine;
        const bool may_have_code =
            is_inlined || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block;
        const memory_range code = may_have_code ? largest_piece(&child) : (memory_range){0};
        if (is_inlined && code.size && dwarf_diename(&child)) {
            visit(dwarf_diename(&child), code);
        }
        if (code.size || tag == DW_TAG_namespace) {
            visit_scope(&child, visit);
        }
    }
}

void origins_visit_inlined(void (*visit)(const char *name, memory_range code))
{
    Dwarf *dwarf = image_debug_info();
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         dwarf && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL);) {
        visit_scope(&entry, visit);
    }
}
