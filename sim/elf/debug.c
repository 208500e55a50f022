#include "elf/debug.h"

#include <gelf.h>
#include <glib.h>

static const uint32_t dropped = DEBUG_DROPPED_CODE;

static uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Each sequence of lines begins with DW_LNE_set_address. */
static void move_lines(uint8_t *bytes, size_t size)
{
    static const uint8_t set_to_zero[] = {0, 5, 2, 0, 0, 0, 0};
    for (uint8_t *found = bytes; (found = memmem(found, size - (size_t)(found - bytes), set_to_zero,
                                                 sizeof set_to_zero));) {
        found = mempcpy(found + sizeof set_to_zero - sizeof dropped, &dropped, sizeof dropped);
    }
}

/* An entry has its length, its CIE or all ones, and then its first address. */
static void move_frames(uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at + 12 <= size; at += 4 + (size_t)word_at(bytes + at)) {
        if (word_at(bytes + at + 4) != UINT32_MAX && !word_at(bytes + at + 8)) {
            memcpy(bytes + at + 8, &dropped, sizeof dropped);
        }
    }
}

/* libdw has unpacked the sections by now, and has yet to read them. */
Dwarf *debug_open(Elf *file)
{
    Dwarf *dwarf = dwarf_begin_elf(file, DWARF_C_READ, NULL);
    GElf_Ehdr top;
    size_t names;
    if (!dwarf || !gelf_getehdr(file, &top) || top.e_machine != EM_ARM ||
        elf_getshdrstrndx(file, &names) != 0) {
        return dwarf;
    }
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(file, names, header.sh_name);
        void (*const move)(uint8_t *, size_t) = !g_strcmp0(name, ".debug_line")    ? move_lines
                                                : !g_strcmp0(name, ".debug_frame") ? move_frames
                                                                                   : NULL;
        const Elf_Data *data = move ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf) {
            move(data->d_buf, data->d_size);
        }
    }
    return dwarf;
}
