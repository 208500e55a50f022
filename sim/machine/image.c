#include "machine/image.h"

#include "elf/debug.h"
#include "machine.h"
#include "machine/board.h"
#include "support/process.h"
#include "symbols.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>

/* As in models.ld. */
static const memory_range models_flash = {0x9F000000, 1 << 20}, models_ram = {0x9F100000, 1 << 20};

typedef struct {
    Elf *file;
    Dwarf *dwarf;
} elf_file;

static elf_file firmware, models;

static Elf *open_file(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        process_refuse("cannot read %s: %s", path, g_strerror(errno));
    }
    elf_version(EV_CURRENT);
    Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP_PRIVATE, NULL);
    GElf_Ehdr header;
    if (!gelf_getehdr(file, &header) || header.e_machine != EM_ARM || header.e_type != ET_EXEC) {
        process_refuse("%s is no ELF image for a Cortex-M; was it built for the target `%s`?", path,
                       board.name);
    }
    return file;
}

static const void *bytes_of(Elf *file, const GElf_Phdr *segment)
{
    const Elf_Data *data =
        elf_getdata_rawchunk(file, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_BYTE);
    if (!data) {
        process_refuse("the image is cut short");
    }
    return data->d_buf;
}

static void load_flash(Elf *file, const char *path, memory_range flash)
{
    uint8_t *bytes = memory_map_code(flash);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file, i, &segment); i++) {
        const uint64_t offset = segment.p_paddr - flash.start;
        if (segment.p_type != PT_LOAD || !segment.p_filesz) {
            continue;
        }
        if (offset > flash.size || segment.p_filesz > flash.size - offset) {
            process_refuse("%s has bytes at 0x%08x, where the target `%s` has no flash", path,
                           (unsigned)segment.p_paddr, board.name);
        }
        memcpy(bytes + offset, bytes_of(file, &segment), segment.p_filesz);
    }
}

void image_open(const char *path)
{
    firmware.file = open_file(path);
    symbols_add(firmware.file, false);
}

void image_load(const char *path, memory_range flash)
{
    image_open(path);
    load_flash(firmware.file, path, flash);
}

void image_load_models(const char *path)
{
    models.file = open_file(path);
    symbols_add(models.file, true);
    load_flash(models.file, path, models_flash);
    memory_map_ram(models_ram);
    image_reload_models();
}

void image_reload_models(void)
{
    GElf_Phdr segment;
    for (int i = 0; models.file && gelf_getphdr(models.file, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_vaddr >= models_ram.start) {
            g_autofree void *bytes = g_malloc0(segment.p_memsz);
            memory_read((uint32_t)segment.p_paddr, bytes, segment.p_filesz);
            memory_write((uint32_t)segment.p_vaddr, bytes, segment.p_memsz);
        }
    }
}

bool image_file_defines(const char *path, const char *name)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *file = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    symbols_add(file, false);
    const bool is_defined = image_symbol(name);
    symbols_forget();
    elf_end(file);
    close(descriptor);
    return is_defined;
}

static Dwarf *debug_of(elf_file *owner)
{
    return owner->dwarf = owner->dwarf ?: debug_open(owner->file);
}

Dwarf_CFI *image_unwind_tables(uint32_t address)
{
    const bool is_of_models = models.file && address - models_flash.start < models_flash.size;
    Dwarf *dwarf = debug_of(is_of_models ? &models : &firmware);
    return dwarf ? dwarf_getcfi(dwarf) : NULL;
}

Dwarf *image_debug_info(void)
{
    return debug_of(&firmware);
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
