/* Decides when the step player runs: once the firmware is idle, or after a grace if it stays busy.
   It also brings the firings of <pawl/test.h>, and finds deadlocks and endless loops. */
#include <pawl_libc.h>

#include <pawl/driver/counter.h>
#include <pawl/driver/wait.h>
#include <pawl/harness/grace.h>
#include <pawl/harness/parts.h>
#include <pawl/harness/post_mortem.h>
#include <pawl/harness/soft_watchdog.h>
#include <pawl/harness/trace.h>
#include <pawl/test.h>
#include <pawl_board.h>

enum {
    LOOKS_PER_PROGRESS = 16,
    FIRING_GAP_US = 8,
    /* The work limit counts instructions. These take an emulator as long as that many would. */
    INSTRUCTIONS_PER_PAUSE = 2000,
    INSTRUCTIONS_PER_POLL = 100,
};

pawl_transmitter pawl_device_transmitter;

static pawl_activity activity;
static const pawl_setup *setup;
static unsigned pause_depth;
static pawl_grace grace;

static struct {
    uint64_t next_look_us;
    uint64_t wake_us; /* When a sleep or declared work ends; 0 if the firmware is busy. */
    uint64_t resumed_us;
    uint64_t work; /* In instructions. */
    uint64_t work_when_involved;
    size_t events_seen;
    unsigned looks;
    uint32_t polls; /* Since the last pause. */
} run;

PAWL_ON_MAIN_STACK(pawl_device_stop_time, void)
{
    if (pause_depth++ == 0) {
        pawl_board_pause_clock();
        const uint64_t busy_us = run.wake_us ? 0 : pawl_port_now().us - run.resumed_us;
        run.work += busy_us * PAWL_BOARD_INSTRUCTIONS_PER_US + INSTRUCTIONS_PER_PAUSE +
                    run.polls * INSTRUCTIONS_PER_POLL;
        run.polls = 0;
    }
}

/* What the harness stands in for. */
static uint64_t stand_ins_due_us(void)
{
    return pawl_min_us(pawl_board_console_due_us(), pawl_device_io_us);
}

PAWL_ON_MAIN_STACK(pawl_device_restart_time, void)
{
    if (--pause_depth == 0) {
        run.resumed_us = pawl_port_now().us;
        const uint64_t look_us =
            run.wake_us ? run.wake_us
                        : pawl_min_us(run.next_look_us, pawl_grace_next_look_us(&grace));
        pawl_board_resume_clock(pawl_min_us(look_us, stand_ins_due_us()));
    }
}

static PAWL_ON_MAIN_STACK(take_event, const pawl_event *event)
{
    const uint32_t state = pawl_device_pause();
    pawl_player_take_event(event);
    pawl_device_resume(state);
}

pawl_activity pawl_harness_activity(void)
{
    return activity;
}

void pawl_harness_input_polled(void)
{
    grace.polled_input = true;
    run.polls++;
}

bool pawl_device_can_output(void)
{
    const uint64_t room_us = pawl_device_transmitter.room_us;
    if (room_us && pawl_port_now().us < room_us) {
        pawl_harness_input_polled();
        return false;
    }
    return true;
}

bool pawl_device_listen_for_room(void)
{
    if (!pawl_device_transmitter.room_us && pawl_device_transmitter.interrupt_us == PAWL_NEVER_US) {
        return true;
    }
    const uint32_t state = pawl_device_pause(); /* Resuming sets the harness's timer. */
    const bool is_due = pawl_transmitter_listen(&pawl_device_transmitter, pawl_port_now().us);
    pawl_device_resume(state);
    return is_due;
}

static PAWL_ON_MAIN_STACK(output, const void *bytes, size_t *size)
{
    const uint32_t state = pawl_device_pause();
    *size = pawl_transmitter_take(&pawl_device_transmitter, pawl_port_now().us, *size);
    grace.printed = !pawl_device_transmitter.room_us;
    pawl_console_write(bytes, *size);
    pawl_device_resume(state);
}

size_t pawl_device_output(const void *bytes, size_t size)
{
    output(bytes, &size);
    return size;
}

/* Returns whether anything was due. */
static bool serve_stand_ins(void)
{
    const uint64_t now_us = pawl_port_now().us;
    const bool is_due = stand_ins_due_us() <= now_us;
    if (pawl_board_console_due_us() <= now_us) {
        pawl_board_console_serve();
    }
    if (pawl_device_io_us <= now_us) {
        pawl_device_serve_io();
    }
    return is_due;
}

static void plan_look(void)
{
    run.next_look_us =
        pawl_port_now().us +
        (pawl_injection_sources ? 1 + pawl_test_choose(FIRING_GAP_US) : PAWL_HEARTBEAT_US);
}

static PAWL_ON_MAIN_STACK(expect_firings, unsigned line, unsigned times)
{
    pawl_injection_add((pawl_firing){.line = line}, times);
    plan_look();
}

void pawl_test_irq(unsigned line, unsigned times)
{
    const uint32_t state = pawl_device_pause();
    expect_firings(line, times);
    pawl_device_resume(state);
}

void pawl_test_event(void (*event)(void) PAWL_UNUSED, unsigned times PAWL_UNUSED)
{
    pawl_player_refuse("pawl_test_event models hardware, which only the targets `sim`, `m33` "
                       "and `pico2-model` can do");
}

static bool fire(void)
{
    pawl_firing firing;
    const bool fired = pawl_injection_take(&firing);
    if (fired) {
        pawl_irq_pend(firing.line);
    }
    return fired;
}

static _Noreturn void give_up(void)
{
    pawl_fail_interrupted(PAWL_FAULT_LIVELOCK, PAWL_OVERWORKED(setup->has_steps));
}

/* What every look does, whether the firmware is busy or idle. */
static void keep_watch(void)
{
    pawl_board_keep_alive();
    pawl_soft_watchdog_check();
    if (++run.looks % LOOKS_PER_PROGRESS == 0) {
        pawl_player_progress();
    }
    const uint64_t work = setup->has_steps ? run.work - run.work_when_involved : run.work;
    if (work >= setup->work_limit) {
        give_up();
    }
}

/* Returns true if the firmware must get to react before the next step. */
static bool run_player(void)
{
    const bool stimulated = pawl_player_run();
    if (stimulated) {
        grace.stimulus_us = pawl_port_now().us;
    }
    return stimulated;
}

static bool is_involved(const pawl_exception_frame *frame)
{
    const unsigned vector = pawl_interrupted_vector(frame);
    const bool involved = grace.polled_input || run.events_seen != pawl_trace.count ||
                          pawl_injection_sources || pawl_device_preemptible(vector) ||
                          (!vector && !pawl_running.stack_top);
    run.events_seen = pawl_trace.count;
    return involved;
}

__attribute__((used)) static void look_at_busy_firmware(const pawl_exception_frame *frame)
{
    const uint32_t state = pawl_device_pause();
    pawl_interrupted = frame;
    const uint64_t now_us = pawl_port_now().us;
    if (run.next_look_us <= now_us) {
        fire();
        plan_look();
    }
    const bool involved = is_involved(frame);
    if (involved) {
        run.work_when_involved = run.work;
    }
    keep_watch();
    serve_stand_ins();
    const uint64_t patience_us = pawl_grace_look(&grace, now_us);
    while (pawl_grace_is_over(&grace, patience_us, involved) && !run_player()) {
    }
    pawl_interrupted = NULL;
    pawl_device_resume(state);
}

PAWL_FRAMED_VECTOR(pawl_device_harness_vector, look_at_busy_firmware)

__attribute__((used)) static void fail_masked_hang(const pawl_exception_frame *frame)
{
    pawl_device_pause();
    pawl_interrupted = frame;
    pawl_fail_interrupted(PAWL_FAULT_LIVELOCK, PAWL_MASKED_HANG);
}

PAWL_FRAMED_VECTOR(pawl_device_nmi_vector, fail_masked_hang)

static uint64_t devices_due_us(void)
{
    return pawl_min_us(pawl_board_alarm_us(), stand_ins_due_us());
}

/* An interrupt that is pending but masked lets the core sleep no more. An emulator reads a register
   far more slowly than it counts, so this does that about twice a microsecond. */
static void spin_until_harness_is_due(void)
{
    while (!pawl_nvic_read(PAWL_NVIC_PENDING, PAWL_BOARD_HARNESS_IRQ)) {
        for (unsigned turns = PAWL_BOARD_INSTRUCTIONS_PER_US / 4; turns; turns--) {
            __asm__ volatile("");
        }
    }
}

/* Idles, masked, until `limit_us` or, if it is `interruptible`, until an interrupt is due. The
   harness's own interrupt wakes the core but is never taken here, so the firmware cannot tell. */
static PAWL_ON_MAIN_STACK(idle, uint64_t limit_us, bool interruptible)
{
    pawl_device_pause();
    grace.has_idled = true;
    if (activity == PAWL_FIRMWARE_ASLEEP) {
        pawl_player_choose_depth();
    }
    while (pawl_port_now().us < limit_us && !(interruptible && pawl_device_interrupt_due())) {
        run.work_when_involved = run.work;
        keep_watch();
        if (serve_stand_ins() || (activity == PAWL_FIRMWARE_ASLEEP && fire())) {
            continue;
        }
        const uint64_t player_us = pawl_grace_settled_us(pawl_min_us(devices_due_us(), limit_us));
        if (player_us <= pawl_port_now().us) {
            run_player();
            continue;
        }
        run.wake_us = pawl_min_us(pawl_min_us(player_us, limit_us), pawl_soft_watchdog_due_us);
        if (pawl_min_us(run.wake_us, devices_due_us()) == PAWL_NEVER_US &&
            !pawl_counters_are_awaited()) {
            pawl_fail(PAWL_FAULT_DEADLOCK, "the firmware sleeps, and nothing is left to wake it",
                      NULL, NULL);
        }
        pawl_device_resume(1);
        __asm__ volatile("wfi");
        if (!interruptible) {
            spin_until_harness_is_due();
        }
        pawl_device_pause();
        run.wake_us = 0;
    }
    plan_look();
    pawl_device_resume(1);
}

void pawl_port_sleep(void)
{
    pawl_port_before_unmask();
    activity = PAWL_FIRMWARE_ASLEEP;
    idle(PAWL_NEVER_US, true);
    activity = PAWL_FIRMWARE_RUNNING;
    pawl_port_after_mask();
}

/* The time is skipped like idle time, since the instructions would do nothing. */
void pawl_work(pawl_duration duration)
{
    while (duration.us) {
        const uint32_t state = pawl_primask();
        pawl_set_primask(1);
        const pawl_instant start = pawl_port_now();
        idle(pawl_after(start, duration).us, !state);
        duration.us -= pawl_min_us(pawl_between(start, pawl_port_now()).us, duration.us);
        pawl_set_primask(state);
    }
}

/* Likewise the time for which printf would spin. */
void pawl_libc_await_transmitter(void)
{
    const uint32_t state = pawl_primask();
    pawl_set_primask(1);
    idle(pawl_device_transmitter.room_us, !state);
    pawl_set_primask(state);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library ends in this. */
PAWL_ON_MAIN_STACK(_exit, int status)
{
    pawl_device_pause();
    activity = PAWL_FIRMWARE_EXITED;
    if (status == 0) {
        pawl_check_exit();
    }
    pawl_player_exited(status);
    pawl_nvic_keep_only(PAWL_BOARD_HARNESS_IRQ);
    pawl_device_resume(1);
    for (;;) {
        idle(PAWL_NEVER_US, false);
    }
}

const pawl_setup *pawl_device_start(void)
{
    setup = pawl_player_connect();
    pawl_board_set_clock(setup->start_us);
    grace.start_us = run.resumed_us = setup->start_us;
    pawl_device_transmitter = pawl_transmitter_at(setup->baud);
    const uint32_t state = pawl_device_pause();
    pawl_player_start(PAWL_SLACK_US, take_event);
    pawl_parts_start();

    keep_watch();
    plan_look();
    pawl_nvic_set_priority(PAWL_BOARD_HARNESS_IRQ, PAWL_IRQ_PRIORITY_MAX + 1);
    pawl_nvic_write(PAWL_NVIC_ENABLE, PAWL_BOARD_HARNESS_IRQ);
    pawl_device_resume(state);
    return setup;
}
