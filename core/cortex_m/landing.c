#include <pawl/schedule.h>
#include <pawl_landing.h>

#include <unistd.h>

enum { FRAMES_MAX = 12, OPTIONS_MAX = PAWL_PORT_LINE_COUNT + 1 };

const pawl_landing_board *pawl_landing_on_board;
bool pawl_landing_is_on;

static pawl_schedule plan;

static struct {
    const pawl_schedule_move *next, *end;
    uint32_t resumed_ticks;
    uint32_t busy;    /* Ticks since the last move. */
    uint32_t choices; /* Likewise. */
    uint32_t waited;  /* Ticks for which a firing has been owed. */
    bool was_open;    /* Something could arrive when the firmware last resumed. */
    bool has_window;
    uint32_t window_from, window_to;
    bool lost_patience, stall_too_long;
} run;

static void tell(pawl_landing_news news, uint64_t first, uint64_t second, uint64_t third)
{
    pawl_link_tell(
        &(pawl_message){.kind = PAWL_MESSAGE_LANDING, .landing = {news, {first, second, third}}});
}

static uint32_t patience_ticks(void)
{
    return PAWL_SCHEDULE_PATIENCE_INSTRUCTIONS / PAWL_BOARD_INSTRUCTIONS_PER_US *
           pawl_landing_on_board->ticks_per_us;
}

static void finish_move(void)
{
    run.next++;
    run.busy = run.choices = 0;
}

static PAWL_ON_MAIN_STACK(follow_plan, unsigned n, unsigned *value)
{
    if (run.next == run.end) {
        tell(PAWL_LANDING_MAY_CHOOSE, run.choices, n, 0);
    }
    if (run.next != run.end && run.next->is_choice && run.next->position == run.choices) {
        *value = run.next->option % n;
        tell(PAWL_LANDED_CHOICE, *value, n, 0);
        finish_move();
    } else {
        run.choices++;
    }
}

static unsigned choose(unsigned n)
{
    const uint32_t state = pawl_device_pause();
    unsigned value = 0;
    follow_plan(n, &value);
    pawl_device_resume(state);
    return value;
}

/* When the alarm or a stimulus is next due, if the clock may be put forward to that. */
static uint64_t arrival_us(void)
{
    const uint64_t alarm_us = pawl_board_alarm_us();
    const uint64_t stimulus_us = pawl_player_stimulus_us();
    const uint64_t due_us = pawl_min_us(alarm_us, stimulus_us);
    const uint64_t now_us = pawl_port_now().us;
    /* A stimulus that is due waits for the firmware to be idle, which the world would not. */
    if (stimulus_us <= now_us && pawl_device_is_past_start_up()) {
        return now_us;
    }
    /* No step that judges is skipped over. */
    if (due_us == PAWL_NEVER_US || due_us <= now_us ||
        (stimulus_us == PAWL_NEVER_US && due_us > pawl_player_due_us)) {
        return PAWL_NEVER_US;
    }
    run.stall_too_long |= due_us - now_us > plan.stall_us;
    return due_us - now_us > plan.stall_us ? PAWL_NEVER_US : due_us;
}

static bool is_open(void)
{
    return pawl_chance_sources || arrival_us() != PAWL_NEVER_US;
}

void pawl_landing_paused(bool was_idle)
{
    const uint32_t ticks = was_idle ? 0 : pawl_landing_on_board->ticks() - run.resumed_ticks;
    if (run.next == run.end && (run.was_open || is_open())) {
        run.window_from = run.has_window ? run.window_from : run.busy;
        run.window_to = run.busy + ticks;
        run.has_window = true;
    }
    run.busy += ticks;
    run.waited = pawl_chance_sources && !was_idle ? run.waited + ticks : 0;
}

static uint32_t ticks_left(uint32_t used, uint32_t limit)
{
    return used < limit ? limit - used : 1;
}

static bool next_lands(void)
{
    return run.next != run.end && !run.next->is_choice;
}

void pawl_landing_resuming(bool goes_idle)
{
    run.resumed_ticks = pawl_landing_on_board->ticks();
    run.was_open = is_open();
    const uint32_t landing = next_lands() ? ticks_left(run.busy, run.next->position) : UINT32_MAX;
    const uint32_t firing =
        pawl_chance_sources ? ticks_left(run.waited, patience_ticks()) : UINT32_MAX;
    pawl_landing_on_board->interrupt_after(goes_idle          ? UINT32_MAX
                                           : landing < firing ? landing
                                                              : firing);
}

/* Two 32-bit digests side by side. */
static uint64_t digest(uint64_t sum, const volatile void *start, const volatile void *end)
{
    uint32_t low = (uint32_t)sum;
    uint32_t high = (uint32_t)(sum >> 32);
    for (const volatile uint32_t *word = start; (uintptr_t)word < (uintptr_t)end; word++) {
        low = (low ^ *word) * 0x9E3779B1U;
        low ^= low >> 15;
        high = (high << 13 | high >> 19) * 0x85EBCA6BU + low + *word;
    }
    return (uint64_t)high << 32 | low;
}

/* It also makes the core stack the floating-point state that it had put off. */
static uint64_t digest_floating_point(uint64_t sum)
{
    uint32_t registers[32];
    __asm__ volatile(".fpu fpv5-sp-d16\n\tvstm %1, {s0-s31}"
                     : "=m"(registers)
                     : "r"(registers)
                     : "memory");
    return digest(sum, registers, registers + 32);
}

/* All that the firmware's future depends on but the time. Threads' stacks lie in its data. */
static uint64_t state_digest(const pawl_exception_frame *frame)
{
    extern const uint32_t pawl_data_start[], pawl_data_end[], pawl_harness_bss_end[];
    uint32_t core[] = {0, PAWL_ICSR & PAWL_ICSR_PEND_SWITCH, pawl_player_step_index()};
    __asm__ volatile("mrs %0, psp" : "=r"(core[0]));
    uint64_t sum = digest_floating_point(digest(0, core, core + sizeof core / sizeof *core));
    sum = digest(sum, frame, pawl_stack_top);
    sum = digest(sum, pawl_data_start, pawl_data_end);
    sum = digest(sum, pawl_harness_bss_end, sbrk(0));
    sum = digest(sum, PAWL_NVIC_ENABLE, PAWL_NVIC_ENABLE + 2);
    return digest(sum, PAWL_NVIC_PENDING, PAWL_NVIC_PENDING + 2);
}

static void tell_frames(void)
{
    uintptr_t addresses[FRAMES_MAX];
    const size_t depth = plan.tells ? pawl_harness_backtrace(addresses, FRAMES_MAX) : 0;
    for (size_t i = 0; i < depth; i++) {
        tell(PAWL_LANDED_FRAME, addresses[i], 0, 0);
    }
}

static void let_time_pass(uint64_t due_us)
{
    const bool rings = due_us == pawl_board_alarm_us() && due_us > pawl_port_now().us;
    tell(rings ? PAWL_LANDED_ALARM : PAWL_LANDED_STIMULUS, 0, 0, 0);
    plan.stall_us -= plan.stall_us == UINT64_MAX ? 0 : due_us - pawl_port_now().us;
    pawl_device_skip_to(due_us, !rings);
}

/* For a debugger to stop at. */
PAWL_NOINLINE static void pawl_interruption(void)
{
    __asm__ volatile("");
}

/* The options are the firings that can come, and then whatever is due next. */
static void land(const pawl_exception_frame *frame)
{
    unsigned ready[OPTIONS_MAX];
    unsigned count = 0;
    pawl_firing firing;
    for (unsigned source = 0; source < pawl_chance_sources; source++) {
        ready[count] = source;
        count += pawl_chance_ready(source, &firing);
    }
    const uint64_t due_us = arrival_us();
    const unsigned options = count + (due_us != PAWL_NEVER_US);
    const unsigned option = options ? run.next->option % options : 0;
    const bool is_last = run.next + 1 == run.end;
    tell(PAWL_LANDED, run.busy, options, is_last ? state_digest(frame) : 0);
    finish_move();
    if (option < count) {
        pawl_chance_ready(ready[option], &firing);
        pawl_chance_spend(ready[option]);
        pawl_irq_pend(firing.line);
        run.waited = 0;
        tell(PAWL_LANDED_FIRING, firing.line, 0, 0);
    } else if (due_us != PAWL_NEVER_US) {
        let_time_pass(due_us);
    }
    tell_frames();
    pawl_interruption();
}

bool pawl_landing_look(const pawl_exception_frame *frame)
{
    if (next_lands() && run.busy >= run.next->position) {
        land(frame);
    }
    if (run.waited < patience_ticks()) {
        return false;
    }
    run.waited = 0;
    run.lost_patience = true;
    return true;
}

static void tell_what_is_left(void)
{
    pawl_device_pause();
    if (run.has_window) {
        const uint32_t step = pawl_landing_on_board->ticks_per_us / PAWL_BOARD_INSTRUCTIONS_PER_US;
        tell(PAWL_LANDING_MAY_LAND, run.window_from, run.window_to, step);
    }
    if (pawl_landing_on_board->take_nmi) {
        tell(PAWL_LANDING_MAY_LAND_MASKED, 0, 0, 0);
    }
    if (run.lost_patience) {
        tell(PAWL_LANDING_LOST_PATIENCE, 0, 0, 0);
    }
    if (run.stall_too_long) {
        tell(PAWL_LANDING_STALL_TOO_LONG, 0, 0, 0);
    }
}

bool pawl_landing_restarts(void)
{
    return plan.restarts;
}

void pawl_landing_start(pawl_text schedule)
{
    const size_t header = offsetof(pawl_schedule, moves);
    if (!pawl_landing_on_board || schedule.length < header || schedule.length > sizeof plan) {
        pawl_player_refuse("this target cannot play the schedule");
    }
    __builtin_memcpy(&plan, schedule.bytes, schedule.length);
    run.next = plan.moves;
    run.end = plan.moves + (schedule.length - header) / sizeof *plan.moves;
    pawl_chance_chooser = choose;
    pawl_player_before_verdict = tell_what_is_left;
    pawl_landing_is_on = true;
}
