/* A port's script, which comes first, gives the regions FLASH and RAM and pawl_stack_size. */
ENTRY(pawl_reset)
EXTERN(pawl_vectors)

SECTIONS
{
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(4);
        __preinit_array_start = .;
        KEEP(*(.preinit_array))
        __preinit_array_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __init_array_end = .;
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array))
        __fini_array_end = .;
        __start_pawl_parts = .;
        KEEP(*(pawl_parts))
        __stop_pawl_parts = .;
        *(.ARM.extab*)
    } > FLASH

    .ARM.exidx : {
        __exidx_start = .;
        *(.ARM.exidx*)
        __exidx_end = .;
    } > FLASH
    pawl_code_start = ORIGIN(FLASH);
    pawl_code_end = ADDR(.text) + SIZEOF(.text);

    /* Lowest, so that even an overflow which the limit register misses harms no data. */
    .stack (NOLOAD) : {
        pawl_stack_limit = .;
        . += pawl_stack_size;
        pawl_stack_top = .;
    } > RAM

    .data : ALIGN_WITH_INPUT {
        pawl_data_start = .;
        pawl_persistent_start = .;
        *(.data.pawl_persistent)
        pawl_persistent_end = .;
        *(.data .data.*)
        . = ALIGN(4);
    } > RAM AT > FLASH
    pawl_data_image = LOADADDR(.data);

    /* The C library keeps errno in thread-local storage, of which this is main's copy. */
    .tdata : ALIGN_WITH_INPUT {
        *(.tdata .tdata.*)
        . = ALIGN(4);
    } > RAM AT > FLASH
    pawl_data_end = .;
    .tbss (NOLOAD) : { *(.tbss .tbss.* .tcommon) } > RAM
    pawl_tls_start = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);
    pawl_tls_image = LOADADDR(.tdata);
    pawl_tls_image_size = SIZEOF(.tdata);
    pawl_tls_size = SIZEOF(.tbss) ? ADDR(.tbss) + SIZEOF(.tbss) - pawl_tls_start : SIZEOF(.tdata);
    pawl_tls_alignment = MAX(ALIGNOF(.tdata), ALIGNOF(.tbss));
    __arm32_tls_tcb_offset = MAX(8, pawl_tls_alignment);

    .bss (NOLOAD) : {
        . += SIZEOF(.tbss) ? SIZEOF(.tbss) + ALIGNOF(.tbss) : 0; /* It takes no room by itself. */
        *(SORT_BY_ALIGNMENT(.bss*) COMMON)
        . = ALIGN(4);
        pawl_bss_end = .;
    } > RAM

    __heap_start = ALIGN(8);
    __heap_end = ORIGIN(RAM) + LENGTH(RAM);
}
