#include "types.h"

#include <glib.h>

uint64_t type_number(Dwarf_Die *entry, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, attribute_name, &attribute), &number);
    return number;
}

static bool is_pawls_name(const char *name)
{
    return g_str_has_prefix(name, "pawl_") && !g_str_equal(name, "pawl_instant") &&
           !g_str_equal(name, "pawl_duration");
}

type type_of(Dwarf_Die *entry)
{
    type found = {.entry = *entry};
    do {
        Dwarf_Attribute attribute;
        if (!dwarf_formref_die(dwarf_attr_integrate(&found.entry, DW_AT_type, &attribute),
                               &found.entry)) {
            return (type){0};
        }
        found.tag = dwarf_tag(&found.entry);
        found.is_pawls |= is_pawls_name(dwarf_diename(&found.entry) ?: "");
    } while (found.tag == DW_TAG_typedef || found.tag == DW_TAG_const_type ||
             found.tag == DW_TAG_volatile_type || found.tag == DW_TAG_restrict_type ||
             found.tag == DW_TAG_atomic_type);

    Dwarf_Word size = 0;
    dwarf_aggregate_size(&found.entry, &size);
    found.size = size;
    return found;
}
