/* From 6 to 10 ms, control waits for logger's lock, and a task has preempted logger. */
#include <pawl/pawl.h>

static PAWL_THREAD(1024) low, high;
static pawl_mutex bus;

static void logger(void *unused __attribute__((unused)))
{
    PAWL_BLOCK(pawl_mutex_lock(&bus)); /* HOLDS */
    pawl_work(pawl_ms(10));
    pawl_mutex_unlock(&bus);
    PAWL_BLOCK(pawl_sleep_until((pawl_instant){50000}));
}

static void control(void *unused __attribute__((unused)))
{
    PAWL_BLOCK(pawl_sleep(pawl_ms(2)));
    PAWL_BLOCK(pawl_mutex_lock(&bus)); /* WAITS */
    pawl_work(pawl_ms(1));
    pawl_mutex_unlock(&bus);
}

PAWL_TASK(urgent, {})
{
    PAWL_AWAIT(pawl_sleep(pawl_ms(6)));
    pawl_work(pawl_ms(4));
}
PAWL_END

int main(void)
{
    pawl_thread_start(&low, logger, NULL, 1);
    pawl_thread_start(&high, control, NULL, 3);
    pawl_spawn(urgent, 4);
    pawl_run();
}
