/* The firmware's side of <pawl/harness/host_call.h>. Neither call is a barrier to the compiler,
   unless it says so: an access to a peripheral is none either. */
#pragma once

#include <pawl/detail/compiler.h>
#include <pawl/harness/host_call.h>

PAWL_ALWAYS_INLINE uint64_t pawl_host_ask(unsigned call, uint64_t argument)
{
    register uint32_t low __asm__("r0") = (uint32_t)argument;
    register uint32_t high __asm__("r1") = (uint32_t)(argument >> 32);
    register uint32_t number __asm__("r12") = call;
    __asm__ volatile("dbg %3" : "+r"(low), "+r"(high) : "r"(number), "i"(PAWL_HOST_CALL_HINT));
    return low | (uint64_t)high << 32;
}

/* The machine may read whatever the arguments point to. */
PAWL_ALWAYS_INLINE void pawl_host_tell(unsigned call, uintptr_t first, uintptr_t second,
                                       uintptr_t third, uintptr_t fourth)
{
    register uintptr_t r0 __asm__("r0") = first, r1 __asm__("r1") = second;
    register uintptr_t r2 __asm__("r2") = third, r3 __asm__("r3") = fourth;
    register uint32_t number __asm__("r12") = call;
    __asm__ volatile("dbg %5"
                     :
                     : "r"(r0), "r"(r1), "r"(r2), "r"(r3), "r"(number), "i"(PAWL_HOST_CALL_HINT)
                     : "memory");
}

/* For a port whose events go to the machine, and into no ring of the firmware's own. */
#define pawl_host_record(kind, subject, value)                                                     \
    (PAWL_CHECKED ? pawl_host_tell(PAWL_HOST_EVENT, kind, (uintptr_t)(subject), value, 0) : (void)0)
#define pawl_host_record_ending(task, how)                                                         \
    (PAWL_CHECKED ? pawl_host_tell(PAWL_HOST_ENDING, (uintptr_t)(task), how, 0, 0) : (void)0)
