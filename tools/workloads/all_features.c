/* Linked beside a workload, this keeps every feature that a release build would shed. */
#include <pawl/pawl.h>

__attribute__((used)) static void (*const features[])(void) = {
    (void (*)(void))pawl_abort,           (void (*)(void))pawl_channel_shut,
    (void (*)(void))pawl_counter_attach,  (void (*)(void))pawl_deadline_set,
    (void (*)(void))pawl_executor_attach, (void (*)(void))pawl_group_open,
    (void (*)(void))pawl_handle_start,    (void (*)(void))pawl_thread_launch,
};
