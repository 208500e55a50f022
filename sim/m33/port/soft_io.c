/* Carries the software drivers' calls to the board. */
#include <pawl/harness/soft_io.h>

uint32_t pawl_soft_io_call(pawl_soft_request request, void *data)
{
    register uint32_t head __asm__("r0") =
        request.operation | (uint32_t)request.source << 8 | (uint32_t)request.size << 16;
    register uint32_t value __asm__("r1") = request.value;
    register void *address __asm__("r2") = data;
    register uint32_t number __asm__("r12") = PAWL_M33_SOFT_IO;
    __asm__ volatile("dbg %4"
                     : "+r"(head), "+r"(value)
                     : "r"(address), "r"(number), "i"(PAWL_HOST_CALL_HINT)
                     : "memory");
    return head;
}
