/* Each of SIZE threads sleeps a hundred times with one mutex held. */
#include <pawl/pawl.h>

enum { ROUNDS = 100 };

static PAWL_THREAD(512) threads[SIZE];
static pawl_mutex mutex;
static unsigned rounds;

static void take_turns(void *unused __attribute__((unused)))
{
    for (unsigned i = 0; i < ROUNDS; i++) {
        PAWL_BLOCK(pawl_mutex_lock(&mutex));
        PAWL_BLOCK(pawl_sleep(pawl_ms(1)));
        rounds++;
        pawl_mutex_unlock(&mutex);
    }
}

int main(void)
{
    for (unsigned i = 0; i < SIZE; i++) {
        pawl_thread_start(&threads[i], take_turns, NULL, 1);
    }
    for (unsigned i = 0; i < SIZE; i++) {
        PAWL_BLOCK(pawl_thread_join(&threads[i]));
    }
    return rounds != SIZE * ROUNDS;
}
