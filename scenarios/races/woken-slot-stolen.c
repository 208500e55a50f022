/* A sender that waited for room in a mailbox trusts its wake. If another sender takes the slot
   before it runs, it overwrites that sender's message.

   https://github.com/RIOT-OS/RIOT/commit/42b933478412d1f42d009cd558e39d393d29bf7c
   https://github.com/rtic-rs/rtic/pull/1034

   Finding: assert */
#include <pawl/pawl.h>

enum { SENDER_PRIORITY = 1, MESSAGES = 3 };

static PAWL_THREAD(512) sender, rival;

static volatile struct {
    unsigned message; /* 0 while it is empty. */
    unsigned waiting_senders;
} mailbox;

static pawl_semaphore sender_wakes, arrivals;

static void send(unsigned message)
{
    uint32_t state = pawl_critical_enter();
#ifdef BROKEN
    if (mailbox.message)
#else
    while (mailbox.message)
#endif
    {
        mailbox.waiting_senders++;
        pawl_critical_exit(state);
        PAWL_BLOCK(pawl_semaphore_acquire(&sender_wakes, 1));
        state = pawl_critical_enter();
    }
    mailbox.message = message;
    pawl_semaphore_release(&arrivals, 1);
    pawl_critical_exit(state);
}

static unsigned receive(void)
{
    PAWL_BLOCK(pawl_semaphore_acquire(&arrivals, 1));
    const uint32_t state = pawl_critical_enter();
    const unsigned message = mailbox.message;
    mailbox.message = 0;
    if (mailbox.waiting_senders) {
        mailbox.waiting_senders--;
        pawl_semaphore_release(&sender_wakes, 1);
    }
    pawl_critical_exit(state);
    return message;
}

static void send_two(void *unused __attribute__((unused)))
{
    send(1 << 0);
    send(1 << 1);
}

static void send_one(void *unused __attribute__((unused)))
{
    send(1 << 2);
}

int main(void)
{
    pawl_thread_start(&sender, send_two, NULL, SENDER_PRIORITY);
    pawl_thread_start(&rival, send_one, NULL, SENDER_PRIORITY);
    pawl_thread_set_priority(SENDER_PRIORITY);
    unsigned received = 0;
    for (unsigned i = 0; i < MESSAGES; i++) {
        received |= receive();
    }
    PAWL_ASSERT(received == (1 << MESSAGES) - 1);
    return 0;
}
