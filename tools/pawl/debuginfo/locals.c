#include "locals.h"

#include "base/text.h"
#include "types.h"

#include <dwarf.h>

/* Each PAWL_AWAIT declares this in a block of its own. */
#define AWAIT_MARK "pawl_started"

/* Each send by value declares this, as a pointer to the element. */
#define CARRIED_MARK "pawl_carried_type"

enum { CHIP_WORD = 4 };

/* gcc's name for the unit that link-time optimisation makes. */
#define OPTIMISED_UNIT "<artificial>"

typedef struct {
    GString *faults;
    GHashTable *placed; /* From a variable's declaration to its entry in that unit. */
} inspection;

static int declared_line(Dwarf_Die *entry)
{
    int line = 0;
    dwarf_decl_line(entry, &line);
    return line;
}

/* libdw's own dwarf_decl_file takes DWARF 5's file 0, which clang uses, for "none". */
static char *declared_path(Dwarf_Die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    dwarf_formudata(dwarf_attr(entry, DW_AT_decl_file, &attribute), &index);
    dwarf_getsrcfiles(dwarf_diecu(entry, &unit, NULL, NULL), &files, NULL);
    const char *path = dwarf_filesrc(files, index, NULL, NULL);
    return image_source_path(&unit, path ? path : "?");
}

static bool is_variable(Dwarf_Die *entry)
{
    return dwarf_tag(entry) == DW_TAG_variable && dwarf_diename(entry);
}

static bool is_mark(Dwarf_Die *entry, const char *name)
{
    return is_variable(entry) && g_str_equal(dwarf_diename(entry), name);
}

static bool is_fixed_address(const Dwarf_Op *operation)
{
    return operation->atom == DW_OP_addr || operation->atom == DW_OP_addrx;
}

/* That unit alone says where variables lie. */
static void collect_places(Dwarf_Die *scope, GHashTable *placed)
{
    FOR_EACH_CHILD (child, scope) {
        Dwarf_Attribute attribute;
        Dwarf_Die declaration;
        if (dwarf_tag(&child) == DW_TAG_variable && dwarf_hasattr(&child, DW_AT_location) &&
            dwarf_formref_die(dwarf_attr(&child, DW_AT_abstract_origin, &attribute),
                              &declaration)) {
            g_hash_table_insert(placed, declaration.addr, g_memdup2(&child, sizeof child));
        }
        collect_places(&child, placed);
    }
}

static bool is_on_stack(Dwarf_Die *variable, const char *path, GHashTable *placed)
{
    Dwarf_Attribute attribute;
    if (dwarf_hasattr(variable, DW_AT_declaration)) {
        return false;
    }
    if (dwarf_attr(g_hash_table_lookup(placed, variable->addr) ?: variable, DW_AT_location,
                   &attribute)) {
        Dwarf_Op *operations;
        size_t count;
        if (dwarf_getlocation(&attribute, &operations, &count) != 0) {
            return true; /* It moves about. */
        }
        size_t addresses = 0;
        for (size_t i = 0; i < count; i++) {
            addresses += is_fixed_address(&operations[i]);
        }
        if (!addresses || count == 1) {
            return !addresses;
        }
    }
    /* It is optimised away, shrunk or split, so only its source tells a static from a local. */
    g_autofree char *source = text_source_line(path, (unsigned)declared_line(variable));
    return source && !g_regex_match_simple("\\bstatic\\b", source, 0, 0);
}

static bool is_users_local(Dwarf_Die *variable, const char *path, GHashTable *placed)
{
    const char *name = dwarf_diename(variable);
    const bool is_reserved = g_str_has_prefix(name, "pawl_") || g_str_has_prefix(name, "__");
    return !is_reserved && !g_str_equal(name, "self") && is_on_stack(variable, path, placed);
}

/* The line of the scope's first await that is on line `from` or later, or 0. */
static int first_await(Dwarf_Die *scope, int from)
{
    int first = 0;
    FOR_EACH_CHILD (child, scope) {
        int line = 0;
        if (dwarf_tag(&child) == DW_TAG_lexical_block) {
            line = first_await(&child, from);
        } else if (is_mark(&child, AWAIT_MARK)) {
            line = declared_line(&child);
        }
        if (line && line >= from && (!first || line < first)) {
            first = line;
        }
    }
    return first;
}

static void check_variable(Dwarf_Die *scope, Dwarf_Die *variable, const inspection *check)
{
    const int line = declared_line(variable);
    const int await_line = first_await(scope, line);
    g_autofree char *path = await_line ? declared_path(variable) : NULL;
    if (path && is_users_local(variable, path, check->placed)) {
        g_autofree char *shown = text_path(path);
        g_string_append_printf(check->faults,
                               "\n%s:%d: the local `%s` lives across the await on line %d, which "
                               "gives up the stack; make it a field of `self`, or close its scope "
                               "with braces before the await",
                               shown, line, dwarf_diename(variable), await_line);
    }
}

/* Whether the type, or one that it stands for, has a name that means 64 bits everywhere. */
static bool is_named_wide(Dwarf_Die entry)
{
    Dwarf_Attribute attribute;
    while (dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &entry)) {
        const char *name = dwarf_diename(&entry);
        if (name && g_regex_match_simple("64|intmax|long long|^time_t$|^double$", name, 0, 0)) {
            return true;
        }
    }
    return false;
}

static bool is_one_word_on_chip(Dwarf_Die *typed)
{
    type kind = type_of(typed);
    if (kind.size <= CHIP_WORD || kind.tag == DW_TAG_pointer_type) {
        return true;
    }
    if (kind.tag == DW_TAG_base_type) {
        return kind.size == sizeof(uint64_t) && !is_named_wide(*typed);
    }
    if (!type_has_members(&kind)) {
        return kind.tag == DW_TAG_array_type && is_one_word_on_chip(&kind.entry);
    }
    FOR_EACH_CHILD (member, &kind.entry) {
        if (type_is_part(&member) &&
            (type_number(&member, DW_AT_data_member_location) || !is_one_word_on_chip(&member))) {
            return false;
        }
    }
    return true;
}

/* On a 64-bit host, only a type's name tells a uint64_t from a size_t. */
static void check_carried(Dwarf_Die *mark, const inspection *check)
{
    type pointer = type_of(mark);
    const bool is_inlined_copy = dwarf_hasattr(mark, DW_AT_abstract_origin);
    if (!is_inlined_copy && !is_one_word_on_chip(&pointer.entry)) {
        g_autofree char *path = declared_path(mark);
        g_autofree char *shown = text_path(path);
        g_string_append_printf(check->faults,
                               "\n%s:%d: the chip sends at most 32 bits by value; send an element "
                               "this large with the `_from` form",
                               shown, declared_line(mark));
    }
}

static void check_scope(Dwarf_Die *scope, const inspection *check)
{
    FOR_EACH_CHILD (child, scope) {
        if (dwarf_tag(&child) == DW_TAG_lexical_block) {
            check_scope(&child, check);
        } else if (is_mark(&child, CARRIED_MARK)) {
            check_carried(&child, check);
        } else if (is_variable(&child)) {
            check_variable(scope, &child, check);
        }
    }
}

static void check_unit(Dwarf_Die *unit, const inspection *check)
{
    FOR_EACH_CHILD (child, unit) {
        if (dwarf_tag(&child) == DW_TAG_subprogram) {
            check_scope(&child, check);
        } else if (dwarf_tag(&child) == DW_TAG_namespace) {
            check_unit(&child, check);
        }
    }
}

bool locals_check(const image *built, GError **error)
{
    g_autoptr(GString) faults = g_string_new(NULL);
    g_autoptr(GHashTable) placed = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH_UNIT (unit, built->dwarf) {
        if (!g_strcmp0(dwarf_diename(&unit), OPTIMISED_UNIT)) {
            collect_places(&unit, placed);
        }
    }
    FOR_EACH_UNIT (unit, built->dwarf) {
        check_unit(&unit, &(inspection){faults, placed});
    }
    return !faults->len || fail(error, "the firmware does not build:%s", faults->str);
}
