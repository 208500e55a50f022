#include <pawl/driver/wait.h>
#include <pawl/harness/trace.h>

#if PAWL_CHECKED

pawl_trace_log pawl_trace;
pawl_task *pawl_first_spawned;

void pawl_task_register(pawl_task *task, const char *name, uint32_t instance, const pawl_site *site)
{
    static pawl_task **end = &pawl_first_spawned;

    const uint32_t state = pawl_critical_enter();
    if (!task->name) {
        task->root = task;
        task->name = name;
        task->instance = instance;
        *end = task;
        end = &task->next_spawned;
    }
    task->site = site;
    pawl_critical_exit(state);
}

#endif
