#include "part_library.h"

#include "base/text.h"
#include "build.h"

#include <pawl/harness/part_kinds.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <unistd.h>

/* A search could not save or restore such a variable. */
static char *find_static_variable(Elf *file)
{
    size_t section_names;
    elf_getshdrstrndx(file, &section_names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));) {
        GElf_Shdr table;
        Elf_Data *symbols = gelf_getshdr(section, &table) && table.sh_type == SHT_SYMTAB
                                ? elf_getdata(section, NULL)
                                : NULL;
        GElf_Sym symbol;
        for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
            GElf_Shdr home;
            const char *place =
                symbol.st_size && gelf_getshdr(elf_getscn(file, symbol.st_shndx), &home)
                    ? elf_strptr(file, section_names, home.sh_name)
                    : NULL;
            if (place && g_strv_contains(WORDS(".data", ".bss", ".tdata", ".tbss"), place)) {
                const char *name = elf_strptr(file, table.sh_link, symbol.st_name) ?: "";
                return g_strndup(name, strcspn(name, "."));
            }
        }
    }
    return NULL;
}

static bool has_no_statics(const char *library, GError **error)
{
    const int descriptor = open(library, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    g_autofree char *name = file ? find_static_variable(file) : NULL;
    elf_end(file);
    close(descriptor);
    return !name || fail(error,
                         "it has the variable `%s`; keep that in the part's state, or make "
                         "it const",
                         name);
}

static bool is_sound_control(const pawl_part_kind *kind, const pawl_control *control,
                             GError **error)
{
    static const char *const taken[] = {"type", "sda", "scl", "address", "faults", "sck", "mosi",
                                        "miso", "cs",  "tx",  "rx",      "baud",   NULL};
    if (strlen(control->name) > PART_CONTROL_NAME_MAX ||
        g_strv_contains(kind->bus == PAWL_ON_PINS ? WORDS("type") : taken, control->name)) {
        return fail(error, "a control cannot be named `%s`", control->name);
    }
    const bool is_field = !control->get;
    if (is_field ? !control->count || control->set || control->bounds ||
                       control->offset + (size_t)control->count * sizeof(int32_t) > kind->size
                 : (!control->set && control->access != PAWL_READ_ONLY) ||
                       (!control->count && !control->bounds) || pawl_control_is_fixed(control)) {
        return fail(error,
                    "its control `%s` is neither an int32_t within the kind's `size`, nor has it "
                    "a `count`, a `get` and a `set`",
                    control->name);
    }
    if (control->unit > PAWL_UNIT_PPM) {
        return fail(error, "its control `%s` has a `unit` that is no pawl_unit", control->name);
    }
    return control->least <= control->most ||
           fail(error, "its control `%s` has a `most` below its `least`", control->name);
}

static bool is_sound(const pawl_part_kind *kind, GError **error)
{
    if (!kind->name || !*kind->name || kind->bus > PAWL_ON_SERIAL) {
        return fail(error, "its kind needs a `name`, and a `bus` of pawl_bus_kind");
    }
    if (pawl_controls_count(kind) > PAWL_CONTROLS_MAX) {
        return fail(error, "it has more controls than the limit of %d", PAWL_CONTROLS_MAX);
    }
    for (unsigned i = 0; i < pawl_controls_count(kind); i++) {
        if (!is_sound_control(kind, &kind->controls[i], error)) {
            return false;
        }
    }
    return true;
}

static char *build_library(const char *source, GError **error)
{
    if (access(source, R_OK) != 0) {
        set_error(error, "%s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(target) host = target_load(TARGET_PART, error);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    g_ptr_array_add(files, (char *)source);
    g_autoptr(GString) warnings = g_string_new(NULL);
    char *library =
        host ? build_firmware(&(firmware){.files = files, .flags = flags}, host, warnings, error)
             : NULL;
    fputs(warnings->str, stderr);
    return library;
}

/* Many scenarios may share one. */
const pawl_part_kind *part_library_load(const char *source, char **library, GError **error)
{
    static GHashTable *built;
    built = built ?: g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(built, source)) {
        g_autofree char *path = build_library(source, error);
        if (!path || !has_no_statics(path, error)) {
            return NULL;
        }
        g_hash_table_insert(built, g_strdup(source), g_steal_pointer(&path));
    }
    *library = g_strdup(g_hash_table_lookup(built, source));
    void *opened = dlopen(*library, RTLD_NOW);
    const pawl_part_kind *const *kind = opened ? dlsym(opened, "pawl_kind_of_file") : NULL;
    if (!kind) {
        set_error(error, "%s", opened ? "it has no PAWL_PART" : dlerror());
    }
    return kind && is_sound(*kind, error) ? *kind : NULL;
}
