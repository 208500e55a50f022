#include "flash_image.h"

#include <elf.h>

#define refuse(error, ...) (g_set_error(error, PICO2_ERROR, 0, __VA_ARGS__), false)

#define UF2_MAGIC_FIRST 0x0A324655U
#define UF2_MAGIC_SECOND 0x9E5D5157U
#define UF2_MAGIC_LAST 0x0AB16F30U
#define FAMILY_ARM_SECURE 0xE48BFF59U
#define FAMILY_ABSOLUTE 0xE48BFF57U
#define EXTENSION_IGNORE_BLOCK 0x9957E304U

enum { PAGE_SIZE = 256, BOOT_SEARCH_SIZE = 4096 };
enum { NOT_FOR_FLASH = 1, HAS_FAMILY = 0x2000, HAS_EXTENSIONS = 0x8000 };

typedef struct {
    uint32_t magic[2], flags, address, size, number, count, family;
    uint8_t page[PAGE_SIZE];
    uint32_t extensions[55];
    uint32_t last_magic;
} uf2_block;
G_STATIC_ASSERT(sizeof(uf2_block) == 512 && G_BYTE_ORDER == G_LITTLE_ENDIAN);

static bool place(GByteArray *flash, uint32_t address, const void *bytes, size_t size,
                  GError **error)
{
    if (address < FLASH_START || address - FLASH_START + size > FLASH_SIZE) {
        return refuse(error, "it has data at 0x%08x, outside a Pico 2's flash", address);
    }
    const size_t end = address - FLASH_START + size;
    const size_t before = flash->len;
    if (end > before) {
        g_byte_array_set_size(flash, (unsigned)((end + PAGE_SIZE - 1) / PAGE_SIZE * PAGE_SIZE));
        memset(flash->data + before, 0, flash->len - before);
    }
    memcpy(flash->data + end - size, bytes, size);
    return true;
}

static bool load_elf(GByteArray *flash, const char *file, size_t size, GError **error)
{
    const Elf32_Ehdr *header = (const Elf32_Ehdr *)file;
    if (size < sizeof *header || header->e_ident[EI_CLASS] != ELFCLASS32 ||
        header->e_machine != EM_ARM) {
        return refuse(error, "it is not built for a 32-bit Arm core");
    }
    for (size_t i = 0; i < header->e_phnum; i++) {
        Elf32_Phdr segment;
        const size_t at = header->e_phoff + i * sizeof segment;
        if (at + sizeof segment > size) {
            return refuse(error, "it is cut short");
        }
        memcpy(&segment, file + at, sizeof segment);
        if (segment.p_type != PT_LOAD || !segment.p_filesz) {
            continue;
        }
        if ((size_t)segment.p_offset + segment.p_filesz > size) {
            return refuse(error, "it is cut short");
        }
        if (!place(flash, segment.p_paddr, file + segment.p_offset, segment.p_filesz, error)) {
            return false;
        }
    }
    return true;
}

/* The boot ROM passes over any other block. */
static bool is_program_page(const uf2_block *block)
{
    return (block->flags & (HAS_FAMILY | NOT_FOR_FLASH)) == HAS_FAMILY &&
           block->family == FAMILY_ARM_SECURE && block->size == PAGE_SIZE &&
           block->address % PAGE_SIZE == 0;
}

static bool load_uf2(GByteArray *flash, const char *file, size_t size, GError **error)
{
    const uf2_block *blocks = (const uf2_block *)file;
    uint32_t loaded = 0;
    uint32_t count = 1;
    for (size_t i = 0; i < size / sizeof *blocks; i++) {
        const uf2_block *block = &blocks[i];
        if (block->magic[0] != UF2_MAGIC_FIRST || block->magic[1] != UF2_MAGIC_SECOND ||
            block->last_magic != UF2_MAGIC_LAST) {
            return refuse(error, "it is neither an ELF file nor a sound UF2");
        }
        if (is_program_page(block) && block->number == loaded) {
            if (loaded++ && block->count != count) {
                return refuse(error, "its blocks disagree on how many there are");
            }
            count = block->count;
            if (!place(flash, block->address, block->page, PAGE_SIZE, error)) {
                return false;
            }
        }
    }
    return loaded == count || refuse(error, "it is no whole UF2 for the RP2350's Arm cores");
}

bool flash_image_boots(const uint8_t *flash, size_t size, GError **error)
{
    static const uint32_t secure_arm_executable[] = {0xFFFFDED3, 0x10210142};
    return (size && memmem(flash, MIN(size, BOOT_SEARCH_SIZE), secure_arm_executable,
                           sizeof secure_arm_executable)) ||
           refuse(error, "it has no IMAGE_DEF block; was it built for the Pico 2?");
}

GByteArray *flash_image_read(const char *path, GError **error)
{
    g_autofree char *file = NULL;
    size_t size;
    if (!g_file_get_contents(path, &file, &size, error)) {
        return NULL;
    }
    g_autoptr(GByteArray) flash = g_byte_array_new();
    if (!(g_str_has_prefix(file, ELFMAG) ? load_elf : load_uf2)(flash, file, size, error) ||
        !flash_image_boots(flash->data, flash->len, error)) {
        g_prefix_error(error, "%s cannot run on a Pico 2: ", path);
        return NULL;
    }
    return g_steal_pointer(&flash);
}

static uf2_block new_block(uint32_t family, uint32_t address, uint32_t number, uint32_t count)
{
    return (uf2_block){.magic = {UF2_MAGIC_FIRST, UF2_MAGIC_SECOND},
                       .flags = HAS_FAMILY,
                       .address = address,
                       .size = PAGE_SIZE,
                       .number = number,
                       .count = count,
                       .family = family,
                       .last_magic = UF2_MAGIC_LAST};
}

/* Erratum E10: with a partition table in flash, the first chips' ROM takes a UF2 only if it begins
   with a block of the absolute family. This is one of two, so that it never completes. */
static uf2_block erratum_block(void)
{
    uf2_block block = new_block(FAMILY_ABSOLUTE, 0x10FFFF00, 0, 2);
    block.flags |= HAS_EXTENSIONS;
    block.extensions[0] = EXTENSION_IGNORE_BLOCK;
    memset(block.page, 0xEF, PAGE_SIZE);
    return block;
}

GByteArray *flash_image_to_uf2(const GByteArray *flash)
{
    uf2_block block = erratum_block();
    GByteArray *uf2 = g_byte_array_append(g_byte_array_new(), (uint8_t *)&block, sizeof block);
    const uint32_t count = flash->len / PAGE_SIZE;
    for (uint32_t i = 0; i < count; i++) {
        block = new_block(FAMILY_ARM_SECURE, FLASH_START + i * PAGE_SIZE, i, count);
        memcpy(block.page, flash->data + i * PAGE_SIZE, PAGE_SIZE);
        g_byte_array_append(uf2, (uint8_t *)&block, sizeof block);
    }
    return uf2;
}
