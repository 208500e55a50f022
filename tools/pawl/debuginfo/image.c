#include "image.h"

#include "base/text.h"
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
    *built = (image){g_strdup(path), chip, descriptor, dwarf_begin(descriptor, DWARF_C_READ)};
    return built;
}

void image_close(image *built)
{
    dwarf_end(built->dwarf);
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
    return false;
}

/* By the folders of picolibc's and gcc's own trees. */
bool image_is_library_unit(Dwarf_Die *unit)
{
    const char *name = dwarf_diename(unit) ?: "";
    return strstr(name, "/newlib/") || strstr(name, "/libgcc/");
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

static void add_function(search *state, Dwarf_Die *function)
{
    g_autofree char *path = state->file ? image_source_path(&state->unit, state->file) : NULL;
    if (path && (state->keeps_own || !(image_is_own_source(state->built, path) ||
                                       image_is_library_unit(&state->unit)))) {
        /* clang gives some instructions no line. */
        if (!state->line) {
            dwarf_decl_line(function, &state->line);
        }
        const location found = {g_strdup(name_of(function)), text_path(path),
                                (unsigned)state->line};
        g_array_append_val(state->locations, found);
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

/* In C++ a function may lie within a namespace, a class or, as a lambda, another function. */
static bool find_code(Dwarf_Die *scope, uint64_t address, Dwarf_Die *found)
{
    FOR_EACH_CHILD (child, scope) {
        if (dwarf_haspc(&child, address) == 1) {
            *found = child;
            return true;
        }
    }
    const bool is_in_cxx = dwarf_diecu(scope, found, NULL, NULL) && is_cxx_unit(found);
    FOR_EACH_CHILD (child, scope) {
        if (is_in_cxx && find_code(&child, address, found)) {
            return true;
        }
    }
    return false;
}

static void search_scope(search *state, Dwarf_Die *scope)
{
    Dwarf_Die inner;
    if (find_code(scope, state->address, &inner)) {
        search_scope(state, &inner);
    }
    if (dwarf_tag(scope) == DW_TAG_subprogram || dwarf_tag(scope) == DW_TAG_inlined_subroutine) {
        add_function(state, scope);
    }
}

static void locate(const image *built, uint64_t address, bool keeps_own, GArray *locations)
{
    search state = {
        .built = built, .address = address, .keeps_own = keeps_own, .locations = locations};
    /* Units are tried in turn, as clang writes no index of their addresses. */
    for (Dwarf_CU *unit = NULL; built->dwarf && !dwarf_get_units(built->dwarf, unit, &unit, NULL,
                                                                 NULL, &state.unit, NULL);) {
        Dwarf_Line *line =
            dwarf_haspc(&state.unit, address) == 1 ? dwarf_getsrc_die(&state.unit, address) : NULL;
        if (line) {
            state.file = dwarf_linesrc(line, NULL, NULL);
            dwarf_lineno(line, &state.line);
            search_scope(&state, &state.unit);
            return;
        }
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

bool image_is_64_bit(const image *built)
{
    uint8_t class;
    return pread(built->descriptor, &class, sizeof class, EI_CLASS) == sizeof class &&
           class == ELFCLASS64;
}

uint64_t image_function(const image *built, const char *name)
{
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         built->dwarf && !dwarf_get_units(built->dwarf, unit, &unit, NULL, NULL, &entry, NULL);) {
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
