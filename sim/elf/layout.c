#include "elf/layout.h"

#include <gelf.h>

enum { PIECES_MAX = 1024, TABLE_ALIGNMENT = 128, LEAST_STACK_TOP = 64 };

#define refuse(error, ...)                                                                         \
    (g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, __VA_ARGS__), false)

#define CUT_SHORT "the ELF file is cut short"

typedef struct {
    layout *image;
    Elf *elf;
    const uint8_t *bytes;
    size_t size;
    GElf_Ehdr header;
    GArray *segments; /* Those that are loaded. */
    bool has_pawls_reset;
    Elf_Data *symbols; /* Or null. */
} reading;

void layout_free(layout *image)
{
    g_array_unref(image->pieces);
    g_bytes_unref(image->file);
    g_free(image);
}

static bool holds(const reading *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

/* ---- Headers ---- */

static bool read_header(reading *file, GError **error)
{
    const GElf_Ehdr *header = &file->header;
    if (file->size >= sizeof(Elf64_Ehdr) && !gelf_getehdr(file->elf, &file->header)) {
        return refuse(error, "the ELF file is damaged");
    }
    if (!header->e_ehsize ||
        !holds(file, header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize) ||
        !holds(file, header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize)) {
        return refuse(error, CUT_SHORT);
    }
    if (header->e_machine == EM_386 || header->e_machine == EM_X86_64 ||
        header->e_machine == EM_AARCH64) {
        return true; /* It may be for the native simulator. */
    }
    if (header->e_machine != EM_ARM || header->e_ident[EI_CLASS] != ELFCLASS32 ||
        header->e_ident[EI_DATA] != ELFDATA2LSB) {
        return refuse(error, "the ELF file is not for a little-endian Cortex-M");
    }
    return header->e_type == ET_EXEC ||
           refuse(error, "the ELF file is an object or a library, and no linked image");
}

static bool read_segments(reading *file, GError **error)
{
    GElf_Phdr segment;
    for (int i = 0; i < file->header.e_phnum && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type != PT_LOAD) {
            continue;
        }
        if (segment.p_filesz && !holds(file, segment.p_offset, segment.p_filesz)) {
            return refuse(error, CUT_SHORT);
        }
        if (file->segments->len == PIECES_MAX) {
            return refuse(error, "the image has more than %d segments", PIECES_MAX);
        }
        g_array_append_val(file->segments, segment);
    }
    return true;
}

/* ---- Pieces ---- */

static bool add_piece(reading *file, layout_piece piece, GError **error)
{
    const uint32_t highest = MAX(piece.address, piece.load_address);
    if (!piece.size) {
        return true;
    }
    if ((uint64_t)highest + piece.size > LAYOUT_END) {
        return refuse(error, "the image has bytes at 0x%08x, where a Cortex-M has no memory",
                      MAX(highest, LAYOUT_END));
    }
    g_array_append_val(file->image->pieces, piece);
    return file->image->pieces->len <= PIECES_MAX ||
           refuse(error, "the image has more than %d sections", PIECES_MAX);
}

static const GElf_Phdr *segment_of(const reading *file, const GElf_Shdr *section)
{
    for (unsigned i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *each = &g_array_index(file->segments, GElf_Phdr, i);
        if (section->sh_offset - each->p_offset < each->p_filesz) {
            return each;
        }
    }
    return NULL;
}

/* Lists of constructors are marked as writable, even where they lie in flash. */
static bool add_section(reading *file, const GElf_Shdr *section, GError **error)
{
    const GElf_Phdr *segment = section->sh_type == SHT_NOBITS ? NULL : segment_of(file, section);
    layout_piece piece = {
        .address = (uint32_t)section->sh_addr,
        .load_address =
            (uint32_t)(segment ? segment->p_paddr + section->sh_offset - segment->p_offset
                               : section->sh_addr),
        .size = (uint32_t)section->sh_size,
        .bytes = segment ? file->bytes + section->sh_offset : NULL,
        .has_code = section->sh_flags & SHF_EXECINSTR && segment,
    };
    const bool is_list =
        section->sh_type >= SHT_INIT_ARRAY && section->sh_type <= SHT_PREINIT_ARRAY;
    piece.has_variables = !segment || (section->sh_flags & SHF_WRITE && !is_list);
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    const char *name = elf_strptr(file->elf, names, section->sh_name);
    piece.is_unset = piece.has_variables && name && !g_str_equal(name, ".bss") &&
                     (!segment || piece.address != piece.load_address);
    return add_piece(file, piece, error);
}

static bool add_segment(reading *file, const GElf_Phdr *segment, GError **error)
{
    const uint32_t address = (uint32_t)segment->p_vaddr, loaded = (uint32_t)segment->p_filesz;
    const bool has_code = segment->p_flags & PF_X;
    const bool is_in_place = segment->p_vaddr == segment->p_paddr;
    const layout_piece contents = {address,
                                   (uint32_t)segment->p_paddr,
                                   loaded,
                                   loaded ? file->bytes + segment->p_offset : NULL,
                                   segment->p_flags & PF_W && !(has_code && is_in_place),
                                   has_code,
                                   false};
    const layout_piece zeros = {address + loaded, address + loaded,
                                MAX((uint32_t)segment->p_memsz, loaded) - loaded,
                                .has_variables = true};
    return add_piece(file, contents, error) && add_piece(file, zeros, error);
}

static void read_symbols(reading *file, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf_Data *table = file->symbols = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        file->image->has_symbols |= GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
        file->has_pawls_reset |=
            !g_strcmp0(elf_strptr(file->elf, header->sh_link, symbol.st_name), "pawl_reset");
    }
}

/* An image that has no variables to copy may be one for a loader, which clears .bss. One that has
   some starts from flash, so its own code must. */
static void leave_zeros_to_start_up(layout *image)
{
    layout_piece *pieces = (layout_piece *)image->pieces->data;
    bool copies = false;
    for (unsigned i = 0; i < image->pieces->len; i++) {
        copies |= pieces[i].is_unset && pieces[i].bytes;
    }
    for (unsigned i = 0; i < image->pieces->len; i++) {
        pieces[i].is_unset |= copies && !pieces[i].bytes;
    }
}

static bool read_pieces(reading *file, GError **error)
{
    layout *image = file->image;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header);) {
        if (header.sh_type != SHT_NOBITS && !holds(file, header.sh_offset, header.sh_size)) {
            return refuse(error, CUT_SHORT);
        }
        if (header.sh_type == SHT_ARM_ATTRIBUTES) {
            image->core = core_of_attributes(file->bytes + header.sh_offset, header.sh_size);
        } else if (header.sh_type == SHT_SYMTAB && !image->has_symbols) {
            read_symbols(file, section, &header);
        } else if (header.sh_flags & SHF_ALLOC && !add_section(file, &header, error)) {
            return false;
        }
    }
    leave_zeros_to_start_up(image);
    const bool has_sections = image->pieces->len;
    for (unsigned i = 0; !has_sections && i < file->segments->len; i++) {
        if (!add_segment(file, &g_array_index(file->segments, GElf_Phdr, i), error)) {
            return false;
        }
    }
    return true;
}

/* Stripped, it is known by the instruction of <pawl/harness/host_call.h>. */
static bool is_pawls(const reading *file)
{
    static const uint8_t host_call[] = {0xAF, 0xF3, 0xFD, 0x80};
    return file->image->has_symbols
               ? file->has_pawls_reset
               : memmem(file->bytes, file->size, host_call, sizeof host_call) != NULL;
}

/* ---- The vector table ---- */

static uint32_t word_at(const layout_piece *piece, uint32_t offset)
{
    uint32_t word;
    memcpy(&word, piece->bytes + offset, sizeof word);
    return word;
}

static bool is_code(const layout *image, uint32_t address)
{
    for (unsigned i = 0; i < image->pieces->len; i++) {
        const layout_piece *each = &g_array_index(image->pieces, layout_piece, i);
        if (each->has_code && address - each->address < each->size) {
            return true;
        }
    }
    return false;
}

static bool looks_like_table(const layout *image, const layout_piece *piece, uint32_t offset)
{
    const uint32_t stack_top = word_at(piece, offset), reset = word_at(piece, offset + 4);
    return stack_top % 4 == 0 && stack_top >= LEAST_STACK_TOP && stack_top <= LAYOUT_END &&
           reset & 1 && is_code(image, reset - 1);
}

/* The lowest that leads to the ELF file's entry point, as a boot loader's header may come first; or
   else the lowest with which a piece starts. */
static bool find_vector_table(layout *image, uint32_t entry)
{
    layout_piece *holder = NULL;
    uint64_t best = UINT64_MAX;
    for (unsigned i = 0; i < image->pieces->len; i++) {
        layout_piece *each = &g_array_index(image->pieces, layout_piece, i);
        for (uint32_t offset = -each->load_address % TABLE_ALIGNMENT;
             each->bytes && offset + 8 <= each->size; offset += TABLE_ALIGNMENT) {
            const bool has_entry = word_at(each, offset + 4) == (entry | 1);
            const uint64_t rank = (uint64_t)!has_entry << 32 | (each->load_address + offset);
            if ((has_entry || !offset) && rank < best && looks_like_table(image, each, offset)) {
                best = rank;
                holder = each;
            }
        }
    }
    if (holder) {
        image->vector_table = (uint32_t)best;
        image->stack_top = word_at(holder, image->vector_table - holder->load_address);
        /* A table that is not `const` makes its section writable. */
        holder->has_variables &= holder->address != holder->load_address;
    }
    return holder;
}

static bool has_name_above(const reading *file, uint32_t top)
{
    GElf_Sym symbol;
    for (int i = 0; file->symbols && gelf_getsym(file->symbols, i, &symbol); i++) {
        if (symbol.st_value > top && (symbol.st_value - 1) >> 20 == top >> 20) {
            return true;
        }
    }
    return false;
}

static bool read_image(reading *file, GError **error)
{
    layout *image = file->image;
    if (!read_header(file, error) || !read_segments(file, error)) {
        return false;
    }
    if (file->header.e_machine != EM_ARM) {
        return true;
    }
    if (!read_pieces(file, error)) {
        return false;
    }
    image->is_foreign = !is_pawls(file);
    if (!image->core) {
        return refuse(error, "the image is built for another core than a Cortex-M0+, M3, M4, M23 "
                             "or M33");
    }
    if (image->is_foreign && !find_vector_table(image, (uint32_t)file->header.e_entry)) {
        return refuse(error, "the image has no vector table: no section starts with a stack "
                             "pointer and the address of Thumb code");
    }
    image->has_name_above_stack = has_name_above(file, image->stack_top);
    return true;
}

layout *layout_read(const char *path, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, error);
    if (!mapped) {
        return NULL;
    }
    g_autoptr(layout) image = g_new(layout, 1);
    *image = (layout){.core = &cores[CORE_M33],
                      .pieces = g_array_new(false, false, sizeof(layout_piece)),
                      .file = g_mapped_file_get_bytes(mapped)};
    g_autoptr(GArray) segments = g_array_new(false, false, sizeof(GElf_Phdr));
    reading file = {.image = image, .segments = segments};
    file.bytes = g_bytes_get_data(image->file, &file.size);
    elf_version(EV_CURRENT);
    file.elf = elf_memory((char *)file.bytes, file.size);
    const bool is_read = read_image(&file, error);
    elf_end(file.elf);
    return is_read ? g_steal_pointer(&image) : NULL;
}
