/* A sender that waited for room in a mailbox trusts its wake. If a more urgent sender takes the
   slot before it runs, it overwrites that sender's message.

   https://github.com/RIOT-OS/RIOT/commit/42b933478412d1f42d009cd558e39d393d29bf7c
   https://github.com/rtic-rs/rtic/pull/1034

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { RECEIVER_LINE = 0, RIVAL_LINE = 1 };
enum { FIRST_MESSAGE = 1 << 0, SECOND_MESSAGE = 1 << 1, RIVAL_MESSAGE = 1 << 2 };

static volatile struct {
    unsigned message;
    bool empty;
} mailbox = {.empty = true};

static volatile bool sender_woken;
static volatile unsigned sent, received; /* Sets of messages. */

static void store(unsigned message)
{
    mailbox.message = message;
    mailbox.empty = false;
    sent |= message;
    pawl_test_irq(RECEIVER_LINE, 1); /* The receiver will get round to it. */
}

static void receiver_handler(void)
{
    if (!mailbox.empty) {
        PAWL_ASSERT(!(received & mailbox.message));
        received |= mailbox.message;
        mailbox.empty = true;
        sender_woken = true;
    }
}

static void rival_handler(void)
{
    if (mailbox.empty) {
        store(RIVAL_MESSAGE);
    }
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

static void send_blocking(unsigned message)
{
    uint32_t state = pawl_critical_enter();
#ifdef BROKEN
    if (!mailbox.empty)
#else
    while (!mailbox.empty)
#endif
    {
        sender_woken = false;
        pawl_critical_exit(state);
        sleep_until(&sender_woken);
        state = pawl_critical_enter();
    }
    store(message);
    pawl_critical_exit(state);
}

int main(void)
{
    pawl_irq_attach(RECEIVER_LINE, receiver_handler, 1);
    pawl_irq_enable(RECEIVER_LINE);
    pawl_irq_attach(RIVAL_LINE, rival_handler, 1);
    pawl_irq_enable(RIVAL_LINE);
    pawl_test_irq(RIVAL_LINE, 1);
    send_blocking(FIRST_MESSAGE);
    send_blocking(SECOND_MESSAGE);

    pawl_irq_disable(RIVAL_LINE);
    sleep_until(&mailbox.empty);
    PAWL_ASSERT(received == sent);
    return 0;
}
