#include "foreign.h"

#include "types.h"

#include <gelf.h>
#include <inttypes.h>

static bool switches_tasks(Dwarf_Die *unit)
{
    FOR_EACH_CHILD (child, unit) {
        if (!g_strcmp0(dwarf_diename(&child), "vTaskSwitchContext")) {
            return true;
        }
    }
    return false;
}

void foreign_adopt(image *built)
{
    built->is_foreign = true;
    FOR_EACH_UNIT (entry, built->dwarf) {
        g_autofree char *path = image_source_path(&entry, dwarf_diename(&entry) ?: "");
        if (g_str_has_suffix(path, "/tasks.c") && switches_tasks(&entry)) {
            built->kernel_folder = g_strndup(path, strlen(path) - strlen("tasks.c"));
            return;
        }
    }
}

bool foreign_is_kernel_source(const image *built, const char *absolute_path)
{
    static const char *const in_its_folder[] = {
        "tasks.c",        "queue.c",         "list.c",     "timers.c",
        "event_groups.c", "stream_buffer.c", "croutine.c", NULL,
    };
    static const char *const anywhere[] = {
        "port.c",   "portasm.c", "portmacro.h", "portmacrocommon.h", "heap_1.c",    "heap_2.c",
        "heap_3.c", "heap_4.c",  "heap_5.c",    "cmsis_os.c",        "cmsis_os2.c", NULL,
    };
    const char *folder = built->kernel_folder;
    return folder && (g_strv_contains(anywhere, strrchr(absolute_path, '/') + 1) ||
                      (g_str_has_prefix(absolute_path, folder) &&
                       g_strv_contains(in_its_folder, absolute_path + strlen(folder))));
}

const char *foreign_function_around(const image *built, uint64_t address)
{
    Elf *file = built->file;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file, section)) && gelf_getshdr(section, &header);) {
        Elf_Data *table = header.sh_type == SHT_SYMTAB ? elf_getdata(section, NULL) : NULL;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                address - (symbol.st_value & ~UINT64_C(1)) < MAX(symbol.st_size, 1)) {
                return elf_strptr(file, header.sh_link, symbol.st_name);
            }
        }
    }
    return NULL;
}

location foreign_locate_by_symbol(const image *built, uint64_t address)
{
    char *place = g_strdup_printf("0x%08" PRIx64, address);
    return (location){g_strdup(foreign_function_around(built, address) ?: place), place, 0,
                      !built->dwarf};
}

unsigned foreign_own_frame(const image *built, const GArray *frames, const char *outermost)
{
    const location *all = (const location *)frames->data;
    unsigned own = 0;
    while (own + 1 < frames->len && g_strcmp0(all[own].function, outermost) != 0 &&
           !(built->kernel_folder && all[own].is_users)) {
        own++;
    }
    return all[own].is_users ? own : 0;
}

char *foreign_describe_place(const image *built, const GArray *frames, const char *outermost,
                             bool adds_kernels_line)
{
    if (!frames->len) {
        return NULL;
    }
    const unsigned index = foreign_own_frame(built, frames, outermost);
    const location *own = &g_array_index(frames, location, index);
    g_autofree char *place = image_place(own->file, own->line);
    if (!index || !own[-1].function) {
        return g_strconcat(" at ", place, NULL);
    }
    g_autofree char *inner = image_place(own[-1].file, own[-1].line);
    return g_strconcat(" at ", place, ", in `", own[-1].function, "`",
                       adds_kernels_line ? " at " : NULL, inner, NULL);
}
