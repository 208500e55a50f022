#include "symbols.h"

#include "machine/image.h"

#include <gelf.h>

const symbol *symbols_begin, *symbols_end;

static GArray *all;

/* Without optimisation, gcc gives a static variable that starts as zero a size and no type. */
static bool is_variable(Elf *file, const GElf_Sym *entry)
{
    const int type = GELF_ST_TYPE(entry->st_info);
    GElf_Shdr section;
    return type == STT_OBJECT || (type == STT_NOTYPE && entry->st_size &&
                                  gelf_getshdr(elf_getscn(file, entry->st_shndx), &section) &&
                                  section.sh_flags & SHF_WRITE);
}

/* Models are linked against the image's symbols, and repeat them as absolute ones. */
static void add_table(Elf *file, Elf_Data *table, size_t names, bool is_of_models)
{
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(table, i, &entry); i++) {
        const char *name = elf_strptr(file, names, entry.st_name);
        const int type = GELF_ST_TYPE(entry.st_info);
        if (name && *name && *name != '$' && type != STT_FILE && entry.st_shndx != SHN_UNDEF &&
            !(is_of_models && entry.st_shndx == SHN_ABS)) {
            const symbol added = {name,
                                  {(uint32_t)entry.st_value, (uint32_t)entry.st_size},
                                  type == STT_FUNC,
                                  is_variable(file, &entry),
                                  GELF_ST_BIND(entry.st_info) == STB_WEAK,
                                  is_of_models};
            g_array_append_val(all, added);
        }
    }
}

void symbols_add(Elf *file, bool is_of_models)
{
    all = all ?: g_array_sized_new(false, false, sizeof(symbol), 1);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB) {
            add_table(file, elf_getdata(section, NULL), header.sh_link, is_of_models);
        }
    }
    symbols_begin = (const symbol *)all->data;
    symbols_end = symbols_begin + all->len;
}

void symbols_forget(void)
{
    g_clear_pointer(&all, g_array_unref);
    symbols_begin = symbols_end = NULL;
}

bool symbols_have_functions(void)
{
    FOR_EACH_SYMBOL(each)
    {
        if (each->is_function && !each->is_of_models) {
            return true;
        }
    }
    return false;
}

/* ---- By name ---- */

static memory_range place_of(const char *name)
{
    FOR_EACH_SYMBOL(each)
    {
        if (g_str_equal(each->name, name)) {
            return each->place;
        }
    }
    return (memory_range){0};
}

uint32_t image_symbol(const char *name)
{
    return place_of(name).start;
}

memory_range image_function(const char *name)
{
    const memory_range place = place_of(name);
    return (memory_range){place.start & ~1U, place.size};
}

GArray *image_functions_named(const char *prefix)
{
    GArray *found = g_array_new(false, false, sizeof(uint32_t));
    FOR_EACH_SYMBOL(each)
    {
        if (each->is_function && g_str_has_prefix(each->name, prefix)) {
            g_array_append_val(found, each->place.start);
        }
    }
    return found;
}

bool symbols_match(const char *symbol_name, const char *name)
{
    return g_str_has_prefix(symbol_name, name) &&
           (!symbol_name[strlen(name)] || symbol_name[strlen(name)] == '.');
}

memory_range symbols_variable(const char *name)
{
    FOR_EACH_SYMBOL(each)
    {
        if (each->is_object && symbols_match(each->name, name)) {
            return each->place;
        }
    }
    return (memory_range){0};
}

/* ---- By address ---- */

void image_add_ram_functions(void)
{
    FOR_EACH_SYMBOL(each)
    {
        if (each->is_function) {
            memory_add_ram_function((memory_range){each->place.start & ~1U, each->place.size});
        }
    }
}

const char *image_function_at(uint32_t address)
{
    FOR_EACH_SYMBOL(each)
    {
        if (each->is_function && each->place.start == (address | 1)) {
            return each->name;
        }
    }
    return NULL;
}

static uint32_t find_floor(uint32_t top)
{
    uint32_t floor = 0;
    FOR_EACH_SYMBOL(each)
    {
        const memory_range place = each->place;
        if (!each->is_object || !place.size || place.start >= top) {
            continue;
        }
        if (top - place.start <= place.size) {
            return place.start;
        }
        floor = MAX(floor, place.start + place.size);
    }
    return memory_ram_offset(floor, top - floor) >= 0 ? floor : 0;
}

uint32_t symbols_floor_below(uint32_t top)
{
    static GHashTable *known;
    known = known ?: g_hash_table_new(NULL, NULL);
    void *floor;
    if (!g_hash_table_lookup_extended(known, GUINT_TO_POINTER(top), NULL, &floor)) {
        floor = GUINT_TO_POINTER(find_floor(top));
        g_hash_table_insert(known, GUINT_TO_POINTER(top), floor);
    }
    return GPOINTER_TO_UINT(floor);
}
