/* Fails a thread whose locals plainly exceed the stack that it has on the chip.

   The host's frames are larger than the chip's, and the C library and handlers run on the same
   stack. So depth alone proves nothing. But a frame is mostly locals once it is large, so at each
   new depth beyond the thread's size the frames are added up, each at the least that it can take.
 */
#include "sim.h"

#include <stdio.h>
#include <string.h>
#include <unwind.h>

enum {
    LEAST_FRAME = 8,    /* A return address, and alignment. */
    HOST_OVERHEAD = 64, /* Saved registers, arguments and alignment, beside a share for spills. */
    SPILLS_SHARE = 8,
    CHIP_WORD = 4,
};

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker and ASan name these. */
extern const char __executable_start[], __etext[];
__attribute__((weak)) void __asan_init(void);
/* NOLINTEND(bugprone-reserved-identifier) */

/* Above this the running thread is within its size even on the host. */
static uintptr_t safe_above;

static pawl_sim_stack_limit *limit_of(const pawl_thread *thread)
{
    return (pawl_sim_stack_limit *)pawl_thread_stack_top(thread);
}

void pawl_sim_limit_stack(const pawl_thread *thread, size_t size)
{
    pawl_sim_stack_limit *limit = limit_of(thread);
    if (size) {
        limit->size = size;
    } else { /* It may run another function now. */
        memset(limit->fits, 0, PAWL_SIM_LIMIT_SIZE - sizeof *limit);
    }
}

/* ASan's red zones make a frame's size meaningless. */
void pawl_sim_watch_stack(const pawl_thread *thread)
{
    const bool has_limit = thread->stack.memory && !__asan_init;
    safe_above = has_limit ? pawl_thread_stack_top(thread) - limit_of(thread)->size : 0;
}

/* On a 64-bit host all of it may be pointers. */
static size_t least_on_chip(size_t host_bytes)
{
    const size_t bytes = (host_bytes - host_bytes / SPILLS_SHARE) / (sizeof(void *) / CHIP_WORD);
    return bytes > HOST_OVERHEAD + LEAST_FRAME ? bytes - HOST_OVERHEAD : LEAST_FRAME;
}

typedef struct {
    uintptr_t bottom; /* Of the firmware's innermost frame, and then of each caller's. */
    bool is_firmware; /* Whether that frame's code is in the image, and not in a host's library. */
    size_t bytes;
} tally;

/* The unwinder gives each frame's stack pointer, which is where the frame before it ends. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *data)
{
    tally *sum = data;
    const uintptr_t bottom = _Unwind_GetCFA(context);
    const uintptr_t code = _Unwind_GetIP(context);
    if (bottom >= sum->bottom) {
        sum->bytes += sum->is_firmware ? least_on_chip(bottom - sum->bottom) : 0;
        sum->bottom = bottom;
        sum->is_firmware = code >= (uintptr_t)__executable_start && code < (uintptr_t)__etext;
    }
    return _URC_NO_REASON;
}

PAWL_NOINLINE static void judge_depth(uintptr_t stack_pointer)
{
    const pawl_thread *thread = pawl_cpu.threads->current;
    pawl_sim_stack_limit *limit = limit_of(thread);
    const size_t depth = pawl_thread_stack_top(thread) - stack_pointer;
    const size_t step = (depth < PAWL_SIM_STACK_SIZE ? depth : 0) / PAWL_SIM_DEPTH_STEP;
    if (limit->fits[step]) {
        return;
    }
    tally sum = {.bottom = stack_pointer};
    _Unwind_Backtrace(add_frame, &sum);
    if (sum.bytes > limit->size) {
        static char message[128];
        snprintf(message, sizeof message,
                 "stack overflow: the thread needs at least %zu bytes, and has %zu", sum.bytes,
                 limit->size);
        safe_above = 0;
        pawl_fail(PAWL_FAULT_CRASH, message, NULL, NULL);
    }
    limit->fits[step] = true;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the compiler names it. */
void __sanitizer_cov_trace_pc(void)
{
    if (PAWL_UNLIKELY(pawl_port_stack_pointer() < safe_above) && !pawl_port_in_handler()) {
        judge_depth(pawl_port_stack_pointer());
    }
    if (pawl_sim_burn_fuel()) {
        pawl_sim_spill_and_look(__builtin_return_address(0));
        pawl_sim_wipe_dead_stack(); /* The frames of a switch will lie there. */
    }
}
