#include "../sync/loan.h"

static void ring(pawl_executor *executor)
{
    pawl_port_ring(executor->doorbell);
}

static void wake(pawl_waiter *waiter)
{
    pawl_executor *executor = waiter->executor;
    pawl_queue_push(&executor->ready, waiter);
    pawl_grant(waiter);
    ring(executor);
}

void pawl_executor_attach(pawl_secondary_executor *executor, void (*handler)(void), unsigned line,
                          unsigned priority, const pawl_site *site)
{
    for (const pawl_secondary_executor *other = pawl_cpu.secondary_executors; PAWL_CHECKED && other;
         other = other->next) {
        PAWL_REQUIRE(other != executor, "this executor is already started");
        PAWL_REQUIRE(other->executor.level != priority, "another executor has this priority");
    }
    pawl_irq_claim(line, handler, priority, site);
    executor->executor.role = PAWL_ROLE_INTERRUPT;
    executor->executor.wake = wake;
    executor->executor.notify = ring;
    executor->executor.doorbell = (uint8_t)pawl_port_doorbell(line);
    executor->executor.level = (uint8_t)priority;

    const uint32_t state = pawl_critical_enter();
    executor->executor.gate = pawl_supervisor ? PAWL_GATE_SUPERVISED : PAWL_GATE_OPEN;
    pawl_loan_reviewer = pawl_loan_review;
    pawl_executor_enlist(executor);
    pawl_critical_exit(state);
    pawl_irq_enable(line);
}

PAWL_HOT void pawl_executor_serve(pawl_executor *executor)
{
    pawl_port_mask();
    pawl_running_task preempted;
    if (PAWL_CHECKED) {
        preempted = pawl_running;
        pawl_running.context = pawl_port_context();
        pawl_running.stack_top = pawl_port_stack_pointer();
    }
    pawl_run_ready_tasks(executor);
    if (PAWL_CHECKED) {
        pawl_running = preempted;
    }
    pawl_port_unmask();
}
