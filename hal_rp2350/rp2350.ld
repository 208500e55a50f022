MEMORY
{
    /* The cure for erratum E10 in a UF2 may erase the last sector, so nothing goes there. The
       64 KiB before it are those of <pawl/storage.h>. */
    FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 4M - 4K - 64K
    /* The fault handler saves registers just below the stack's limit. */
    RAM (rw) : ORIGIN = 0x20000000 + 64, LENGTH = 520K - 64
}

PROVIDE(pawl_stack_size = 64K);

SECTIONS
{
    /* The boot ROM looks for its block in the first 4 KiB. */
    .boot : {
        KEEP(*(.vectors))
        KEEP(*(.image_def))
    } > FLASH

    .note.gnu.build-id : {
        pawl_build_note = .;
        KEEP(*(.note.gnu.build-id))
    } > FLASH
}
