/* Two threads of one priority add to a counter. If one is switched out between its load and its
   store, the other's addition is lost.

   Finding: assert */
#include <pawl/pawl.h>

static PAWL_THREAD(512) first, second;
static unsigned packets;

static void count_packet(void *unused __attribute__((unused)))
{
#ifdef BROKEN
    packets++;
#else
    static pawl_mutex lock;
    PAWL_BLOCK(pawl_mutex_lock(&lock));
    packets++;
    pawl_mutex_unlock(&lock);
#endif
}

int main(void)
{
    pawl_thread_start(&first, count_packet, NULL, 1);
    pawl_thread_start(&second, count_packet, NULL, 1);
    pawl_run();
    PAWL_ASSERT(packets == 2);
    return 0;
}
