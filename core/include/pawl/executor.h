/* The executor runs ready tasks one at a time: the most urgent first, and equals in the order in
   which they became ready. */
#pragma once

#include <pawl/waiter.h>

struct pawl_executor {
    pawl_queue ready;
    bool alarm_rang;
    uint16_t rank_seed;
    pawl_waiter *timers; /* Only this executor touches the tree, so nothing masks for it. */
};

extern pawl_executor pawl_main_executor;

/* Runs tasks, and sleeps while none is ready. Returns once every task has finished.
   Call it from main. */
void pawl_run(void);
