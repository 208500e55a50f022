#include <pawl/driver/scope.h>
#include <pawl/driver/wait.h>
#include <pawl/task.h>

#if PAWL_CHECKED

void pawl_local_check(pawl_local *scope, const pawl_site *site)
{
    const pawl_task *task = pawl_current_task();
    PAWL_REQUIRE_AT(task || !pawl_port_in_handler(), "a handler uses a local object", site, NULL);
    const pawl_executor *user = task ? task->root->waiter.executor : &pawl_cpu.main_executor;
    if (!scope->owner) {
        *scope = (pawl_local){user, site};
    }
    PAWL_REQUIRE_AT(scope->owner == user, "a local object is used from a second executor", site,
                    scope->site);
}

#endif
