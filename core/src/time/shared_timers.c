#include <pawl/detail/shared_timer_edits.h>

#include "timer_tree.h"

#include <pawl/driver/wait.h>

#define UNUSED __attribute__((unused))

static void go_to_earliest(pawl_shared_timers *timers, uint32_t state UNUSED)
{
    pawl_waiter *node = *timers->link;
    if (node && node->earlier) {
        timers->link = &node->earlier;
    } else {
        timers->step = NULL;
    }
}

static void end_edit(pawl_shared_timers *timers)
{
    timers->link = &timers->root;
    timers->step = go_to_earliest;
}

static void split(pawl_shared_timers *timers, uint32_t state UNUSED)
{
    if (timers->split.rest) {
        pawl_timer_split_step(&timers->split, timers->subject->deadline_us);
    } else {
        pawl_timer_split_end(&timers->split);
        end_edit(timers);
    }
}

static void descend(pawl_shared_timers *timers, uint32_t state UNUSED)
{
    pawl_waiter *node = *timers->link;
    if (pawl_timer_tree_is_above(node, timers->subject)) {
        timers->link = pawl_timer_tree_side(node, timers->subject->deadline_us);
    } else {
        timers->split = pawl_timer_split_begin(timers->link, timers->subject);
        timers->step = split;
    }
}

static void zip(pawl_shared_timers *timers, uint32_t state UNUSED)
{
    if (!pawl_timer_zip_step(&timers->zip)) {
        end_edit(timers);
    }
}

typedef struct {
    const pawl_shared_timers *timers;
    uint32_t number;
    uint32_t state;
} searcher;

static bool is_overtaken(const searcher *self)
{
    return self->timers->searches != self->number;
}

static bool is_overtaken_after_gap(const void *self)
{
    pawl_critical_gap(((const searcher *)self)->state);
    return is_overtaken(self);
}

/* Its place among equal deadlines is on the stack, so whoever takes a search over starts afresh. */
static void search(pawl_shared_timers *timers, uint32_t state)
{
    const searcher self = {timers, timers->searches, state};
    pawl_waiter **link =
        pawl_timer_tree_search(&timers->root, timers->subject, is_overtaken_after_gap, &self);
    if (is_overtaken(&self)) {
        return;
    }
    timers->searches++;
    if (link) {
        timers->zip = pawl_timer_zip_begin(link);
        timers->step = zip;
    } else {
        end_edit(timers);
    }
}

void pawl_shared_timers_settle(pawl_shared_timers *timers, uint32_t state)
{
    while (timers->step) {
        timers->step(timers, state);
        pawl_critical_gap(state);
    }
}

void pawl_shared_timers_insert(pawl_shared_timers *timers, pawl_waiter *waiter, uint64_t deadline)
{
    waiter->rank = pawl_timer_tree_rank(waiter);
    waiter->deadline_us = deadline;
    timers->subject = waiter;
    timers->link = &timers->root;
    timers->step = descend;
}

void pawl_shared_timers_remove(pawl_shared_timers *timers, pawl_waiter *waiter)
{
    timers->subject = waiter;
    timers->step = search;
}

void pawl_shared_timers_remove_first(pawl_shared_timers *timers)
{
    pawl_timer_tree_remove_earliest(timers->link);
    end_edit(timers);
}
