/* Sorts the image by what the explorer does with it. It adds to the linker's own script.
   Meson names an object by its path from this folder, so only the search's start with a letter. */
SECTIONS
{
    .pawl_code : {
        pawl_harness_code = .;
        EXCLUDE_FILE(*libpawl-explore.a:*core_src_* *libpawl-explore.a:*soft_pins*)
            *libpawl-explore.a:*(.text .text.*)
        pawl_core_code = .;
        *libpawl-explore.a:*(.text .text.*)
        pawl_core_code_end = .;
    }
}
INSERT BEFORE .text;

SECTIONS
{
    .pawl_data : ALIGN(4096) {
        /* It lasts from one schedule to the next, and firmware may not touch it. */
        pawl_search_data = .;
        *libpawl-explore.a:[a-z]*(.data .data.* .bss .bss.*)
        *libpawl-explore.a:*player_link*(.data .data.* .bss .bss.*)
        *libpawl-explore.a:*_src_waits*(.data .data.* .bss .bss.*)
        *libpawl-explore.a:*_src_threads*(.data .data.* .bss .bss.*)
        *libpawl-explore.a:*_src_registers*(.data .data.* .bss .bss.*)
        . = ALIGN(4096);

        /* It tells of the past, and does not bear on the future. */
        pawl_trace_data = .;
        *libpawl-explore.a:*(.bss.pawl_trace)
        . = ALIGN(4096);

        /* It is large, and changes only under a scenario. */
        pawl_steps_data = .;
        *libpawl-explore.a:*player_player*(.data .data.* .bss .bss.*)
        *libpawl-explore.a:*player_console*(.data .data.* .bss .bss.*)
        *libpawl-explore.a:*player_pin_steps*(.data .data.* .bss .bss.*)
        . = ALIGN(4096);

        /* Much firmware never writes these. With a page each they cost nothing until it does. */
        pawl_pins_data = .;
        *libpawl-explore.a:*soft_pins*(.data .data.* .bss .bss.*)
        *libpawl-explore.a:*core_src_gpio*(.data .data.* .bss .bss.*)
        pawl_pins_data_end = .;
        . = ALIGN(4096);
        pawl_chance_data = .;
        *libpawl-explore.a:*player_chance*(.data .data.* .bss .bss.*)
        pawl_chance_data_end = .;
        . = ALIGN(4096);

        /* All from here to the end of the image is saved and restored. */
        pawl_saved_data = .;
        *(.pawl_saved .data .data.*)
    }
}
INSERT AFTER .data;

ASSERT(pawl_machine < pawl_trace_data && pawl_spin < pawl_trace_data &&
       pawl_steps_data > pawl_trace_data && pawl_pins_data > pawl_steps_data &&
       pawl_pins_data_end > pawl_pins_data && pawl_chance_data_end > pawl_chance_data &&
       pawl_core_code_end > pawl_core_code, "explore.ld does not match libpawl-explore.a")
