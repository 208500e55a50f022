/* It has none of Pawl's symbols. The board's `flash` and `ram` come from the command line. */
ENTRY(Reset_Handler)

SECTIONS
{
    .text flash : {
        KEEP(*(.isr_vector))
        *(.text* .rodata*)
        . = ALIGN(4);
        __init_array_start = .;
        KEEP(*(SORT(.init_array.*) .init_array))
        __init_array_end = .;
    }
    .ARM.exidx : { *(.ARM.exidx*) }
    __data_image = ALIGN(8);
    .data ram : AT(__data_image) {
        __data_start = .;
        *(.data*)
        __data_end = .;
    }
    .bss (NOLOAD) : {
        *(.bss* COMMON)
        . = ALIGN(8);
        __bss_end = .;
        end = .;
    }
    __stack_top = ram + 128K;
}
