/* The test gives flash_start and ram_start. */
ENTRY(Reset_Handler)

MEMORY
{
    FLASH (rx) : ORIGIN = flash_start, LENGTH = 128K
    RAM (rw) : ORIGIN = ram_start, LENGTH = 16K
}

SECTIONS
{
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
    } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    .data : ALIGN(4) {
        data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : {
        *(.bss .bss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
    } > RAM

    PROVIDE(stack_top = ORIGIN(RAM) + LENGTH(RAM));
}
