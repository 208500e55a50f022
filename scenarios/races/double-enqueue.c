/* An expired timer puts its task on the run list without the flag that guards other wakes. If a
   handler wakes that task too, one node is linked twice and the list becomes a cycle.

   https://github.com/embassy-rs/embassy/commit/a02d0a378eabbde1a36a5597266ad3a1b05fe338

   Finding: assert */
#include <pawl/pawl.h>
#include <pawl/test.h>

enum { DEVICE_LINE = 0 };

typedef volatile struct task {
    volatile struct task *next;
    bool queued;
} task;

static task *volatile run_list;
static task worker;
static volatile bool data_arrived;

static void push(task *newcomer)
{
    const uint32_t state = pawl_critical_enter();
    for (task *listed = run_list; listed; listed = listed->next) {
        PAWL_ASSERT(listed != newcomer);
    }
    newcomer->next = run_list;
    run_list = newcomer;
    pawl_critical_exit(state);
}

static void wake(task *sleeper)
{
    const uint32_t state = pawl_critical_enter();
    if (!sleeper->queued) {
        sleeper->queued = true;
        push(sleeper);
    }
    pawl_critical_exit(state);
}

static void expire_timer(task *sleeper)
{
#ifdef BROKEN
    push(sleeper);
#else
    wake(sleeper);
#endif
}

static void take_next_task(void)
{
    uint32_t state = pawl_critical_enter();
    while (!run_list) {
        pawl_wait_for_interrupt();
        pawl_critical_exit(state);
        state = pawl_critical_enter();
    }
    run_list->queued = false;
    run_list = run_list->next;
    pawl_critical_exit(state);
}

static void device_handler(void)
{
    data_arrived = true;
    wake(&worker);
}

int main(void)
{
    pawl_irq_attach(DEVICE_LINE, device_handler, 1);
    pawl_irq_enable(DEVICE_LINE);
    pawl_test_irq(DEVICE_LINE, 1);
    expire_timer(&worker);
    do {
        take_next_task();
    } while (!data_arrived); /* The worker's poll. */
    return 0;
}
