#include "floors.h"

#include "machine/cpu.h"

#include <glib.h>

/* A floor may be the top of another stack. Only a thread is known not to be on that. */
bool floors_are_passed(uint32_t from, uint32_t to)
{
    const uint32_t main = cpu_history.main_floor, thread = cpu_history.thread_floor;
    return (to < main && from > main) || (to < thread && from >= thread + !!cpu.vector);
}

bool floors_allow(uint32_t from, uint32_t to)
{
    const bool is_on_psp = !cpu.vector && cpu.control & CONTROL_PSP;
    return to >= cpu.stack_limits[is_on_psp] && !floors_are_passed(from, to);
}

/* On a thread's stack an interrupt leaves only its registers. */
static uint32_t room_for_interrupt(void)
{
    enum { CONTEXT = 96, FLOATING_CONTEXT = 224, HANDLERS = 512 };
    return cpu.vector || !(cpu.control & CONTROL_PSP) ? HANDLERS
           : cpu.has_used_fpu                         ? FLOATING_CONTEXT
                                                      : CONTEXT;
}

bool floors_are_near(uint32_t pointer, uint32_t reach)
{
    return floors_are_passed(pointer, pointer - MIN(pointer, reach + room_for_interrupt()));
}
