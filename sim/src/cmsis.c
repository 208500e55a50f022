/* The CMSIS core's calls, on the simulator's interrupt controller. */
#include "sim.h"

#include <pawl_cmsis.h>

enum { LINES = PAWL_PORT_LINE_COUNT, FIRST_IRQ_EXCEPTION = 16, LEVEL_SHIFT = 5 };

/* CMSIS has 256 priorities, and the controller 7 levels. They are mapped in order. */
static struct {
    uint8_t priorities[LINES];
    uint8_t levels[LINES]; /* As last given to the controller; 0 for a line with no priority. */
    uint8_t base_priority;
    uint8_t grouping;
} cmsis;

static unsigned line_of(int irq)
{
    PAWL_REQUIRE(irq < LINES, "this target has no such interrupt line");
    return (unsigned)irq;
}

/* Only the group decides who preempts. */
static unsigned group_of(uint8_t priority)
{
    return priority & ~((2U << cmsis.grouping) - 1);
}

/* Takes over what pawl_irq_attach has set since. */
static void begin_change(void)
{
    for (unsigned line = 0; line < LINES; line++) {
        const unsigned level = pawl_sim_priority(line);
        if (level != cmsis.levels[line]) {
            cmsis.levels[line] = (uint8_t)level;
            cmsis.priorities[line] = (uint8_t)((PAWL_IRQ_PRIORITY_MAX - level) << LEVEL_SHIFT);
        }
    }
}

/* Each group gets the level that its top bits suggest, as far as that leaves room for the rest. */
static void end_change(void)
{
    uint8_t level_of_group[UINT8_MAX + 1] = {0};
    unsigned groups = 0;
    for (unsigned line = 0; line < LINES; line++) {
        uint8_t *used = &level_of_group[group_of(cmsis.priorities[line])];
        groups += cmsis.levels[line] && !*used;
        *used |= cmsis.levels[line];
    }
    if (groups > PAWL_IRQ_PRIORITY_MAX) {
        pawl_player_refuse("the simulator has 7 interrupt priorities, and the firmware uses more");
    }
    uint8_t floor = 0;
    for (unsigned group = 0, most = PAWL_IRQ_PRIORITY_MAX; groups; group++) {
        if (level_of_group[group]) {
            const unsigned suggested = PAWL_IRQ_PRIORITY_MAX - (group >> LEVEL_SHIFT);
            const unsigned level = suggested > most     ? most
                                   : suggested < groups ? groups
                                                        : suggested;
            level_of_group[group] = (uint8_t)level;
            if (!floor && cmsis.base_priority && group >= group_of(cmsis.base_priority)) {
                floor = (uint8_t)level;
            }
            most = level - 1;
            groups--;
        }
    }
    for (unsigned line = 0; line < LINES; line++) {
        if (cmsis.levels[line]) {
            cmsis.levels[line] = level_of_group[group_of(cmsis.priorities[line])];
        }
    }
    pawl_sim_set_priorities(cmsis.levels, floor, cmsis.base_priority != 0);
}

void pawl_cmsis_set_priority(int irq, uint8_t priority)
{
    if (irq >= 0) {
        begin_change();
        cmsis.priorities[line_of(irq)] = priority;
        cmsis.levels[irq] = PAWL_IRQ_PRIORITY_MIN;
        end_change();
    }
}

uint8_t pawl_cmsis_priority(int irq)
{
    begin_change();
    return irq >= 0 ? cmsis.priorities[line_of(irq)] : 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): CMSIS names these. */

void NVIC_SetVector(int irq, uintptr_t handler)
{
    if (irq >= 0) {
        begin_change();
        pawl_sim_set_vector(line_of(irq), (void (*)(void))handler);
        cmsis.levels[irq] = PAWL_IRQ_PRIORITY_MIN;
        end_change();
    }
}

void NVIC_SetPriorityGrouping(uint32_t grouping)
{
    begin_change();
    cmsis.grouping = grouping & 7;
    end_change();
}

uint32_t NVIC_GetPriorityGrouping(void)
{
    return cmsis.grouping;
}

void NVIC_EnableIRQ(int irq)
{
    if (irq >= 0) {
        pawl_irq_enable((unsigned)irq);
    }
}

void NVIC_DisableIRQ(int irq)
{
    if (irq >= 0) {
        pawl_irq_disable((unsigned)irq);
    }
}

void NVIC_SetPendingIRQ(int irq)
{
    if (irq >= 0) {
        pawl_irq_pend((unsigned)irq);
    }
}

void NVIC_ClearPendingIRQ(int irq)
{
    if (irq >= 0) {
        pawl_sim_unpend((unsigned)irq);
    }
}

uint32_t NVIC_GetEnableIRQ(int irq)
{
    return irq >= 0 && pawl_sim_line((unsigned)irq).is_enabled;
}

uint32_t NVIC_GetPendingIRQ(int irq)
{
    return irq >= 0 && pawl_sim_line((unsigned)irq).is_pending;
}

uint32_t NVIC_GetActive(int irq)
{
    return irq >= 0 && pawl_sim_line((unsigned)irq).is_active;
}

void NVIC_SystemReset(void)
{
    pawl_fail(PAWL_FAULT_CRASH, "the firmware resets the chip", NULL, NULL);
}

uint32_t __get_PRIMASK(void)
{
    return pawl_port_masked();
}

void __set_PRIMASK(uint32_t mask)
{
    if (mask & 1) {
        pawl_critical_enter();
    } else {
        pawl_critical_exit(false);
    }
}

uint32_t __get_BASEPRI(void)
{
    return cmsis.base_priority;
}

void __set_BASEPRI(uint32_t priority)
{
    begin_change();
    cmsis.base_priority = (uint8_t)priority;
    end_change();
}

void __set_BASEPRI_MAX(uint32_t priority)
{
    if ((uint8_t)priority && (!cmsis.base_priority || (uint8_t)priority < cmsis.base_priority)) {
        __set_BASEPRI(priority);
    }
}

uint32_t __get_IPSR(void)
{
    const int line = pawl_sim_running_line();
    return line < 0 ? 0 : FIRST_IRQ_EXCEPTION + (unsigned)line;
}

void __SEV(void)
{
    pawl_sim_handler_flags |= PAWL_SIM_EVENT;
}

/* The handler that ends the wait sets the event again, as on the chip. */
void __WFE(void)
{
    const uint32_t state = pawl_critical_enter();
    if (pawl_sim_handler_flags & PAWL_SIM_EVENT) {
        pawl_sim_handler_flags &= (uint8_t)~PAWL_SIM_EVENT;
    } else {
        pawl_port_sleep();
    }
    pawl_critical_exit(state);
}

/* NOLINTEND(bugprone-reserved-identifier) */

void pawl_cmsis_reserve(void)
{
    pawl_sim_handler_flags &= (uint8_t)~PAWL_SIM_NO_RESERVATION;
}

bool pawl_cmsis_release(void)
{
    const bool was_held = !(pawl_sim_handler_flags & PAWL_SIM_NO_RESERVATION);
    pawl_sim_handler_flags |= PAWL_SIM_NO_RESERVATION;
    return was_held;
}
