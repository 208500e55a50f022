/* A queue compares its free-running counters by size. When the write counter wraps to zero ahead of
   the read counter, the queue looks empty and the receiver sleeps on its messages. The counters
   start just short of the wrap.

   https://github.com/RIOT-OS/RIOT/issues/8117
   https://github.com/RIOT-OS/RIOT/commit/a8ec624ac46baf84eeeace4279fbd549b6dae148

   Finding: deadlock */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { SENDER_LINE = 0, CAPACITY = 4, MESSAGES = 3 };

static volatile struct {
    unsigned slots[CAPACITY];
    uint32_t writes;
    uint32_t reads;
} queue = {.writes = UINT32_MAX - 1, .reads = UINT32_MAX - 1};

static bool has_message(void)
{
#ifdef BROKEN
    return queue.writes > queue.reads;
#else
    return queue.writes - queue.reads != 0;
#endif
}

static void sender_handler(void)
{
    static unsigned next_message;
    queue.slots[queue.writes % CAPACITY] = next_message++;
    queue.writes++;
}

static unsigned receive(void)
{
    uint32_t state = pawl_critical_enter();
    while (!has_message()) {
        pawl_wait_for_interrupt();
        pawl_critical_exit(state);
        state = pawl_critical_enter();
    }
    const unsigned message = queue.slots[queue.reads++ % CAPACITY];
    pawl_critical_exit(state);
    return message;
}

int main(void)
{
    pawl_irq_attach(SENDER_LINE, sender_handler, 1);
    pawl_irq_enable(SENDER_LINE);
    pawl_test_irq(SENDER_LINE, MESSAGES);
    for (unsigned expected = 0; expected < MESSAGES; expected++) {
        PAWL_ASSERT(receive() == expected);
    }
    return 0;
}
