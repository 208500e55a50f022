/* Two threads take the same two mutexes in opposite orders. If the urgent one wakes while the other
   holds only its first, each waits for the other.

   Finding: deadlock */
#include <pawl/pawl.h>

static PAWL_THREAD(512) logger, sampler;
static pawl_mutex bus, journal;

static void flush_journal(void *unused __attribute__((unused)))
{
#ifdef BROKEN
    PAWL_BLOCK(pawl_mutex_lock(&journal));
    PAWL_BLOCK(pawl_mutex_lock(&bus));
#else
    PAWL_BLOCK(pawl_mutex_lock(&bus));
    PAWL_BLOCK(pawl_mutex_lock(&journal));
#endif
    pawl_mutex_unlock(&journal);
    pawl_mutex_unlock(&bus);
}

static void record_sample(void *unused __attribute__((unused)))
{
    PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
    PAWL_BLOCK(pawl_mutex_lock(&bus));
    PAWL_BLOCK(pawl_mutex_lock(&journal));
    pawl_mutex_unlock(&journal);
    pawl_mutex_unlock(&bus);
}

int main(void)
{
    pawl_thread_start(&logger, flush_journal, NULL, 1);
    pawl_thread_start(&sampler, record_sample, NULL, 2);
    pawl_run();
    return 0;
}
