#include "variables.h"

#include "types.h"

#include <inttypes.h>

static uint64_t address_of(Dwarf_Die *entry)
{
    Dwarf_Attribute place, indexed;
    Dwarf_Op *operations;
    size_t count;
    Dwarf_Addr address = 0;
    if (!dwarf_attr(entry, DW_AT_location, &place) ||
        dwarf_getlocation(&place, &operations, &count) != 0 || count != 1) {
        return 0;
    }
    if (operations->atom == DW_OP_addrx &&
        dwarf_getlocation_attr(&place, operations, &indexed) == 0) {
        dwarf_formaddr(&indexed, &address);
    }
    return operations->atom == DW_OP_addr ? operations->number : address;
}

static void add_statics(GArray *statics, Dwarf_Die *scope, bool is_pawls)
{
    FOR_EACH_CHILD (child, scope) {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace) {
            add_statics(statics, &child, is_pawls);
        } else if (tag == DW_TAG_variable && dwarf_diename(&child) && address_of(&child)) {
            const char *name = dwarf_diename(&child);
            const static_variable found = {address_of(&child), name, type_of(&child),
                                           is_pawls || g_str_has_prefix(name, "pawl_") ||
                                               g_str_has_suffix(name, "_next_slot")};
            g_array_append_val(statics, found);
        }
    }
}

/* For anything that starts with its address. */
static int by_address(const void *first, const void *second)
{
    const uint64_t one = *(const uint64_t *)first;
    const uint64_t other = *(const uint64_t *)second;
    return (one > other) - (one < other);
}

variables variables_read(const image *built)
{
    variables all = {g_array_new(false, false, sizeof(static_variable))};
    for (; built; built = built->models) {
        FOR_EACH_UNIT (unit, built->dwarf) {
            g_autofree char *path = image_source_path(&unit, dwarf_diename(&unit) ?: "");
            add_statics(all.statics, &unit, image_is_own_source(built, path));
        }
    }
    g_array_sort(all.statics, by_address);
    return all;
}

void variables_clear(variables *all)
{
    g_array_unref(all->statics);
}

/* ---- Names ---- */

static void append_indexes(GString *name, type *array, uint64_t index, uint64_t element_count)
{
    FOR_EACH_CHILD (dimension, &array->entry) {
        const uint64_t length = dwarf_hasattr(&dimension, DW_AT_count)
                                    ? type_number(&dimension, DW_AT_count)
                                    : type_number(&dimension, DW_AT_upper_bound) + 1;
        element_count = MAX(element_count / MAX(length, 1), 1);
        g_string_append_printf(name, "[%" PRIu64 "]", index / element_count);
        index %= element_count;
    }
}

/* Goes into the element or member that holds all of the bytes, if there is one. Of a union's it
   prefers one of their very size. */
static bool go_into(type *kind, GString *name, uint64_t *offset, uint64_t size)
{
    if (kind->tag == DW_TAG_array_type) {
        const type element = type_of(&kind->entry);
        if (!element.size || *offset % element.size + size > element.size) {
            return false;
        }
        append_indexes(name, kind, *offset / element.size, kind->size / element.size);
        *offset %= element.size;
        *kind = element;
        return true;
    }
    Dwarf_Die best;
    bool is_found = false;
    FOR_EACH_CHILD (member, &kind->entry) {
        const uint64_t start = type_number(&member, DW_AT_data_member_location);
        const uint64_t length = type_of(&member).size;
        if (type_has_members(kind) && type_is_part(&member) &&
            !dwarf_hasattr(&member, DW_AT_bit_size) && start <= *offset &&
            *offset + size <= start + length &&
            (!is_found || (length == size && type_of(&best).size != size))) {
            best = member;
            is_found = true;
        }
    }
    if (is_found) {
        if (dwarf_diename(&best)) {
            g_string_append_printf(name, ".%s", dwarf_diename(&best));
        }
        *offset -= type_number(&best, DW_AT_data_member_location);
        *kind = type_of(&best);
    }
    return is_found;
}

static int style_of(type *kind)
{
    if (kind->tag != DW_TAG_base_type) {
        return kind->tag == DW_TAG_pointer_type       ? SHOWN_POINTER
               : kind->tag == DW_TAG_enumeration_type ? SHOWN_UNSIGNED
                                                      : SHOWN_BITS;
    }
    const uint64_t encoding = type_number(&kind->entry, DW_AT_encoding);
    return encoding == DW_ATE_float                                      ? SHOWN_FLOAT
           : encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? SHOWN_SIGNED
                                                                         : SHOWN_UNSIGNED;
}

static char *list_bit_fields(type *kind, uint64_t offset, uint64_t size)
{
    g_autoptr(GString) list = g_string_new(NULL);
    FOR_EACH_CHILD (member, &kind->entry) {
        const uint64_t start = type_number(&member, DW_AT_data_bit_offset);
        const uint64_t end = start + type_number(&member, DW_AT_bit_size);
        if (type_has_members(kind) && dwarf_diename(&member) && start < end &&
            start < 8 * (offset + size) && end > 8 * offset) {
            g_string_append_printf(list, "%s`%s`", list->len ? ", " : "", dwarf_diename(&member));
        }
    }
    return list->len ? g_strdup(list->str) : NULL;
}

/* A field of a task's frame goes by the task's name: `blink.count`, or in a pool `worker#2.count`.
 */
static char *in_users_words(GString *name)
{
    char *const index = strstr(name->str, "_slots[");
    const char *const fields = index ? strchr(index, ']') : NULL;
    if (fields && g_str_has_prefix(fields, "].fields")) {
        const uint64_t slot = g_ascii_strtoull(strchr(index, '[') + 1, NULL, 10);
        g_autofree char *number = slot ? g_strdup_printf("#%" PRIu64, slot + 1) : g_strdup("");
        const gssize start = index - name->str;
        g_string_insert(g_string_erase(name, start, fields + 1 - index), start, number);
        g_string_replace(name, ".fields", "", 0);
    }
    return g_string_free(name, false);
}

variable_part variables_find(const variables *all, uint64_t address, uint64_t size)
{
    for (unsigned i = 0; i < all->statics->len; i++) {
        static_variable each = g_array_index(all->statics, static_variable, i);
        uint64_t offset = address - each.address;
        if (offset < each.kind.size) {
            GString *name = g_string_new(each.name);
            do {
                each.is_pawls |= each.kind.is_pawls;
            } while ((size || offset) && go_into(&each.kind, name, &offset, MAX(size, 1)));
            return (variable_part){
                in_users_words(name), offset,
                each.kind.size,       size == each.kind.size ? style_of(&each.kind) : SHOWN_BITS,
                each.is_pawls,        list_bit_fields(&each.kind, offset, size)};
        }
    }
    return (variable_part){.size = size, .shown = SHOWN_BITS};
}
