MEMORY
{
    FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 4M
    /* The fault handler saves registers just below the stack's limit. */
    RAM (rw) : ORIGIN = 0x38000000 + 64, LENGTH = 4M - 64
}

PROVIDE(pawl_stack_size = 64K);
