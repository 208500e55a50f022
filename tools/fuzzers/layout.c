/* A foreign image that is accepted has its vector table and its stack in memory, and all of its
   bytes in the file. The input also serves as attributes, and as a declaration. */
#include "fuzz.h"

#include "elf/layout.h"

#include <elf.h>

enum { FLASH = 0x08000000, RAM = 0x20000000, STACK_TOP = RAM + 0x2000 };

typedef struct {
    Elf32_Ehdr file;
    Elf32_Phdr segments[2];
    uint32_t text[4], data;
    uint8_t attributes[20];
    Elf32_Sym symbols[2];
    char names[12];
    Elf32_Shdr sections[7];
} sound_elf;

#define AT(field) offsetof(sound_elf, field), sizeof((sound_elf){0}.field)

static const sound_elf sound = {
    {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
     .e_type = ET_EXEC,
     .e_machine = EM_ARM,
     .e_entry = FLASH + 9,
     .e_phoff = offsetof(sound_elf, segments),
     .e_shoff = offsetof(sound_elf, sections),
     .e_ehsize = sizeof(Elf32_Ehdr),
     .e_phentsize = sizeof(Elf32_Phdr),
     .e_phnum = 2,
     .e_shentsize = sizeof(Elf32_Shdr),
     .e_shnum = 7},
    {{PT_LOAD, offsetof(sound_elf, text), FLASH, FLASH, 16, 16, PF_R | PF_X, 4},
     {PT_LOAD, offsetof(sound_elf, data), RAM, FLASH + 16, 4, 64, PF_R | PF_W, 4}},
    {STACK_TOP, FLASH + 9, 0xE7FE, 0},
    1,
    {'A', 19, 0, 0, 0, 'a', 'e', 'a', 'b', 'i', 0, 1, 9, 0, 0, 0, 6, 10, 7, 'M'},
    {{0}, {.st_name = 1, .st_value = FLASH + 9, .st_info = STT_FUNC, .st_shndx = 1}},
    "\0pawl_resex",
    {{0},
     {0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, FLASH, AT(text), .sh_addralign = 4},
     {0, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, RAM, AT(data), .sh_addralign = 4},
     {0, SHT_NOBITS, SHF_ALLOC | SHF_WRITE, RAM + 4, 0, 60, .sh_addralign = 4},
     {0, SHT_ARM_ATTRIBUTES, 0, 0, AT(attributes), .sh_addralign = 1},
     {0, SHT_SYMTAB, 0, 0, AT(symbols), .sh_link = 6, .sh_entsize = sizeof(Elf32_Sym)},
     {0, SHT_STRTAB, 0, 0, AT(names), .sh_addralign = 1}},
};

static const layout_region *region_at(const GArray *regions, uint32_t address)
{
    for (unsigned i = 0; i < regions->len; i++) {
        const layout_region *each = &g_array_index(regions, layout_region, i);
        if (address - each->start < each->size) {
            return each;
        }
    }
    return NULL;
}

static void check_regions(const layout *image)
{
    g_autoptr(GArray) regions = layout_regions(image, NULL, 0);
    uint64_t end = 0;
    for (unsigned i = 0; i < regions->len; i++) {
        const layout_region *each = &g_array_index(regions, layout_region, i);
        require(each->start >= end && each->size &&
                (each->start | each->size) % LAYOUT_PAGE_SIZE == 0);
        end = (uint64_t)each->start + each->size;
    }
    require(end <= LAYOUT_END && region_at(regions, image->vector_table));
    require(region_at(regions, image->stack_top - 1)->is_ram);

    size_t size;
    const uint8_t *file = g_bytes_get_data(image->file, &size);
    for (unsigned i = 0; i < image->pieces->len; i++) {
        const layout_piece *each = &g_array_index(image->pieces, layout_piece, i);
        require(!each->bytes || (size_t)(each->bytes - file) + each->size <= size);
        require(region_at(regions, each->load_address + each->size - 1));
        require(!each->has_variables || region_at(regions, each->address + each->size - 1)->is_ram);
    }
}

void fuzz_one(fuzz_input input)
{
    core_of_attributes(input.bytes, input.size);

    const bool is_sound = !input.size;
    g_autoptr(GByteArray) file =
        g_byte_array_append(g_byte_array_new(), (const uint8_t *)&sound, sizeof sound);
    fuzz_spoil(file, input);
    g_autoptr(GError) error = NULL;
    g_autoptr(layout) image = layout_read(fuzz_file(file->data, file->len), &error);
    require(!image != !error);
    require(!is_sound || (image && image->is_foreign && image->core == &cores[CORE_M3] &&
                          image->vector_table == FLASH && image->stack_top == STACK_TOP));
    if (image && image->is_foreign) {
        check_regions(image);
    }
}
