/* The parts and the software peripherals, under the harness. They work with the clock stopped. */
#include <pawl/harness/soft_io.h>
#include <pawl_board.h>

#include <string.h>
#include <unistd.h>

uint64_t pawl_device_io_us = PAWL_NEVER_US;

/* From the end of the heap, so that firmware links no allocator for it. */
void *pawl_harness_allocate(size_t size, bool is_bulky PAWL_UNUSED)
{
    void *memory = sbrk((ptrdiff_t)((size + 7) / 8 * 8));
    return memory == (void *)-1 ? NULL : memset(memory, 0, size);
}

void pawl_harness_serve_parts_by(uint64_t time_us)
{
    pawl_device_io_us = pawl_min_us(pawl_device_io_us, time_us);
}

void pawl_device_serve_io(void)
{
    pawl_device_io_us = PAWL_NEVER_US;
    pawl_harness_serve_parts_by(pawl_soft_io_serve());
}

static PAWL_ON_MAIN_STACK(answer, const pawl_soft_request *request, void *data, uint32_t *result)
{
    pawl_board_stands_in();
    *result = pawl_soft_io_answer(*request, data);
}

uint32_t pawl_soft_io_call(pawl_soft_request request, void *data)
{
    uint32_t result = 0;
    const uint32_t state = pawl_device_pause();
    answer(&request, data, &result);
    pawl_device_resume(state);
    return result;
}
