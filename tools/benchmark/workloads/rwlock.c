/* A writer and three readers take turns, and each yields while it holds the lock. An operation is a
   lock and its unlock. */
#include <pawl/pawl.h>

enum { READERS = 3, ROUNDS = OPERATIONS / (READERS + 1) };

static pawl_rwlock lock;
static uint32_t version, fresh_reads;

PAWL_TASK(writer, { pawl_rwlock_hold hold; })
{
    while (version < ROUNDS) {
        PAWL_AWAIT(pawl_rwlock_write(&lock, &self->hold));
        PAWL_AWAIT(pawl_yield());
        version++;
        pawl_rwlock_unlock(&lock, &self->hold);
    }
}
PAWL_END

PAWL_TASK_POOL(reader, READERS, {
    uint32_t round;
    pawl_rwlock_hold hold;
})
{
    while (self->round++ < ROUNDS) {
        PAWL_AWAIT(pawl_rwlock_read(&lock, &self->hold));
        PAWL_AWAIT(pawl_yield());
        fresh_reads += version == self->round;
        pawl_rwlock_unlock(&lock, &self->hold);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(writer, 1);
    for (unsigned i = 0; i < READERS; i++) {
        pawl_spawn(reader, 1);
    }
    pawl_run();
    return fresh_reads != READERS * ROUNDS;
}
