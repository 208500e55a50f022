#include "machine/image.h"

#include "machine.h"
#include "machine/board.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>

static Elf *file;
static GArray *all_symbols; /* Null until they are read. */

static void load_segment(const char *path, const GElf_Phdr *segment, memory_range flash,
                         uint8_t *bytes)
{
    const uint64_t offset = segment->p_paddr - flash.start;
    if (offset > flash.size || segment->p_filesz > flash.size - offset) {
        process_refuse("%s has bytes at 0x%08x, where the target `%s` has no flash", path,
                       (unsigned)segment->p_paddr, board.name);
    }
    const Elf_Data *data =
        elf_getdata_rawchunk(file, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_BYTE);
    if (!data) {
        process_refuse("%s is cut short", path);
    }
    memcpy(bytes + offset, data->d_buf, data->d_size);
}

void image_load(const char *path, memory_range flash)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        process_refuse("cannot read %s: %s", path, g_strerror(errno));
    }
    elf_version(EV_CURRENT);
    file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr header;
    size_t count;
    if (!gelf_getehdr(file, &header) || header.e_machine != EM_ARM || header.e_type != ET_EXEC ||
        elf_getphdrnum(file, &count) != 0) {
        process_refuse("%s is no ELF image for a Cortex-M; was it built for the target `%s`?", path,
                       board.name);
    }
    uint8_t *bytes = memory_map_code(flash);
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(file, (int)i, &segment) && segment.p_type == PT_LOAD && segment.p_filesz) {
            load_segment(path, &segment, flash, bytes);
        }
    }
}

typedef struct {
    const char *name;
    memory_range place; /* A function's start has the Thumb bit. */
    bool is_function;
} symbol_entry;

static const GArray *symbols(void)
{
    if (all_symbols) {
        return all_symbols;
    }
    all_symbols = g_array_new(false, false, sizeof(symbol_entry));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        GElf_Shdr header;
        Elf_Data *table = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB
                              ? elf_getdata(section, NULL)
                              : NULL;
        GElf_Sym symbol;
        for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
            const symbol_entry entry = {elf_strptr(file, header.sh_link, symbol.st_name),
                                        {(uint32_t)symbol.st_value, (uint32_t)symbol.st_size},
                                        GELF_ST_TYPE(symbol.st_info) == STT_FUNC};
            g_array_append_val(all_symbols, entry);
        }
    }
    return all_symbols;
}

/* The first that has the name or, without one, is a function at the address. */
static const char *find_symbol(const char *name, memory_range *place)
{
    for (unsigned i = 0; i < symbols()->len; i++) {
        const symbol_entry *each = &g_array_index(symbols(), symbol_entry, i);
        if (name ? !g_strcmp0(each->name, name)
                 : each->is_function && each->place.start == (place->start | 1)) {
            *place = each->place;
            return each->name;
        }
    }
    return NULL;
}

void image_add_ram_functions(void)
{
    for (unsigned i = 0; i < symbols()->len; i++) {
        const symbol_entry *each = &g_array_index(symbols(), symbol_entry, i);
        if (each->is_function) {
            memory_add_ram_function((memory_range){each->place.start & ~1U, each->place.size});
        }
    }
}

memory_range image_function(const char *name)
{
    memory_range place = {0};
    find_symbol(name, &place);
    return (memory_range){place.start & ~1U, place.size};
}

GArray *image_functions_named(const char *prefix)
{
    GArray *found = g_array_new(false, false, sizeof(uint32_t));
    for (unsigned i = 0; i < symbols()->len; i++) {
        const symbol_entry *each = &g_array_index(symbols(), symbol_entry, i);
        if (each->is_function && each->name && g_str_has_prefix(each->name, prefix)) {
            g_array_append_val(found, each->place.start);
        }
    }
    return found;
}

uint32_t image_symbol(const char *name)
{
    memory_range place = {0};
    find_symbol(name, &place);
    return place.start;
}

bool image_file_defines(const char *path, const char *symbol)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    const bool is_defined = image_symbol(symbol);
    g_clear_pointer(&all_symbols, g_array_unref);
    elf_end(g_steal_pointer(&file));
    close(descriptor);
    return is_defined;
}

const char *image_function_at(uint32_t address)
{
    return find_symbol(NULL, &(memory_range){.start = address});
}

Dwarf_CFI *image_unwind_tables(void)
{
    static Dwarf *dwarf;
    dwarf = dwarf ?: dwarf_begin_elf(file, DWARF_C_READ, NULL);
    return dwarf ? dwarf_getcfi(dwarf) : NULL;
}

static int compare_to_range(const void *address, const void *element)
{
    const job_code_range *range = element;
    return *(const uint32_t *)address < range->start ? -1
                                                     : *(const uint32_t *)address >= range->end;
}

code_owner image_code_owner(uint32_t address)
{
    const search_job *job = machine_given.job;
    const job_code_range *range =
        bsearch(&address, job->code_ranges, job->code_range_count, sizeof *range, compare_to_range);
    return range ? range->owner : CODE_OF_LIBRARY;
}
