/* The simulator has 64 lines, each with its own pending and enable bit. */
#include <pawl/pawl.h>

enum { LINES = 64 };

static volatile unsigned taken;

static void handler(void)
{
    taken++;
}

int main(void)
{
    for (unsigned line = 0; line < LINES; line++) {
        pawl_irq_attach(line, handler, 1 + line % PAWL_IRQ_PRIORITY_MAX);
        pawl_irq_pend(line);
    }
    for (unsigned line = 0; line < LINES; line++) {
        PAWL_ASSERT(taken == line);
        pawl_irq_enable(line);
    }
    PAWL_ASSERT(taken == LINES);
}
