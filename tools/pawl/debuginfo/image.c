#include "image.h"

#include "base/text.h"
#include "elf/debug.h"
#include "foreign.h"
#include "types.h"

#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

image *image_open(const char *path, const target *chip, GError **error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        set_error(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    image *built = g_new(image, 1);
    elf_version(EV_CURRENT);
    Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    *built =
        (image){g_strdup(path), chip, descriptor, file, .dwarf = file ? debug_open(file) : NULL};
    return built;
}

void image_close(image *built)
{
    g_clear_pointer(&built->models, image_close);
    g_free(built->kernel_folder);
    dwarf_end(built->dwarf);
    elf_end(built->file);
    close(built->descriptor);
    g_free(built->path);
    g_free(built);
}

char *image_source_path(Dwarf_Die *unit, const char *path)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return g_canonicalize_filename(path, folder && g_path_is_absolute(folder) ? folder : NULL);
}

bool image_is_own_source(const image *built, const char *absolute_path)
{
    for (char **folder = built->chip->own_dirs; *folder; folder++) {
        if (g_str_has_prefix(absolute_path, *folder) && absolute_path[strlen(*folder)] == '/') {
            return true;
        }
    }
    return foreign_is_kernel_source(built, absolute_path);
}

/* By the folders of the C libraries' and gcc's own trees. */
bool image_is_library_unit(Dwarf_Die *unit)
{
    const char *name = dwarf_diename(unit) ?: "";
    return strstr(name, "/newlib/") || strstr(name, "/libgloss/") || strstr(name, "/libgcc/");
}

/* Much of the libraries of Rust and C++ is inlined. */
static bool is_library_source(const char *path)
{
    return strstr(path, "/library/core/src/") || strstr(path, "/include/c++/");
}

static void clear_location(void *entry)
{
    g_free(((location *)entry)->function);
    g_free(((location *)entry)->file);
}

GArray *locations_new(void)
{
    GArray *locations = g_array_new(false, false, sizeof(location));
    g_array_set_clear_func(locations, clear_location);
    return locations;
}

typedef struct {
    const image *built;
    Dwarf_Die unit;
    uint64_t address;
    const char *file; /* Where the function that is named next is at. */
    int line;
    bool keeps_own;
    GArray *locations;
} search;

/* gcc and clang each have a name for the function that a lambda converts to. */
static const char *name_of(Dwarf_Die *function)
{
    const char *name = dwarf_diename(function);
    return !g_strcmp0(name, "_FUN") || !g_strcmp0(name, "__invoke") ? "lambda" : name;
}

/* Assembly, and a function that the compiler has merged with its twin, may have no entry. */
static void add_function(search *state, Dwarf_Die *function)
{
    g_autofree char *path = state->file ? image_source_path(&state->unit, state->file) : NULL;
    g_autofree char *unit_path = image_source_path(&state->unit, dwarf_diename(&state->unit) ?: "");
    const bool is_users = path && !image_is_own_source(state->built, path) &&
                          !image_is_library_unit(&state->unit) && !is_library_source(path) &&
                          !foreign_is_kernel_source(state->built, unit_path);
    if (is_users || (path && state->keeps_own)) {
        /* clang gives some instructions no line. */
        if (!state->line) {
            dwarf_decl_line(function, &state->line);
        }
        const location found = {
            g_strdup(function ? name_of(function)
                              : foreign_function_around(state->built, state->address)),
            text_path(path), (unsigned)state->line, is_users};
        g_array_append_val(state->locations, found);
    }
    if (!function) {
        return;
    }
    Dwarf_Files *files;
    dwarf_getsrcfiles(&state->unit, &files, NULL);
    state->file = dwarf_filesrc(files, type_number(function, DW_AT_call_file), NULL, NULL);
    state->line = (int)type_number(function, DW_AT_call_line);
}

static bool is_cxx_unit(Dwarf_Die *unit)
{
    const int language = dwarf_srclang(unit);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_11 ||
           language == DW_LANG_C_plus_plus_14;
}

/* A function that the linker has dropped starts at 0. */
static bool holds_code(Dwarf_Die *scope, uint64_t address)
{
    Dwarf_Addr start;
    return dwarf_haspc(scope, address) == 1 && (dwarf_lowpc(scope, &start) != 0 || start);
}

/* Returns whether a function within it holds the address. In C++ one may lie within a class or, as
   a lambda, within another function. */
static bool search_scope(search *state, Dwarf_Die *scope)
{
    FOR_EACH_CHILD (child, scope) {
        const int tag = dwarf_tag(&child);
        if (holds_code(&child, state->address)) {
            search_scope(state, &child);
            if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
                add_function(state, &child);
            }
            return true;
        }
        if ((tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
             is_cxx_unit(&state->unit)) &&
            search_scope(state, &child)) {
            return true;
        }
    }
    return false;
}

static void locate(const image *built, uint64_t address, bool keeps_own, GArray *locations)
{
    /* Units are tried in turn, as clang writes no index of their addresses. */
    FOR_EACH_UNIT (unit, built->dwarf) {
        Dwarf_Line *line =
            dwarf_haspc(&unit, address) == 1 ? dwarf_getsrc_die(&unit, address) : NULL;
        if (line) {
            search state = {built, unit, address, .keeps_own = keeps_own, .locations = locations};
            state.file = dwarf_linesrc(line, NULL, NULL);
            dwarf_lineno(line, &state.line);
            if (!search_scope(&state, &state.unit) && built->is_foreign) {
                add_function(&state, NULL);
            }
            return;
        }
    }
    const unsigned before = locations->len;
    if (built->models) {
        locate(built->models, address, keeps_own, locations);
    }
    if (built->is_foreign && before == locations->len && address && (keeps_own || !built->dwarf)) {
        const location found = foreign_locate_by_symbol(built, address);
        g_array_append_val(locations, found);
    }
}

void image_locate(const image *built, uint64_t address, GArray *locations)
{
    locate(built, address, false, locations);
}

void image_locate_all(const image *built, uint64_t address, GArray *locations)
{
    locate(built, address, true, locations);
}

char *image_place(const char *file, unsigned line)
{
    return line ? g_strdup_printf("%s:%u", file, line) : g_strdup(file);
}

bool image_is_64_bit(const image *built)
{
    uint8_t class;
    return pread(built->descriptor, &class, sizeof class, EI_CLASS) == sizeof class &&
           class == ELFCLASS64;
}

uint64_t image_function(const image *built, const char *name)
{
    FOR_EACH_UNIT (entry, built->dwarf) {
        FOR_EACH_CHILD (child, &entry) {
            Dwarf_Addr address;
            if (dwarf_tag(&child) == DW_TAG_subprogram && !g_strcmp0(dwarf_diename(&child), name) &&
                dwarf_entrypc(&child, &address) == 0) {
                return address;
            }
        }
    }
    return 0;
}
