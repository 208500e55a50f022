#include "types.h"

#include <string.h>

enum { HOST_WORD = 8 };

uint64_t type_number(Dwarf_Die *entry, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, attribute_name, &attribute), &number);
    return number;
}

bool type_name_is_wide(const char *name)
{
    return strstr(name, "64") || strstr(name, "intmax") || strstr(name, "long long") ||
           !strcmp(name, "time_t") || !strcmp(name, "double");
}

type type_of(Dwarf_Die *entry)
{
    type found = {.entry = *entry};
    bool is_wide = false;
    do {
        Dwarf_Attribute attribute;
        if (!dwarf_formref_die(dwarf_attr_integrate(&found.entry, DW_AT_type, &attribute),
                               &found.entry)) {
            return (type){0};
        }
        found.tag = dwarf_tag(&found.entry);
        const char *name = dwarf_diename(&found.entry);
        is_wide |= name && type_name_is_wide(name);
    } while (found.tag == DW_TAG_typedef || found.tag == DW_TAG_const_type ||
             found.tag == DW_TAG_volatile_type || found.tag == DW_TAG_restrict_type ||
             found.tag == DW_TAG_atomic_type);

    Dwarf_Word size = 0;
    dwarf_aggregate_size(&found.entry, &size);
    found.size = size;
    found.is_whole = found.tag == DW_TAG_pointer_type ||
                     (found.tag == DW_TAG_base_type && size == HOST_WORD && !is_wide);
    return found;
}
