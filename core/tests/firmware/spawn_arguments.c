/* Each instance gets its own copy of the arguments, and zero in every other field. */
#include "support.h"

typedef struct {
    int16_t x, y;
} point;

PAWL_TASK_POOL(summer, 2, {
    uint8_t small;
    uint64_t large;
    point where;
    uint8_t bytes[3];
    uint64_t *sum;
})
{
    PAWL_ASSERT((uintptr_t)&self->large % _Alignof(uint64_t) == 0);
    PAWL_AWAIT(pawl_yield());
    *self->sum = self->small + self->large + (uint64_t)self->where.y + self->bytes[2];
}
PAWL_END

int main(void)
{
    uint64_t sums[2];
    uint8_t evaluated = 0;
    point where = {.y = 20};
    pawl_spawn(summer, 1, .small = ++evaluated, .large = UINT64_C(1) << 40, .sum = &sums[0]);
    pawl_spawn(summer, 1, .where = where, .bytes = {1, 2, 3}, .sum = &sums[1]);
    where.y = 0;
    pawl_run();
    PAWL_ASSERT(evaluated == 1);
    PAWL_ASSERT(sums[0] == (UINT64_C(1) << 40) + 1 && sums[1] == 23);

    /* Nothing is left over from a slot's last task. */
    pawl_spawn(summer, 1, .sum = &sums[0]);
    pawl_spawn(summer, 1, .sum = &sums[1]);
    pawl_run();
    PAWL_ASSERT(sums[0] == 0 && sums[1] == 0);
}
