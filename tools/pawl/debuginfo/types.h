/* Types in the debug information. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stdint.h>

/* The type of a variable, member or element, without typedefs and qualifiers. */
typedef struct {
    Dwarf_Die entry;
    int tag; /* 0 for void. */
    uint64_t size;
    bool is_pawls; /* One of its names is, and it is no mere time. */
} type;

type type_of(Dwarf_Die *entry);
uint64_t type_number(Dwarf_Die *entry, unsigned attribute_name);

static inline bool type_is_struct(const type *kind)
{
    return kind->tag == DW_TAG_structure_type || kind->tag == DW_TAG_class_type;
}

/* Whether an entry takes up a part of an object: a member that is not static, or a base class. */
static inline bool type_is_part(Dwarf_Die *entry)
{
    return dwarf_tag(entry) == DW_TAG_inheritance ||
           (dwarf_tag(entry) == DW_TAG_member && !dwarf_hasattr(entry, DW_AT_declaration));
}

static inline bool type_has_members(const type *kind)
{
    return type_is_struct(kind) || kind->tag == DW_TAG_union_type;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FOR_EACH_CHILD(child, parent)                                                              \
    for (Dwarf_Die child, *more = dwarf_child(parent, &child) ? NULL : &child; more;               \
         more = dwarf_siblingof(&child, &child) ? NULL : more)

/* `dwarf` may be null. */
#define FOR_EACH_UNIT(unit, dwarf)                                                                 \
    for (Dwarf_Die unit, cursor = {0};                                                             \
         (dwarf) && !dwarf_get_units(dwarf, cursor.cu, &cursor.cu, NULL, NULL, &unit, NULL);)
