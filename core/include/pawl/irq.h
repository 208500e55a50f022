/* The bare interface: interrupt lines and masking. Firmware may use it without any task. */
#pragma once

#include <pawl/check.h>

PAWL_BEGIN_DECLS

enum { PAWL_IRQ_PRIORITY_MIN = 1, PAWL_IRQ_PRIORITY_MAX = 7 };

/* Lines 0 to 3 are free for firmware on every target. A larger priority preempts a smaller one.
   A line has one owner: attaching it twice fails the firmware and names both places. */
void pawl_irq_attach(unsigned line, void (*handler)(void), unsigned priority);
#define pawl_irq_attach(line, handler, priority)                                                   \
    pawl_irq_claim(line, handler, PAWL_VETTED_PRIORITY(priority), PAWL_CALLER("pawl_irq_attach"))
void pawl_irq_claim(unsigned line, void (*handler)(void), unsigned priority, const pawl_site *site);

/* The line of any of the chip's interrupts, by the number in its data sheet or its CMSIS header. */
unsigned pawl_irq_line(unsigned irq);

/* A line starts disabled. Pended while disabled, it stays pending. */
void pawl_irq_enable(unsigned line);
void pawl_irq_disable(unsigned line);
void pawl_irq_pend(unsigned line);

/* Masks all lines. Sections nest: give each exit the state that its enter returned. */
uint32_t pawl_critical_enter(void);
void pawl_critical_exit(uint32_t state);

/* Sleeps until an enabled line is pending, even if it is masked. */
void pawl_wait_for_interrupt(void);

/* A port with fewer priorities replaces it. */
#define PAWL_VETTED_PRIORITY(priority) (priority)

PAWL_END_DECLS
