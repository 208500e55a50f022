/* Two tasks take turns to add one, each waiting on a condition for its turn. An operation is a
   turn. */
#include <pawl/pawl.h>

static pawl_mutex mutex;
static pawl_condition turn_taken;
static uint32_t total;

static bool is_turn(void *turn)
{
    return total == *(uint32_t *)turn;
}

PAWL_TASK_POOL(player, 2, {
    uint32_t turn;
    pawl_condition_frame wait;
})
{
    for (; self->turn < OPERATIONS; self->turn += 2) {
        PAWL_AWAIT(
            pawl_condition_lock_when(&self->wait, &turn_taken, &mutex, is_turn, &self->turn));
        total++;
        pawl_condition_notify_one(&turn_taken);
        pawl_mutex_unlock(&mutex);
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(player, 1, .turn = 0);
    pawl_spawn(player, 1, .turn = 1);
    pawl_run();
    return total != OPERATIONS;
}
