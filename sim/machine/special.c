#include "special.h"

#include "conflicts.h"
#include "handover.h"
#include "machine/cpu.h"
#include "machine/nvic.h"

static void follow_masks(void)
{
    conflicts_follow_context();
    if (nvic_is_due()) {
        cpu_attend();
    }
}

void special_change_state(uint16_t code)
{
    enum { FAULTMASK = 1, PRIMASK = 2, DISABLES = 0x10 };
    const bool disables = code & DISABLES;
    cpu_history.unmasked_step = disables ? 0 : cpu_history.step;
    cpu.primask = code & PRIMASK ? disables : cpu.primask;
    cpu.faultmask = code & FAULTMASK ? disables : cpu.faultmask;
    follow_masks();
}

enum { SYS_MSPLIM = 10, SYS_PSPLIM, SYS_PRIMASK = 16, SYS_BASEPRI, SYS_BASEPRI_MAX, SYS_FAULTMASK };
enum { SYS_CONTROL = 20 };

bool special_move(const uint16_t *code)
{
    const uint32_t value = cpu_get(code[0] & 0xF);
    const uint8_t priority = nvic_base_priority_from(value);
    const unsigned special = code[1] & 0xFF;
    switch (special) {
    case SYS_MSPLIM:
    case SYS_PSPLIM:
        cpu.stack_limits[code[1] & 1] = value & ~7U;
        return false;
    case SYS_CONTROL:
        if (value & CONTROL_PSP) {
            handover_note();
        }
        cpu.control = value & (CONTROL_UNPRIVILEGED | CONTROL_PSP);
        return false;
    case SYS_PRIMASK:
        cpu.primask = value & 1;
        break;
    case SYS_FAULTMASK:
        cpu.faultmask = value & 1;
        break;
    case SYS_BASEPRI_MAX:
        cpu.basepri = priority && (!cpu.basepri || priority < cpu.basepri) ? priority : cpu.basepri;
        break;
    case SYS_BASEPRI:
        cpu.basepri = priority;
        break;
    default:
        return false;
    }
    follow_masks();
    return priority != (uint8_t)value && (special == SYS_BASEPRI || special == SYS_BASEPRI_MAX);
}

bool special_may_raise_mask(thumb_kind kind, const uint16_t *code)
{
    enum { DISABLES = 0x10 };
    const unsigned special = code[1] & 0xFF;
    return !cpu.primask && (kind == THUMB_CPS ? code[0] & DISABLES
                                              : special >= SYS_PRIMASK && special <= SYS_FAULTMASK);
}
