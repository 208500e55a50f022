/* The parts and the software peripherals, which lie in the firmware's own process. */
#include "sim.h"

#include <pawl/harness/soft_io.h>

#include <sys/mman.h>

/* Serving is dearer than a block, and firmware that sleeps for ever beside a part must end too. */
enum { BLOCKS_PER_SERVING = 16 };

/* Not from the heap: a fingerprint would read all of it, and it changes only as time passes. */
void *pawl_harness_allocate(size_t size, bool is_bulky PAWL_UNUSED)
{
    void *memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

uint32_t pawl_soft_io_call(pawl_soft_request request, void *data)
{
    const uint32_t state = pawl_critical_enter();
    const uint32_t answer = pawl_soft_io_answer(request, data);
    pawl_critical_exit(state);
    return answer;
}

uint64_t pawl_virtual_serve_io(void)
{
    const bool was_masked = pawl_sim.masked;
    pawl_port_mask();
    const uint64_t due_us = pawl_soft_io_serve();
    pawl_sim.masked = was_masked;
    pawl_spin.blocks += BLOCKS_PER_SERVING;
    if (!pawl_spin.has_steps && pawl_spin.blocks >= pawl_spin.work_limit) {
        pawl_sim_give_up();
    }
    return due_us;
}
