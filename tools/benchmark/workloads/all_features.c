/* Linked beside a workload, this keeps every feature that the linker would drop. */
#include <pawl/pawl.h>

#define KEEP(function) (void (*)(void))(function)

__attribute__((used)) static void (*const features[])(void) = {
    KEEP(pawl_abort),          KEEP(pawl_branch_close_call),
    KEEP(pawl_channel_shut),   KEEP(pawl_counter_attach),
    KEEP(pawl_deadline_set),   KEEP(pawl_executor_attach),
    KEEP(pawl_group_open),     KEEP(pawl_handle_start),
    KEEP(pawl_mutex_take),     KEEP(pawl_soft_counter_claim),
    KEEP(pawl_thread_launch),  KEEP(pawl_threads_round_robin),
    KEEP(pawl_timeout_before),
};
