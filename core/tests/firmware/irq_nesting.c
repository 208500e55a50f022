/* A larger priority preempts a smaller one; others wait their turn. */
#include "support.h"

enum { LOW, MIDDLE, PEER, HIGH };

static unsigned repeats;

static void low(void)
{
    note('l');
    if (repeats) {
        repeats--;
        pawl_irq_pend(LOW);
        note('.');
    }
}

static void middle(void)
{
    note('(');
    pawl_irq_pend(LOW);
    pawl_irq_pend(PEER);
    pawl_irq_pend(HIGH);
    note(')');
}

static void peer(void)
{
    note('p');
}

static void high(void)
{
    note('H');
}

int main(void)
{
    start_line(LOW, low, PAWL_IRQ_PRIORITY_MIN);
    start_line(MIDDLE, middle, 4);
    start_line(PEER, peer, 4);
    start_line(HIGH, high, PAWL_IRQ_PRIORITY_MAX);

    pawl_irq_pend(MIDDLE);
    PAWL_ASSERT(noted("(H)pl"));

    /* A handler that pends its own line runs again afterwards, not inside itself. */
    repeats = 2;
    pawl_irq_pend(LOW);
    PAWL_ASSERT(noted("l.l.l"));

    /* Lines that are pending together go by priority, and equals by number. */
    const uint32_t state = pawl_critical_enter();
    for (unsigned line = LOW; line <= HIGH; line++) {
        pawl_irq_pend(line);
    }
    pawl_critical_exit(state);
    PAWL_ASSERT(noted("H(H)pl"));
}
