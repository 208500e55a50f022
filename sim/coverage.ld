/* Gathers gcov's counters, gcc's and clang's, so that fingerprints can leave them out. */
SECTIONS
{
    .pawl_counters (NOLOAD) : ALIGN(8)
    {
        pawl_sim_counters_start = .;
        *(.bss.__gcov0.* .bss.__llvm_gcov_ctr*)
        . = ALIGN(8);
        pawl_sim_counters_end = .;
    }
}
INSERT BEFORE .bss;
