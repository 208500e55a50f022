#include <pawl/cleanup.h>
#include <pawl/driver/wait.h>

static void release(pawl_guard *guard, bool cancelled PAWL_UNUSED)
{
    pawl_cleanup *cleanup = (pawl_cleanup *)guard;
    cleanup->task = NULL;
    pawl_port_unmask();
    cleanup->action(cleanup->argument);
    pawl_port_mask();
}

/* A body is known by the address of its label, which heads an async function's frame. */
static bool ends_with(const pawl_guard *guard, const pawl_call_link *frame)
{
    return ((const pawl_cleanup *)guard)->frame == frame;
}

static const pawl_guard_kind kind = {.release = release, .ends_with = ends_with};

void pawl_cleanup_add(pawl_cleanup *cleanup, pawl_task *task, const void *frame,
                      void (*action)(void *argument), void *argument)
{
    pawl_require_lasting(cleanup);
    pawl_require_lasting(argument);
    PAWL_REQUIRE(!cleanup->task, "this cleanup is already pending");
    *cleanup = (pawl_cleanup){.action = action, .argument = argument, .task = task, .frame = frame};
    const uint32_t state = pawl_critical_enter();
    pawl_guard_add(task, &cleanup->guard, &kind);
    pawl_critical_exit(state);
}

void pawl_cleanup_dismiss(pawl_cleanup *cleanup)
{
    PAWL_REQUIRE(cleanup->task, "this cleanup is not pending");
    const uint32_t state = pawl_critical_enter();
    pawl_guard_remove(cleanup->task, &cleanup->guard);
    pawl_critical_exit(state);
    cleanup->task = NULL;
}

void pawl_cleanup_run(pawl_cleanup *cleanup)
{
    pawl_cleanup_dismiss(cleanup);
    cleanup->action(cleanup->argument);
}
