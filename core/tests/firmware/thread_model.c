/* Threads act at random, and at each step a plain model must have chosen the same one. */
#include "model.h"

enum { THREADS = MODEL_SIZE, PRIORITIES = 3, STEPS = 1500 };

typedef struct {
    unsigned own_priority;
    bool is_parked;
    pawl_semaphore gate;
} actor;

static PAWL_THREAD(1024) threads[THREADS];
static actor actors[THREADS];
static pawl_mutex lock;
static unsigned steps;
static uint32_t target;

static model_queue ready, lockers;
static uint32_t holder = THREADS;

static unsigned priority_of(uint32_t who)
{
    const unsigned lent = who == holder && lockers.count ? lockers.entries[0].priority : 0;
    return lent > actors[who].own_priority ? lent : actors[who].own_priority;
}

/* One that rises goes behind its new equals, and one that sinks goes ahead of them. */
static void reorder(uint32_t who)
{
    const model_queue before = ready;
    unsigned former = priority_of(who);
    for (size_t i = 0; i < before.count; i++) {
        former = before.entries[i].value == who ? before.entries[i].priority : former;
    }
    ready.count = 0;
    if (priority_of(who) < former) {
        model_push(&ready, priority_of(who), who);
    }
    for (size_t i = 0; i < before.count; i++) {
        if (before.entries[i].value != who || priority_of(who) == former) {
            model_push(&ready, before.entries[i].priority, before.entries[i].value);
        }
    }
    if (priority_of(who) > former) {
        model_push(&ready, priority_of(who), who);
    }
}

static void open_gate(void)
{
    pawl_semaphore_release(&actors[target].gate, 1);
}

static void wake_somebody(void)
{
    target = pawl_test_choose(THREADS);
    if (actors[target].is_parked) {
        actors[target].is_parked = false;
        model_push(&ready, priority_of(target), target);
        if (pawl_test_choose(2)) {
            pawl_irq_pend(0);
        } else {
            open_gate();
        }
    }
}

static void use_lock(uint32_t me)
{
    if (holder == me) {
        holder = lockers.count ? model_pop(&lockers) : THREADS;
        if (holder != THREADS) {
            model_push(&ready, priority_of(holder), holder);
        }
        reorder(me);
        pawl_mutex_unlock(&lock);
    } else if (holder == THREADS) {
        holder = me;
        PAWL_BLOCK(pawl_mutex_lock(&lock));
    } else if (ready.count > 1) {
        model_push(&lockers, priority_of(me), model_pop(&ready));
        reorder(holder);
        PAWL_BLOCK(pawl_mutex_lock(&lock));
    }
}

static void step(uint32_t me)
{
    const unsigned action = pawl_test_choose(7);
    if (action == 0) {
        model_push(&ready, priority_of(me), model_pop(&ready));
        pawl_thread_yield();
    } else if (action == 1) {
        actors[me].own_priority = pawl_test_choose(PRIORITIES);
        reorder(me);
        pawl_thread_set_priority(actors[me].own_priority);
    } else if (action == 2 && ready.count > 1) {
        actors[model_pop(&ready)].is_parked = true;
        PAWL_BLOCK(pawl_semaphore_acquire(&actors[me].gate, 1));
    } else if (action == 3) {
        use_lock(me);
    } else {
        wake_somebody();
    }
}

static void act(void *self)
{
    const uint32_t me = (uint32_t)((actor *)self - actors);
    while (steps++ < STEPS) {
        PAWL_ASSERT(ready.entries[0].value == me);
        step(me);
    }
    if (lock.holder == &threads[me].thread.task) {
        pawl_mutex_unlock(&lock);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pawl_semaphore_release(&actors[i].gate, 1);
    }
}

int main(void)
{
    start_line(0, open_gate, 1);
    for (uint32_t i = 0; i < THREADS; i++) {
        actors[i].own_priority = pawl_test_choose(PRIORITIES);
        model_push(&ready, actors[i].own_priority, i);
        pawl_thread_start(&threads[i], act, &actors[i], actors[i].own_priority);
    }
    pawl_run();
    return 0;
}
