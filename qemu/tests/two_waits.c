/* A plain wait for a press, and then the long WAIT for its release, in a task or a THREAD. */
#include <pawl/pawl.h>

#include <stdio.h>

#ifndef WAIT
#define WAIT CALL
#endif
#ifndef THREAD
#define THREAD 0
#endif

#define RELEASE pawl_gpio_wait_level(button, true)
#define WITHIN pawl_within(&outer, pawl_seconds(2), RELEASE)
#define TIMEOUT pawl_within(&outer, pawl_ms(2), RELEASE)
#define SELECT pawl_select(&outer, pawl_sleep(pawl_seconds(2)), RELEASE)
#define ALL pawl_all(&outer, pawl_sleep(pawl_ms(2)), RELEASE)
#define NESTED pawl_all(&outer, pawl_sleep(pawl_ms(1)), pawl_within(&inner, pawl_ms(9), RELEASE))
#define CALL pawl_all(&outer, pawl_sleep(pawl_ms(1)), pawl_call(settle, &frame))

static pawl_input button;
static PAWL_BRANCHES(2) outer, inner PAWL_UNUSED;

/* Its work is no part of anyone's latency. */
PAWL_ASYNC(settle, {})
{
    PAWL_AWAIT(RELEASE);
    pawl_work(pawl_ms(1));
}
PAWL_END

static settle_frame frame PAWL_UNUSED;

PAWL_TASK(as_task, {})
{
    PAWL_AWAIT(pawl_gpio_wait_level(button, false));
    PAWL_AWAIT(WAIT);
    puts("done");
}
PAWL_END

static void as_thread(void *unused PAWL_UNUSED)
{
    PAWL_BLOCK(pawl_gpio_wait_level(button, false));
    PAWL_BLOCK(WAIT);
    puts("done");
}

int main(void)
{
    static PAWL_THREAD(2048) thread;
    button = pawl_gpio_input(16, PAWL_PULL_UP);
    if (THREAD) {
        pawl_thread_start(&thread, as_thread, NULL, 1);
    } else {
        pawl_spawn(as_task, 1);
    }
    pawl_run();
}
