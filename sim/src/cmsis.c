/* The CMSIS core's calls, on the simulator's interrupt controller. */
#include "sim.h"

#include <pawl_cmsis.h>

enum { FIRST_IRQ_EXCEPTION = 16 };

/* No system exception comes here, so their priorities are only kept. */
static uint8_t system_priorities[FIRST_IRQ_EXCEPTION];

void pawl_cmsis_refuse(const char *reason)
{
    pawl_player_refuse(reason);
}

void pawl_cmsis_set_priority(int irq, uint8_t priority)
{
    if (irq >= 0) {
        pawl_sim_set_priority((unsigned)irq, priority);
    } else {
        system_priorities[(unsigned)irq % FIRST_IRQ_EXCEPTION] = priority;
    }
}

uint8_t pawl_cmsis_priority(int irq)
{
    return irq >= 0 ? pawl_sim_line((unsigned)irq).priority
                    : system_priorities[(unsigned)irq % FIRST_IRQ_EXCEPTION];
}

void pawl_cmsis_set_base_priority(uint8_t priority)
{
    pawl_sim_set_masks((pawl_sim_masks){pawl_sim_get_masks().grouping, priority});
}

void pawl_cmsis_set_vector(int irq, uintptr_t handler)
{
    if (irq >= 0) {
        pawl_sim_set_vector((unsigned)irq, (void (*)(void))handler);
    }
}

uintptr_t pawl_cmsis_vector(int irq)
{
    return irq >= 0 ? (uintptr_t)pawl_sim_line((unsigned)irq).handler : 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): CMSIS names these. */

void NVIC_SetPriorityGrouping(uint32_t grouping)
{
    pawl_sim_set_masks((pawl_sim_masks){grouping & 7, pawl_sim_get_masks().base_priority});
}

uint32_t NVIC_GetPriorityGrouping(void)
{
    return pawl_sim_get_masks().grouping;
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
    return pawl_sim_get_masks().base_priority;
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
    } else if (state) {
        pawl_player_refuse(
            "`sim` does not model WFE with interrupts masked; the target `m33` does");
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
