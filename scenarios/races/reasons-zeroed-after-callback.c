/* A socket collects the reasons for its event as bits, and wipes them once the callback has
   returned. A reason that was posted during the callback is wiped unseen.

   https://github.com/RIOT-OS/RIOT/commit/d26355fbb41cdc0cb6a5af17901cd7e95a58bd8a

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { NETWORK_LINE = 0, POSTS = 2, ALL_REASONS = (1 << POSTS) - 1 };

static volatile struct {
    unsigned reasons;
    bool queued;
} event;

static volatile unsigned posts;
static volatile unsigned reasons_seen;

static void network_handler(void)
{
    event.reasons |= 1U << posts++;
    event.queued = true;
}

static void socket_callback(unsigned reasons)
{
    reasons_seen |= reasons;
}

static void dispatch_event(void)
{
#ifdef BROKEN
    socket_callback(event.reasons);
    event.reasons = 0;
#else
    const uint32_t state = pawl_critical_enter();
    const unsigned reasons = event.reasons;
    event.reasons = 0;
    pawl_critical_exit(state);
    socket_callback(reasons);
#endif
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
    pawl_irq_attach(NETWORK_LINE, network_handler, 1);
    pawl_irq_enable(NETWORK_LINE);
    pawl_test_irq(NETWORK_LINE, POSTS);
    while (posts < POSTS || event.queued) {
        sleep_until(&event.queued);
        event.queued = false;
        dispatch_event();
    }
    PAWL_ASSERT(reasons_seen == ALL_REASONS);
    return 0;
}
