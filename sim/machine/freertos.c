/* The configuration changes the size of a list item, and what comes before the two in a TCB. Each
   item points to its TCB, and that shows where they lie, with no need for debug information. */
#include "freertos.h"

#include "machine/nvic.h"
#include "symbols.h"
#include "thumb.h"

#include <glib.h>

enum { WORD = 4, TCB_WORDS_SEARCHED = 256, ITEM_SIZE = 20, GUARDED_ITEM_SIZE = 28, LIST_SIZE = 20 };

static struct {
    uint32_t current, idle, tick_count, deleted_count;
    memory_range ready, suspended, pending, delayed[2];
    uint32_t state_owner, event_owner; /* The offsets of pvOwner in the two items. */
    bool is_stripped; /* So of the lists only the delayed ones, and where the ready ones start, are
                         known. */
} kernel;

void freertos_start(void)
{
    kernel = (typeof(kernel)){
        .current = symbols_variable("pxCurrentTCB").start,
        .idle =
            symbols_variable("xIdleTaskHandles").start ?: symbols_variable("xIdleTaskHandle").start,
        .tick_count = symbols_variable("xTickCount").start,
        .deleted_count = symbols_variable("uxDeletedTasksWaitingCleanUp").start,
        .ready = symbols_variable("pxReadyTasksLists"),
        .suspended = symbols_variable("xSuspendedTaskList"),
        .pending = symbols_variable("xPendingReadyList"),
        .delayed = {symbols_variable("xDelayedTaskList1"), symbols_variable("xDelayedTaskList2")},
        .is_stripped = !symbols_have_functions(),
    };
}

static bool is_task(uint32_t address)
{
    return address && memory_word(address + kernel.state_owner) == address &&
           memory_word(address + kernel.event_owner) == address;
}

static uint32_t next_owner(uint32_t task, uint32_t offset)
{
    for (offset += WORD; offset < TCB_WORDS_SEARCHED * WORD; offset += WORD) {
        if (memory_word(task + offset) == task) {
            return offset;
        }
    }
    return 0;
}

static bool find_items(uint32_t task)
{
    kernel.state_owner = next_owner(task, 0);
    kernel.event_owner = next_owner(task, kernel.state_owner);
    return kernel.event_owner;
}

/* uxPriority, pxStack and pcTaskName follow the second item. */
static uint32_t behind_items(uint32_t task)
{
    const bool is_guarded = kernel.event_owner - kernel.state_owner == GUARDED_ITEM_SIZE;
    return task + kernel.event_owner + (is_guarded ? 3 : 2) * WORD;
}

/* ---- Without symbols ---- */

static bool is_list(uint32_t address)
{
    return !memory_is_sparse(address) && memory_ram_offset(address, LIST_SIZE) >= 0 &&
           memory_word(address + 2 * WORD) == UINT32_MAX;
}

/* tasks.c keeps a pointer to each of the two, and to no other list. */
static bool find_delayed_lists(uint32_t current)
{
    enum { REACH = 2048 };
    unsigned count = 0;
    for (uint32_t address = current - REACH; address != current + REACH; address += WORD) {
        const uint32_t list = memory_word(address);
        if (is_list(list) && !is_task(memory_word(address - WORD)) && count++ < 2) {
            kernel.delayed[count - 1] = (memory_range){list, LIST_SIZE};
        }
    }
    return count == 2;
}

/* Each port's PendSV handler loads the address of pxCurrentTCB. */
static void find_kernel(void)
{
    enum { HANDLER_SIZE = 64 };
    const uint32_t handler = nvic_handler_of(VECTOR_PENDSV);
    for (uint32_t at = handler; at < handler + HANDLER_SIZE && memory_code(at); at += 2) {
        const uint32_t literal = thumb_literal_address(memory_code(at), at);
        const uint32_t current = literal ? memory_word(literal) : 0;
        const uint32_t task = memory_is_sparse(current) ? 0 : memory_word(current);
        if (task && !memory_is_sparse(task) && find_items(task) &&
            kernel.event_owner - kernel.state_owner == ITEM_SIZE && find_delayed_lists(current)) {
            kernel.current = current;
            kernel.ready = (memory_range){memory_word(task + kernel.state_owner + WORD) -
                                              memory_word(behind_items(task)) * LIST_SIZE,
                                          LIST_SIZE};
            return;
        }
    }
}

/* ---- Tasks ---- */

/* A stripped image is looked into once, as its first task runs. */
uint32_t freertos_current(void)
{
    static bool has_looked;
    if (kernel.is_stripped && !has_looked && !cpu.vector && cpu.control & CONTROL_PSP) {
        has_looked = true;
        find_kernel();
    }
    const uint32_t task = kernel.current && kernel.ready.size ? memory_word(kernel.current) : 0;
    return task && (kernel.event_owner || find_items(task)) && is_task(task) ? task : 0;
}

static bool lies_in(memory_range range, uint32_t address)
{
    return address - range.start < range.size;
}

/* Without vTaskSuspend, portMAX_DELAY is a very long timeout. */
static bool waits_for_good(uint32_t task)
{
    const uint32_t wake_tick = memory_word(task + kernel.state_owner - 3 * WORD);
    return kernel.tick_count && !kernel.suspended.size &&
           wake_tick - memory_word(kernel.tick_count) > INT32_MAX;
}

static freertos_state state_of(uint32_t task)
{
    const uint32_t list = memory_word(task + kernel.state_owner + WORD);
    const uint32_t awaited = memory_word(task + kernel.event_owner + WORD);
    const uint32_t own_ready_list =
        kernel.ready.start + memory_word(behind_items(task)) * LIST_SIZE;
    if ((kernel.is_stripped ? list == own_ready_list : lies_in(kernel.ready, list)) ||
        lies_in(kernel.pending, awaited)) {
        return FREERTOS_READY;
    }
    if (lies_in(kernel.delayed[0], list) || lies_in(kernel.delayed[1], list)) {
        return waits_for_good(task) ? FREERTOS_BLOCKED : FREERTOS_DELAYED;
    }
    if (kernel.is_stripped && list) {
        return awaited ? FREERTOS_BLOCKED : FREERTOS_UNKNOWN;
    }
    return lies_in(kernel.suspended, list) ? FREERTOS_BLOCKED : FREERTOS_DELETED;
}

/* A queue has four words, its two lists of waiting tasks, and then its count, length and item size.
   A mutex is a queue of one empty item with no storage. Where it keeps its holder changed in V10.1.
 */
static uint32_t holder_of(uint32_t receivers)
{
    const uint32_t list_size = kernel.pending.size ?: LIST_SIZE;
    const uint32_t queue = receivers - list_size - 4 * WORD, count = receivers + list_size;
    if (!receivers || memory_word(queue) || memory_word(count + WORD) != 1 ||
        memory_word(count + 2 * WORD)) {
        return 0;
    }
    const uint32_t holder = memory_word(queue + 2 * WORD), older = memory_word(queue + WORD);
    return is_task(holder) ? holder : is_task(older) ? older : 0;
}

freertos_task freertos_read(uint32_t task)
{
    if (!is_task(task)) {
        return (freertos_task){0};
    }
    return (freertos_task){
        .state = state_of(task),
        .priority = memory_word(behind_items(task)),
        .stack_floor = memory_word(behind_items(task) + WORD),
        .saved_pointer = memory_word(task),
        .holder = holder_of(memory_word(task + kernel.event_owner + WORD)),
    };
}

story_task freertos_name(uint32_t task)
{
    story_task named = {0};
    memory_string(behind_items(task) + 2 * WORD, named.name, sizeof named.name);
    return named;
}

bool freertos_is_idle(uint32_t task)
{
    return kernel.idle ? memory_word(kernel.idle) == task
                       : g_str_equal(freertos_name(task).name, "IDLE");
}

bool freertos_idle_polls(uint32_t address)
{
    return kernel.ready.size && (address == kernel.ready.start || address == kernel.deleted_count);
}
