/* What the explored tests share. Each is searched once for every CASE below its CASES, which keeps
   the searches small: a case brings one disturbance, at every possible moment. */
#pragma once

#include <pawl/pawl.h>
#include <pawl/test.h>

#ifndef CASE
#define CASE 0
#endif

enum { EXECUTOR_LINE, DEVICE_LINE, ABORT_LINE };

PAWL_INTERRUPT_EXECUTOR(urgent);

/* The task that `abort_at_any_moment` aborts. */
static pawl_handle victim;

static inline void start_urgent_executor(void)
{
    pawl_executor_start(urgent, EXECUTOR_LINE, 2);
}

/* The handler preempts both executors. */
static inline void interrupt_at_any_moment(void (*handler)(void), unsigned times)
{
    pawl_irq_attach(DEVICE_LINE, handler, 3);
    pawl_irq_enable(DEVICE_LINE);
    pawl_test_irq(DEVICE_LINE, times);
}

static inline void abort_victim(void)
{
    pawl_abort(&victim);
}

static inline void abort_at_any_moment(void)
{
    pawl_irq_attach(ABORT_LINE, abort_victim, 4);
    pawl_irq_enable(ABORT_LINE);
    pawl_test_irq(ABORT_LINE, 1);
}

/* Sets a case up and runs its tasks to their end. Nothing comes later to disturb the checks. */
static inline void run_case(void (*set_up)(void))
{
    start_urgent_executor();
    set_up();
    pawl_run();
    pawl_critical_enter();
}
