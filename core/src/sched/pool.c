#include <pawl/port/port.h>
#include <pawl/task.h>

PAWL_NOINLINE static bool claim(pawl_task *task, pawl_poll *poll)
{
    const uint32_t state = pawl_critical_enter();
    const bool is_free = !task->continuation.poll;
    if (is_free) {
        task->continuation.poll = poll;
    }
    pawl_critical_exit(state);
    return is_free;
}

/* The search starts behind the last slot claimed, so filling a pool takes linear time. That start
   is a mere hint, so a race for it is harmless, and a pool of one does without. */
void *pawl_pool_claim(void *slots, size_t slot_size, size_t count, size_t *next_slot,
                      pawl_poll *poll)
{
    size_t index = next_slot ? *next_slot : 0;
    for (size_t tried = 0; tried < count; tried++) {
        void *slot = (char *)slots + index * slot_size;
        index = index + 1 < count ? index + 1 : 0;
        if (claim(slot, poll)) {
            if (next_slot) {
                *next_slot = index;
            }
            return slot;
        }
    }
    return NULL;
}
