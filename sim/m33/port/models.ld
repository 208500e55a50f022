/* Models that run beside a foreign image. The machine sets their variables. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x9F000000, LENGTH = 1M
    RAM (rw) : ORIGIN = 0x9F100000, LENGTH = 1M
}

ENTRY(pawl_test_setup)

SECTIONS
{
    .text : {
        KEEP(*(.text.pawl_eventually_*))
        *(.text .text.* .rodata .rodata.*)
    } > FLASH

    .data : {
        pawl_persistent_start = .;
        *(.data.pawl_persistent)
        pawl_persistent_end = .;
        *(.data .data.*)
    } > RAM AT > FLASH

    .bss (NOLOAD) : { *(.bss .bss.* COMMON) } > RAM

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .fini_array*) }
}
