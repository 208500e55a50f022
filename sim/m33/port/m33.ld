MEMORY
{
    FLASH (rx) : ORIGIN = 0x1B000000, LENGTH = 16M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16M
}

PROVIDE(pawl_stack_size = 64K);

/* The machine reads these, so the linker must keep them. */
EXTERN(SystemCoreClock pawl_priority_bits)
