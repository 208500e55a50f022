/* An ELF or UF2 file that is accepted fits the flash, and survives being written as UF2. A UF2 is
   accepted only if the boot ROM would write the same bytes. */
#include "fuzz.h"

#include "host/flash_image.h"

#include <elf.h>

enum { PAGE_SIZE = 256, BLOCK_SIZE = 512, NOT_FOR_FLASH = 1, HAS_FAMILY = 0x2000 };

#define FAMILY_ARM_SECURE 0xE48BFF59U

typedef struct {
    uint32_t magic[2], flags, address, size, number, count, family;
} block_header;

static const uint32_t program[2 * PAGE_SIZE / 4] = {0xFFFFDED3, 0x10210142};

static GByteArray *sound_uf2(void)
{
    return flash_image_to_uf2(&(GByteArray){(uint8_t *)program, sizeof program});
}

static GByteArray *sound_elf(void)
{
    const struct {
        Elf32_Ehdr file;
        Elf32_Phdr segments[2];
    } headers = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB},
         .e_machine = EM_ARM,
         .e_phoff = sizeof(Elf32_Ehdr),
         .e_phentsize = sizeof(Elf32_Phdr),
         .e_phnum = 2},
        {{PT_LOAD, sizeof headers, .p_paddr = FLASH_START, .p_filesz = 8},
         {PT_LOAD, sizeof headers, .p_paddr = FLASH_START + PAGE_SIZE, .p_filesz = 16}},
    };
    GByteArray *file = g_byte_array_append(g_byte_array_new(), (uint8_t *)&headers, sizeof headers);
    return g_byte_array_append(file, (const uint8_t *)program, 16);
}

/* It writes whole pages of its own family, and starts afresh if the count of blocks changes. */
static void check_against_rom(const GByteArray *file, const GByteArray *flash)
{
    g_autofree uint8_t *written = g_malloc0(flash->len);
    uint32_t count = 0;
    uint32_t taken = 0;
    for (size_t at = 0; at + BLOCK_SIZE <= file->len; at += BLOCK_SIZE) {
        const block_header *block = (const block_header *)(file->data + at);
        if (block->family == FAMILY_ARM_SECURE && block->size == PAGE_SIZE &&
            (block->flags & (HAS_FAMILY | NOT_FOR_FLASH)) == HAS_FAMILY &&
            block->address % PAGE_SIZE == 0 && block->number == taken) {
            require(!taken++ || block->count == count);
            count = block->count;
            require(block->address - FLASH_START <= flash->len - PAGE_SIZE);
            memcpy(written + (block->address - FLASH_START), block + 1, PAGE_SIZE);
        }
    }
    require(taken && taken == count && !memcmp(written, flash->data, flash->len));
}

void fuzz_one(fuzz_input input)
{
    g_autoptr(GByteArray) file = fuzz_take_number(&input, 1) % 2 ? sound_elf() : sound_uf2();
    const bool is_sound = !input.size;
    fuzz_spoil(file, input);
    g_autoptr(GError) error = NULL;
    g_autoptr(GByteArray) flash = flash_image_read(fuzz_file(file->data, file->len), &error);
    require(!flash != !error && (flash || !is_sound));
    if (!flash) {
        return;
    }
    require(flash->len > 0 && flash->len <= FLASH_SIZE && flash->len % PAGE_SIZE == 0);
    if (memcmp(file->data, ELFMAG, SELFMAG) != 0) {
        check_against_rom(file, flash);
    }
    if (flash->len <= 64 * PAGE_SIZE) { /* Larger ones only take longer. */
        g_autoptr(GByteArray) uf2 = flash_image_to_uf2(flash);
        g_autoptr(GByteArray) again = flash_image_read(fuzz_file(uf2->data, uf2->len), NULL);
        require(again && fuzz_is_same(again->data, again->len, flash->data, flash->len));
    }
}
