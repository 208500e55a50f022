#include "kernel.h"

#include "atomicity.h"
#include "backtrace.h"
#include "conflicts.h"
#include "freertos.h"
#include "handover.h"
#include "link.h"
#include "loops.h"
#include "machine.h"
#include "machine/exceptions.h"
#include "machine/image.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "story.h"
#include "support/hash.h"
#include "symbols.h"
#include "tasks.h"
#include "thumb.h"

#include <pawl/harness/player_link.h>
#include <pawl/harness/post_mortem.h>

enum { MAIN = 1, FRAMES_TOLD = 16 };

/* In bytes: what the core stacks, and the most that it and a kernel save together. */
enum {
    FRAME_LEAST = 4 * FRAME_BASIC_WORDS,
    FRAME_MOST = 4 * (FRAME_EXTENDED_WORDS + 1),
    CONTEXT_MOST = FRAME_MOST + 4 * 28,
};

enum { CONTEXT_REGISTERS_LEAST = 4, PAINTED_MAX = 64 << 10 };

typedef struct {
    uint32_t id; /* A FreeRTOS task's TCB; or else its first stack pointer, or MAIN. */
    uint32_t entry;
    uint32_t stack_floor, stack_top;
    uint32_t kind;
    backtrace_start left; /* Where an exception last came. */
    uint32_t kept; /* A digest of the registers that must outlast it; 0 if it asked for it. */
    bool had_fpu;
    bool is_task, has_returned;
} thread;

static struct {
    uint32_t count, running;
    uint32_t last_blocked;
    uint32_t loaded_start, loaded_end; /* Registers that the handler has taken from memory. */
    bool has_switched;
    bool was_asked;  /* The running thread has itself raised the exception in hand. */
    bool was_pended; /* PendSV was pending as thread mode was last left. */
    bool is_forced;  /* A handler has pended it since. */
    thread threads[KERNEL_THREADS_MAX];
} kernel;

static uint32_t blamed;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_THREAD(each)                                                                      \
    for (thread *each = kernel.threads; each < kernel.threads + kernel.count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

static thread *running(void)
{
    return &kernel.threads[kernel.running];
}

static thread *thread_named(uint32_t id)
{
    FOR_EACH_THREAD(each)
    {
        if (each->id == id) {
            return each;
        }
    }
    return NULL;
}

static freertos_task task_of(const thread *owner)
{
    return owner->is_task ? freertos_read(owner->id) : (freertos_task){.state = FREERTOS_READY};
}

void kernel_start(void)
{
    state_add_history(&kernel, sizeof kernel);
    freertos_start();
    conflicts_set_start_up_apart();
}

void kernel_reset(uint32_t stack_top)
{
    const uint32_t floor = symbols_floor_below(stack_top);
    kernel =
        (typeof(kernel)){.count = 1, .threads = {{MAIN, 0, floor, stack_top, .kind = stack_top}}};
    machine_history.thread = machine_history.main_thread = MAIN;
    cpu_history.main_floor = floor;
    cpu_history.thread_floor = 0;
}

/* ---- Switches ---- */

static thread *free_place(void)
{
    FOR_EACH_THREAD(each)
    {
        if (kernel.count == KERNEL_THREADS_MAX && each != running() && kernel_has_ended(each->id)) {
            return each;
        }
    }
    if (kernel.count == KERNEL_THREADS_MAX) {
        pawl_player_refuse("the firmware has more than 64 threads");
    }
    return &kernel.threads[kernel.count++];
}

/* What a search leaves below a stack pointer is made to lie there from the start. Otherwise states
   would differ in how deep the stack has ever been. */
static void begin_thread(thread *added, uint32_t task, uint32_t pointer)
{
    const uint32_t floor = task ? freertos_read(task).stack_floor : symbols_floor_below(pointer);
    const uint32_t kind = cpu.pc + (task ? g_str_hash(freertos_name(task).name) : 0);
    *added = (thread){task ?: pointer, cpu.pc, floor, pointer, kind, .is_task = task};
    if (task && machine_given.is_searched && pointer - floor <= PAINTED_MAX) {
        memory_wipe(floor, pointer - floor);
    }
}

static thread *thread_at(uint32_t pointer)
{
    const uint32_t task = cpu.control & CONTROL_PSP ? freertos_current() : 0;
    thread *known = thread_named(task ?: pointer);
    FOR_EACH_THREAD(each)
    {
        if (each->left.pointer == pointer && !each->has_returned && (!task || each == known)) {
            return each;
        }
    }
    known = known ?: free_place();
    begin_thread(known, task, pointer);
    return known;
}

static void fail_if_in_cycle(const thread *waiter)
{
    uint32_t id = waiter->id;
    for (unsigned steps = 0; id && steps < kernel.count; steps++) {
        const freertos_task task = freertos_read(id);
        id = task.state == FREERTOS_BLOCKED ? task.holder : 0;
        if (id == waiter->id) {
            kernel_fail_in(id, PAWL_FAULT_DEADLOCK,
                           "this wait closes a cycle, in which each task waits for a mutex "
                           "that the next holds");
        }
    }
}

static void check_former(thread *former, const freertos_task *task)
{
    former->has_returned = task->state == FREERTOS_DELETED;
    if (task->state != FREERTOS_DELETED && task->saved_pointer < task->stack_floor &&
        task->stack_floor - task->saved_pointer < CONTEXT_MOST) {
        kernel_fail_in(former->id, PAWL_FAULT_CRASH, "stack overflow");
    }
    if (!former->is_task && kernel.was_asked && former->id != MAIN) {
        kernel.last_blocked = former->id;
    } else if (task->state == FREERTOS_BLOCKED) {
        kernel.last_blocked = former->id;
        fail_if_in_cycle(former);
    }
}

static void switch_to(thread *next)
{
    thread *former = running();
    const freertos_task task = task_of(former);
    const bool is_outranked = former->is_task && task_of(next).priority > task.priority;
    const bool is_preempted = task.state == FREERTOS_READY && (!kernel.was_asked || is_outranked);
    if (!kernel.has_switched || (task.state != FREERTOS_READY && freertos_is_idle(next->id))) {
        loops_rest(); /* Or the work before it would put off the look at an idle loop. */
    }
    if (!kernel.has_switched) {
        handover_note();
    } else if (next->id == MAIN) {
        handover_note_return();
    }
    kernel.running = (uint32_t)(next - kernel.threads);
    kernel.has_switched = true;
    cpu_history.thread_floor = next->id == MAIN ? 0 : next->stack_floor;
    if (!(cpu.control & CONTROL_PSP)) {
        conflicts_note_moving_main_stack();
    }
    story_switch(former->id, next->id,
                 is_preempted && !(former->is_task && freertos_is_idle(former->id)));
    atomicity_switch(former->id, next->id, is_preempted);
    machine_history.thread = next->id;
    conflicts_set_thread(next->id);
    loops_note_involvement();
    if (link_is_live() || (subject.has_steps && pawl_player_observes(PAWL_EVENT_TASK))) {
        machine_record(PAWL_EVENT_TASK, (uintptr_t)tasks_stand_in(next->id), 0);
    }
    check_former(former, &task);
}

/* Those that the core does not stack. */
static uint32_t digest_kept_registers(bool has_fpu)
{
    uint64_t digest = 0;
    for (unsigned number = 4; number <= 11; number++) {
        digest = hash_add(digest, cpu_get(number));
    }
    for (unsigned number = 16; has_fpu && number < 32; number++) {
        digest = hash_add(digest, cpu_get(THUMB_S0 + number));
    }
    return (uint32_t)digest | 1;
}

/* An interrupt is tried only at accesses, so it may never come where such a register is in use. */
static void check_kept_registers(const thread *resumed)
{
    if (resumed->kept && resumed->left.pc == cpu.pc &&
        resumed->kept != digest_kept_registers(resumed->had_fpu)) {
        machine_fail(PAWL_FAULT_CRASH, "a handler or a switch of threads has not preserved r4 to "
                                       "r11, or s16 to s31, of this code");
    }
}

void kernel_note_entry(unsigned vector)
{
    if (cpu.vector) {
        return;
    }
    const backtrace_start here = backtrace_here();
    /* Some ports start the first task with no exception. */
    if (!kernel.has_switched && cpu.control & CONTROL_PSP && freertos_current()) {
        kernel.was_asked = true;
        switch_to(thread_at(here.pointer));
    }
    running()->left = here;
    kernel.was_asked = vector == VECTOR_SVC || (vector == VECTOR_PENDSV && !kernel.is_forced);
    running()->had_fpu = cpu_has_floating_context();
    running()->kept = kernel.was_asked ? 0 : digest_kept_registers(running()->had_fpu);
    kernel.was_pended = nvic_has_vector(&nvic.pending, VECTOR_PENDSV) && !kernel.is_forced;
    kernel.loaded_start = kernel.loaded_end = 0;
}

void kernel_note_return(void)
{
    if (cpu.vector) {
        return;
    }
    const uint32_t pointer = cpu_get(THUMB_SP);
    kernel.is_forced = nvic_has_vector(&nvic.pending, VECTOR_PENDSV) && !kernel.was_pended;
    if (machine_given.is_searched &&
        pointer - kernel.loaded_end - FRAME_LEAST <= FRAME_MOST - FRAME_LEAST) {
        memory_wipe(kernel.loaded_start, kernel.loaded_end - kernel.loaded_start);
    }
    if (pointer != running()->left.pointer) {
        thread *next = thread_at(pointer);
        if (next != running()) {
            switch_to(next);
        }
    }
    check_kept_registers(running());
}

bool kernel_moves_context(uint32_t base, unsigned count, bool is_load)
{
    if (count < CONTEXT_REGISTERS_LEAST) {
        return false;
    }
    if (is_load) {
        const uint32_t end = base + 4 * count;
        const bool adjoins = base == kernel.loaded_end || end == kernel.loaded_start;
        kernel.loaded_start = adjoins ? MIN(kernel.loaded_start, base) : base;
        kernel.loaded_end = adjoins ? MAX(kernel.loaded_end, end) : end;
    }
    FOR_EACH_THREAD(each)
    {
        if (base >= each->stack_floor &&
            each->left.pointer - base - FRAME_LEAST <= CONTEXT_MOST - FRAME_LEAST) {
            return true;
        }
    }
    return false;
}

/* ---- What is known of a thread ---- */

bool kernel_serves_thread(void)
{
    return kernel.was_asked && kernel.has_switched &&
           (cpu.vector == VECTOR_SVC || cpu.vector == VECTOR_PENDSV);
}

uint32_t kernel_current(void)
{
    return kernel.has_switched ? running()->id : 0;
}

static story_task bare_name_of(const thread *owner)
{
    story_task named = owner->is_task ? freertos_name(owner->id) : (story_task){0};
    const char *function = owner->id == MAIN ? "main" : image_function_at(owner->entry);
    if (!*named.name) {
        function ? g_strlcpy(named.name, function, sizeof named.name)
                 : (size_t)g_snprintf(named.name, sizeof named.name, "0x%08x", owner->entry);
    }
    return named;
}

/* Namesakes are numbered in the order of their addresses, which is the same in every schedule. */
story_task kernel_name(uint32_t id)
{
    const thread *owner = thread_named(id);
    story_task named = owner ? bare_name_of(owner) : (story_task){0};
    FOR_EACH_THREAD(each)
    {
        if (owner && each->id < id && !kernel_has_ended(each->id) &&
            g_str_equal(bare_name_of(each).name, named.name)) {
            named.instance = MAX(named.instance, 1) + 1;
        }
    }
    return named;
}

/* FreeRTOS never returns to main. */
bool kernel_has_ended(uint32_t id)
{
    const thread *owner = thread_named(id);
    return !owner || owner->has_returned ||
           (id == MAIN ? running()->is_task : task_of(owner).state == FREERTOS_DELETED);
}

bool kernel_is_idle(void)
{
    return running()->is_task && freertos_is_idle(running()->id);
}

bool kernel_polls_idly(uint32_t address)
{
    return freertos_idle_polls(address) && !cpu.vector && kernel_is_idle();
}

bool kernel_began_at(uint32_t address)
{
    return kernel.has_switched && !cpu.vector && running()->entry == address;
}

bool kernel_is_stack_top(uint32_t pointer)
{
    FOR_EACH_THREAD(each)
    {
        if (each->stack_top == pointer) {
            return true;
        }
    }
    return false;
}

bool kernel_has_stack_at(uint32_t floor)
{
    FOR_EACH_THREAD(each)
    {
        if (each->stack_floor == floor) {
            return true;
        }
    }
    return false;
}

bool kernel_stack_holds(uint32_t id, uint32_t address)
{
    const thread *owner = thread_named(id);
    return owner && !owner->has_returned && owner->stack_floor && address >= owner->stack_floor &&
           address < owner->stack_top;
}

size_t kernel_list(kernel_entry entries[KERNEL_THREADS_MAX])
{
    size_t count = 0;
    FOR_EACH_THREAD(each)
    {
        const freertos_state state = task_of(each).state;
        if (each->has_returned || !kernel_has_ended(each->id)) {
            const uint32_t pc = each == running() && !cpu.vector ? cpu.pc : each->left.pc;
            entries[count++] = (kernel_entry){each->id, each->kind, pc, each->has_returned,
                                              !each->has_returned && state == FREERTOS_BLOCKED};
        }
    }
    return count;
}

uint32_t kernel_last_blocked(void)
{
    const thread *last = thread_named(kernel.last_blocked);
    return last && (!last->is_task || task_of(last).state == FREERTOS_BLOCKED) ? last->id : 0;
}

/* ---- The post-mortem ---- */

void kernel_fail_in(uint32_t id, pawl_fault fault, const char *message)
{
    blamed = id;
    machine_fail(fault, message);
}

static void tell_thread(pawl_message_kind kind, const thread *owner)
{
    static const struct {
        pawl_task_state state;
        const char *words;
    } states[] = {
        [FREERTOS_READY] = {PAWL_TASK_READY, "is ready"},
        [FREERTOS_DELAYED] = {PAWL_TASK_WAITING, "waits with a timeout"},
        [FREERTOS_BLOCKED] = {PAWL_TASK_WAITING, "waits with no timeout"},
        [FREERTOS_UNKNOWN] = {PAWL_TASK_WAITING, "is switched out"},
    };
    const freertos_task task = task_of(owner);
    const story_task named = kernel_name(owner->id);
    const bool runs = owner == running();
    pawl_tell_task(kind,
                   &(pawl_task_summary){
                       .status = {.instance = named.instance,
                                  .state = runs ? PAWL_TASK_RUNNING : states[task.state].state,
                                  .priority = owner->is_task ? task.priority : UINT16_MAX,
                                  .is_thread = true,
                                  .address = owner->id,
                                  .holder = task.holder},
                       .name = (uintptr_t)named.name,
                       .code = (uintptr_t)(runs             ? "is running"
                                           : owner->is_task ? states[task.state].words
                                                            : "is switched out"),
                   });
}

void kernel_tell_threads(pawl_message_kind kind)
{
    FOR_EACH_THREAD(each)
    {
        if (!kernel.has_switched || !link_is_live() || kernel_has_ended(each->id)) {
            continue;
        }
        tell_thread(kind, each);
        uint32_t frames[FRAMES_TOLD];
        const size_t count = kind == PAWL_MESSAGE_TASK && each != running()
                                 ? backtrace_take_from(each->left, frames, FRAMES_TOLD)
                                 : 0;
        for (size_t i = 0; i < count; i++) {
            pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_FRAME, .address = frames[i]});
        }
    }
}

void kernel_tell_culprit(void)
{
    const thread *culprit = blamed ? thread_named(blamed) : cpu.vector ? NULL : running();
    blamed = 0;
    if (kernel.has_switched && culprit && link_is_live()) {
        tell_thread(PAWL_MESSAGE_CULPRIT, culprit);
    }
}
