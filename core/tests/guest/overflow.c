/* It must fail: a thread outgrows its stack, and then waits. */
#include <pawl/pawl.h>

static struct {
    char victim[512];
    PAWL_THREAD(256) deep;
} memory;

static void descend(void *argument PAWL_UNUSED)
{
    volatile char room[260];
    for (size_t i = 0; i < sizeof room; i++) {
        room[i] = 0;
    }
    pawl_thread_yield();
    PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
}

int main(void)
{
    pawl_thread_start(&memory.deep, descend, NULL, 1);
    pawl_run();
}
