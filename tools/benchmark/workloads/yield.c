/* Two tasks of equal priority each add one to a counter and yield. An operation is a yield. */
#include <pawl/pawl.h>

PAWL_TASK_POOL(counter, 2, { uint32_t count; })
{
    while (++self->count <= OPERATIONS / 2) {
        PAWL_AWAIT(pawl_yield());
    }
}
PAWL_END

int main(void)
{
    pawl_spawn(counter, 1);
    pawl_spawn(counter, 1);
    pawl_run();
    return counter_slots[0].fields.count + counter_slots[1].fields.count != OPERATIONS + 2;
}
