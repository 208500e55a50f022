/* A full channel grants each freed slot to its first waiting sender. When that sender is cancelled
   before it has used the grant, the slot goes to the free list, and the sender behind it is never
   told.

   https://github.com/rtic-rs/rtic/commit/e6bd03051f7752a2148d144a22db56d1ecd418c3

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { RECEIVER_LINE = 0, TIMEOUT_LINE = 1 };
enum { FIRST, SECOND, SENDERS };

/* In order of arrival. The channel starts full, with both waiting. */
static volatile struct {
    bool waiting;
    bool granted;
    bool woken;
} senders[SENDERS] = {{.waiting = true}, {.waiting = true}};

static volatile unsigned free_slots;
static volatile bool first_timed_out;

static void release_slot(void)
{
    for (unsigned i = 0; i < SENDERS; i++) {
        if (senders[i].waiting) {
            senders[i].waiting = false;
            senders[i].granted = true;
            senders[i].woken = true;
            return;
        }
    }
    free_slots++;
}

static void cancel_send(unsigned sender)
{
    const uint32_t state = pawl_critical_enter();
    senders[sender].waiting = false;
    if (senders[sender].granted) {
        senders[sender].granted = false;
#ifdef BROKEN
        free_slots++;
#else
        release_slot();
#endif
    }
    pawl_critical_exit(state);
}

static void complete_send(unsigned sender)
{
    PAWL_ASSERT(senders[sender].granted);
    pawl_test_irq(RECEIVER_LINE, 1); /* The receiver will free the slot again. */
}

static void timeout_handler(void)
{
    first_timed_out = true;
    senders[FIRST].woken = true;
}

static void sleep_until(const volatile bool *condition)
{
    while (!*condition) {
        const uint32_t state = pawl_critical_enter();
        if (!*condition) {
            pawl_wait_for_interrupt();
        }
        pawl_critical_exit(state);
    }
}

int main(void)
{
    pawl_irq_attach(RECEIVER_LINE, release_slot, 1);
    pawl_irq_enable(RECEIVER_LINE);
    pawl_irq_attach(TIMEOUT_LINE, timeout_handler, 1);
    pawl_irq_enable(TIMEOUT_LINE);
    pawl_test_irq(RECEIVER_LINE, 1);
    pawl_test_irq(TIMEOUT_LINE, 1);

    sleep_until(&senders[FIRST].woken);
    if (first_timed_out) {
        cancel_send(FIRST);
    } else {
        complete_send(FIRST);
    }
    sleep_until(&senders[SECOND].woken);
    complete_send(SECOND);
    return 0;
}
