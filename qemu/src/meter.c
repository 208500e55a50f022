/* Measures what a scenario's limits bound: latency, masked stretches and stack use.

   Under QEMU's instruction counting, ticks are instructions. Each hook takes its own time out of
   the meter's clock, so the figures are those of the firmware with the meter off. */
#include "board.h"

#include <pawl/harness/trace.h>
#include <pawl/port/scheduler.h>
#include <pawl/select.h>

enum { HARNESS_STACK_WORDS = 512, UNMASK_FRAMES = 12 };

bool pawl_meter_on;

static struct {
    bool wanted;
    uint32_t hidden;     /* Ticks that the hooks have taken. */
    uint32_t hook_ticks; /* What a hook takes outside its own two readings of the clock. */
    uint32_t entered_at; /* Of the running handler; 0 outside one, and once a task runs. */
    uint32_t alarm_at;
    uint32_t masked_at; /* 0 while unmasked. */
    uint32_t worst_masked;
    uintptr_t worst_unmask[UNMASK_FRAMES];
    size_t worst_unmask_depth;
    const uint32_t *deepest;
} meter;

typedef struct {
    uint32_t began;
    uint32_t now; /* By the meter's clock; never 0. */
} hook;

/* What a thread takes to reach the main stack, and again to leave it. */
static inline uint32_t detour_ticks(void)
{
    const bool is_thread =
        pawl_cpu.threads && pawl_cpu.threads->current->stack.memory && !pawl_port_in_handler();
    return is_thread ? PAWL_DETOUR_INSTRUCTIONS * TICKS_PER_US / PAWL_BOARD_INSTRUCTIONS_PER_US : 0;
}

static inline hook begin_hook(void)
{
    const uint32_t began = pawl_clock_ticks();
    const uint32_t detour = detour_ticks();
    meter.hidden += detour;
    const uint32_t now = began - meter.hidden;
    return (hook){began - detour, now ? now : 1};
}

static inline void end_hook(hook self)
{
    meter.hidden += pawl_clock_ticks() - self.began + meter.hook_ticks;
}

/* The hooks' estimate of themselves may be a tick too long. */
static uint32_t since(uint32_t start, uint32_t now)
{
    return (int32_t)(now - start) > -TICKS_PER_US && (int32_t)(now - start) < 0 ? 0 : now - start;
}

PAWL_ON_MAIN_STACK(pawl_meter_masked, void)
{
    const hook self = begin_hook();
    if (!meter.masked_at) {
        meter.masked_at = self.now;
    }
    end_hook(self);
}

PAWL_ON_MAIN_STACK(pawl_meter_unmasking, void)
{
    const hook self = begin_hook();
    if (meter.masked_at && since(meter.masked_at, self.now) > meter.worst_masked) {
        meter.worst_masked = since(meter.masked_at, self.now);
        const uint32_t state = pawl_device_pause();
        meter.worst_unmask_depth = pawl_harness_backtrace(meter.worst_unmask, UNMASK_FRAMES);
        pawl_device_resume(state);
    }
    meter.masked_at = 0;
    end_hook(self);
}

/* An interrupt counts for the one run that it causes. A plain wait in a select runs none of the
   firmware's code, so its interrupt also counts for the task that goes on from there. */
static void note_running(pawl_task *task, uint32_t now)
{
    const uint32_t start = task->meter.interrupted_at;
    task->meter.interrupted_at = 0;
    if (start && since(start, now) > task->root->meter.worst_latency) {
        task->root->meter.worst_latency = since(start, now);
    }
    if (task->waiter.is_branch) {
        pawl_task *parent = ((pawl_branch *)task)->group->parent;
        parent->meter.interrupted_at = task->continuation.state ? 0 : start;
    }
}

PAWL_ON_MAIN_STACK(pawl_meter_waiter, pawl_waiter *waiter, pawl_task_state state)
{
    const hook self = begin_hook();
    pawl_task *task = (pawl_task *)waiter;
    if (state == PAWL_TASK_READY) {
        task->meter.interrupted_at =
            waiter->state == PAWL_TASK_SLEEPING ? meter.alarm_at : meter.entered_at;
    } else if (state == PAWL_TASK_RUNNING) {
        meter.entered_at = 0;
        note_running(task, self.now);
    }
    end_hook(self);
}

static PAWL_ON_MAIN_STACK(note_entry, unsigned irq)
{
    const hook self = begin_hook();
    meter.entered_at = self.now;
    if (irq == IRQ_ALARM) {
        meter.alarm_at = self.now;
    }
    end_hook(self);
}

void pawl_board_run_handler(unsigned irq)
{
    const uint32_t preempted = meter.entered_at;
    PAWL_METER(note_entry(irq));
    pawl_board_handlers[irq]();
    meter.entered_at = preempted;
}

static void note_depth(const uint32_t *word)
{
    while (word < meter.deepest && *word == PAWL_STACK_PAINT) {
        word++;
    }
    meter.deepest = word < meter.deepest ? word : meter.deepest;
}

/* Inlined, so that nothing lives below the stack pointer that it reads. */
PAWL_ALWAYS_INLINE void paint_from(volatile uint32_t *word)
{
    for (const uintptr_t end = pawl_port_stack_pointer(); (uintptr_t)word < end; word++) {
        *word = PAWL_STACK_PAINT;
    }
}

static uint32_t *harness_reach(void)
{
    uint32_t *reach = (uint32_t *)pawl_port_stack_pointer() - HARNESS_STACK_WORDS;
    return (uintptr_t)reach > (uintptr_t)pawl_stack_limit ? reach : pawl_stack_limit;
}

/* The harness shares the main stack, so the marks there are read before it and wiped after. */
void pawl_meter_before_harness(void)
{
    pawl_meter_on = false;
    if (meter.wanted) {
        note_depth(harness_reach());
    }
}

void pawl_meter_after_harness(void)
{
    if (meter.wanted) {
        paint_from(harness_reach());
        pawl_meter_on = true;
    }
}

static uint32_t instructions(uint32_t ticks)
{
    return (uint32_t)(((uint64_t)ticks * PAWL_BOARD_INSTRUCTIONS_PER_US + TICKS_PER_US / 2) /
                      TICKS_PER_US);
}

static void tell(pawl_measure_kind kind, uint32_t value, uintptr_t address, const char *task_name)
{
    pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_MEASURE,
                                   .measure = {kind, value, address},
                                   .text = pawl_text_of(task_name)});
}

static void tell_measures(void)
{
    pawl_device_pause();
    const uint32_t *lowest = pawl_stack_limit;
    while (lowest < harness_reach() && *lowest == PAWL_STACK_PAINT) {
        lowest++;
    }
    if (lowest < harness_reach() && lowest < meter.deepest) {
        meter.deepest = lowest;
    }
    tell(PAWL_MEASURE_STACK, (uintptr_t)pawl_stack_top - (uintptr_t)meter.deepest, 0, NULL);
    tell(PAWL_MEASURE_MASKED, instructions(meter.worst_masked), 0, NULL);
    for (size_t i = 0; i < meter.worst_unmask_depth; i++) {
        tell(PAWL_MEASURE_UNMASK_FRAME, 0, meter.worst_unmask[i], NULL);
    }
    for (const pawl_task *task = pawl_first_spawned; task; task = task->next_spawned) {
        if (task->meter.worst_latency) {
            tell(PAWL_MEASURE_LATENCY, instructions(task->meter.worst_latency), 0, task->name);
        }
    }
}

/* An empty masked stretch shows what the hooks take beyond what they hide. */
static void calibrate(void)
{
    pawl_port_mask();
    pawl_port_unmask();
    meter.hook_ticks = meter.worst_masked;
    meter.worst_masked = 0;
}

void pawl_meter_start(void)
{
    paint_from(pawl_stack_limit);
    meter.deepest = pawl_stack_top;
    meter.wanted = pawl_meter_on = true;
    static pawl_player_observer observer = {.before_verdict = tell_measures};
    pawl_player_add_observer(&observer);
    calibrate();
}
