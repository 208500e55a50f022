/* Threads on the host, with the C library's contexts. makecontext enters a stack, and from then on
   _setjmp and _longjmp switch, since swapcontext would make a system call each time. */
#undef _FORTIFY_SOURCE /* It refuses a jump to another stack. */

#include "sim.h"

#include <pawl/detail/timers.h>

#include <pawl/harness/trace.h>
#include <pawl/port/scheduler.h>

#include <errno.h>
#include <fenv.h>
#include <setjmp.h>
#include <string.h>
#include <ucontext.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): ASan names these. Null without it. */
__attribute__((weak)) void __sanitizer_start_switch_fiber(void **fake, const void *bottom,
                                                          size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void *fake, const void **bottom,
                                                           size_t *size);
/* NOLINTEND(bugprone-reserved-identifier) */

/* It lies on its thread's stack, below all that the thread has live there. */
typedef struct {
    jmp_buf registers;
    fenv_t floating_point;
    int error_number;
} context;

static struct {
    const void *bottom;
    size_t size;
    uintptr_t top;
} main_stack;

/* Taken once, so that no thread starts with what another has left in its registers. */
static ucontext_t blank;

static pawl_sim_locals locals;

static uintptr_t top_of(const pawl_thread *thread)
{
    return thread->stack.memory ? pawl_thread_stack_top(thread) : main_stack.top;
}

static void arrive(void)
{
    if (__sanitizer_finish_switch_fiber) {
        const bool is_first = !main_stack.bottom;
        __sanitizer_finish_switch_fiber(NULL, is_first ? &main_stack.bottom : NULL,
                                        is_first ? &main_stack.size : NULL);
    }
    pawl_sim_stack_top = top_of(pawl_cpu.threads->current);
    pawl_sim_watch_stack(pawl_cpu.threads->current);
}

static void enter(void)
{
    arrive();
    errno = 0;
    fesetenv(FE_DFL_ENV);
    if (locals.size) {
        memset(locals.live, 0, locals.size);
        memcpy(locals.live, locals.image, locals.image_size);
    }
    pawl_sim_switched();
    pawl_thread_enter();
}

/* This frame is left by a jump, so the red zones that ASan put around its locals would stay. */
__attribute__((noinline, no_sanitize("address"))) static _Noreturn void
start(const pawl_thread *thread)
{
    ucontext_t first = blank;
    first.uc_stack = (stack_t){.ss_sp = thread->stack.memory, .ss_size = thread->stack.size};
    first.uc_link = NULL;
    makecontext(&first, enter, 0);
    setcontext(&first);
    __builtin_unreachable();
}

static _Noreturn void leave_for(const pawl_thread *thread)
{
    if (__sanitizer_start_switch_fiber) {
        static void *no_fake_stack;
        const bool is_main = !thread->stack.memory;
        __sanitizer_start_switch_fiber(&no_fake_stack,
                                       is_main ? main_stack.bottom : thread->stack.memory,
                                       is_main ? main_stack.size : thread->stack.size);
    }
    if (!thread->stack.pointer) {
        start(thread);
    }
    _longjmp(((context *)thread->stack.pointer)->registers, true);
}

/* What PendSV does on a device. Thread-local variables, if any, wait in the caller's frame. */
__attribute__((noinline)) static void switch_keeping(char *own_locals)
{
    context saved = {.error_number = errno};
    const pawl_thread *former = pawl_cpu.threads->current;
    pawl_cpu.threads->current->stack.pointer = &saved;
    const pawl_thread *next = pawl_threads_switch();
    if (next != former) {
        fegetenv(&saved.floating_point);
        if (own_locals) {
            memcpy(own_locals, locals.live, locals.size);
        }
        if (!_setjmp(saved.registers)) {
            leave_for(pawl_cpu.threads->current);
        }
        arrive();
        if (own_locals) {
            memcpy(locals.live, own_locals, locals.size);
        }
        fesetenv(&saved.floating_point);
        errno = saved.error_number;
    }
    /* Where a thread was last suspended must not tell equal states apart. */
    pawl_cpu.threads->current->stack.pointer = NULL;
}

static void switch_without_locals(void)
{
    switch_keeping(NULL);
}

static void switch_with_locals(void)
{
    char own_locals[locals.size];
    switch_keeping(own_locals);
}

static uint64_t print_other_stacks(uint64_t (*digest)(uintptr_t start, uintptr_t end))
{
    uint64_t sum = 0;
    for (const pawl_task *task = pawl_first_spawned; task; task = task->next_spawned) {
        const pawl_thread *thread = pawl_thread_around(task);
        if (task->is_thread && thread != pawl_cpu.threads->current && thread->stack.pointer) {
            sum += digest((uintptr_t)thread->stack.pointer, top_of(thread));
        }
    }
    return sum;
}

static bool is_alarm_only_for_slices(void)
{
    const pawl_secondary_executor *each = pawl_cpu.secondary_executors;
    while (each && !each->executor.timers.tree &&
           !pawl_timers_have_unsorted(&each->executor.timers)) {
        each = each->next;
    }
    return pawl_cpu.threads->slice.keep && !each && !pawl_alarm_guest;
}

void pawl_port_threads_start(pawl_thread *main_thread PAWL_UNUSED)
{
    main_stack.top = pawl_sim_stack_top;
    locals = pawl_sim_find_locals();
    pawl_sim_threads.switch_threads = locals.size ? switch_with_locals : switch_without_locals;
    pawl_sim_threads.rotate = pawl_threads_rotate;
    pawl_sim_threads.is_alarm_only_for_slices = is_alarm_only_for_slices;
    pawl_sim_threads.print_other_stacks = print_other_stacks;
    getcontext(&blank);
}

void pawl_port_stack_prepare(pawl_thread *thread)
{
    PAWL_REQUIRE((uintptr_t)thread < pawl_port_stack_pointer() ||
                     (uintptr_t)thread >= pawl_sim_stack_top,
                 "a thread must be static");
    const size_t declared_size = thread->stack.limit ? 0 : thread->stack.size;
    thread->stack.limit = thread->stack.memory = pawl_sim_stack_renew(thread->stack.limit);
    thread->stack.size = PAWL_SIM_STACK_SIZE;
    pawl_sim_limit_stack(thread, declared_size);
    thread->stack.pointer = NULL;
}
