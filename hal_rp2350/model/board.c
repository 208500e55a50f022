/* The RP2350 as a board of the machine. The scenario's pins are the pads, and its console is UART0.

   In a plain run code takes time. In a search it takes none from main on: time then stands on whole
   microseconds, and an input follows its pad at once. */
#include "machine/board.h"
#include "../host/flash_image.h"
#include "../link/model_calls.h"
#include "core.h"
#include "foresight.h"
#include "machine/cpu.h"
#include "machine/image.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "steps.h"
#include "support/process.h"

#include <pawl/harness/parts.h>
#include <pawl/harness/soft_watchdog.h>

#define CCR 0xE000ED14
enum { TRAP_DIVISION = 1 << 4, EVENT_CYCLE_ALARM = EVENT_ALARM + 1 };

/* No event is further off, and picoseconds have room for it. */
#define LONGEST_LEAP_US (UINT64_C(1) << 40)

static state_owner owner;

static struct {
    uint64_t clock_offset_us; /* Of the firmware's clock from the chip's time. */
    uint64_t clock_read_step; /* Where code takes time, a loop that reads it never repeats. */
    uint32_t claimed_pins, high_pins;
    uint32_t only_counts_wraps; /* The cycle clock's alarm. */
    uint32_t has_begun;
} self;

static uint64_t ever_stuck_pins;

static bool takes_time(void)
{
    return !core_time.takes_no_time;
}

/* ---- Time ---- */

static uint64_t us_at(uint64_t time_ps)
{
    return self.clock_offset_us + chip.past_seconds * 1000000 + time_ps / PS_PER_US;
}

static uint64_t us_by(uint64_t time_ps)
{
    return time_ps == NEVER ? PAWL_NEVER_US : us_at(time_ps + PS_PER_US - 1);
}

static uint64_t ps_at(uint64_t time_us)
{
    const uint64_t now_us = us_at(chip.now_ps);
    const uint64_t wait_us = MIN(time_us - MIN(time_us, now_us), LONGEST_LEAP_US);
    return MAX(chip.now_ps, (chip.now_ps / PS_PER_US + wait_us) * PS_PER_US);
}

void board_touch(void)
{
    owner.is_touched = true;
}

uint64_t board_now_us(void)
{
    return us_at(core_now_ps());
}

static uint64_t foreseen_us(void)
{
    return us_by(takes_time() || !machine_runs_code() ? NEVER : foresight_alarm_ps());
}

/* An alarm that was set too late still ends a sleep, but no code is stalled for that long. */
static bool is_awaited(unsigned planned)
{
    const unsigned timer = planned - EVENT_ALARM;
    if (timer >= G_N_ELEMENTS(chip.timers)) {
        return planned != EVENT_WATCHDOG;
    }
    return !(planned == EVENT_CYCLE_ALARM && self.only_counts_wraps) &&
           !(machine_runs_code() && timer_has_just_passed_alarm(timer));
}

static uint64_t events_due_us(void)
{
    for (unsigned place = chip.events.count; place--;) {
        const unsigned next = chip.events.order[place];
        if (is_awaited(next)) {
            return us_by(chip.events.due_ps[next]);
        }
    }
    return PAWL_NEVER_US;
}

/* A search must also stall code that is about to set an alarm, until it is too late for that. */
uint64_t board_due_us(void)
{
    return MIN(events_due_us(), foreseen_us());
}

uint64_t board_alarm_us(void)
{
    return MIN(us_by(chip.events.due_ps[EVENT_ALARM] ?: NEVER), foreseen_us());
}

uint64_t board_watchdog_us(void)
{
    return us_by(chip.events.due_ps[EVENT_WATCHDOG] ?: NEVER);
}

/* A search has it too, or it would fail what a plain run passes: the hardware takes time. */
uint64_t board_slack_us(void)
{
    return PAWL_SLACK_US;
}

static void catch_up(void)
{
    owner.is_touched = true;
    core_catch_up();
}

static void plan_look(void)
{
    if (takes_time()) {
        const uint64_t look_ps = self.has_begun ? ps_at(steps_next_look_us()) : NEVER;
        machine_plan_board_look(core_step_at(MIN(events_next_ps(), look_ps)));
    } else {
        pins_hasten_changes();
    }
}

void board_look(void)
{
    catch_up();
    if (self.has_begun) {
        steps_look();
    }
    plan_look();
}

/* A search lets a stimulus come before the hardware that follows it closely. */
static uint64_t player_us(uint64_t wake_us)
{
    return takes_time() || pawl_player_judges() ? pawl_grace_settled_us(wake_us)
                                                : pawl_player_due_us;
}

bool board_advance(uint64_t limit_us)
{
    /* The CPU's last steps may have run past an event, which may be what it waits for. */
    const bool has_missed = events_next_ps() <= core_now_ps();
    catch_up();
    if (has_missed) {
        plan_look();
        return true;
    }
    if (MIN(MIN(board_due_us(), board_watchdog_us()), MIN(limit_us, pawl_player_due_us)) ==
        PAWL_NEVER_US) {
        return false;
    }
    const uint64_t wake_us = MIN(us_by(events_next_ps()), MIN(foreseen_us(), limit_us));
    const uint64_t step_us = player_us(wake_us);
    const uint64_t until_ps = ps_at(MIN(wake_us, step_us));
    time_pass_until(takes_time() ? MIN(until_ps, events_next_ps()) : until_ps);
    time_wind_back();
    if (step_us < wake_us && step_us <= board_now_us()) {
        steps_run_player();
    }
    steps_rest();
    plan_look();
    return true;
}

/* ---- The firmware's accesses and calls ---- */

static void note_poll(void)
{
    steps_grace.polled_input = true;
    pawl_harness_input_polled();
}

static void read_clock(void)
{
    if (takes_time()) {
        note_poll();
    } else {
        machine_read_clock();
    }
}

static void before_access(uint32_t address, bool writes)
{
    catch_up();
    if (writes) {
        if (timer_has(address) && !takes_time() && foreseen_us() != PAWL_NEVER_US) {
            machine_note_timer(foreseen_us());
        }
        return;
    }
    if (!timer_has(address)) {
        note_poll();
    } else if (takes_time()) {
        self.clock_read_step = cpu_history.step;
    } else if (timer_tells_time_at(address) && image_code_owner(cpu.pc) != CODE_OF_PAWL) {
        read_clock();
    }
}

uint64_t board_call(unsigned number, uint64_t argument)
{
    switch (number) {
    case PAWL_MODEL_SKIPS_WORK:
        return true;
    case PAWL_MODEL_READ_CLOCK:
        read_clock();
        return argument;
    case PAWL_MODEL_CYCLE_ALARM:
        self.only_counts_wraps = !argument;
        return argument;
    default:
        catch_up();
        return rom_serve_call(number, (uint32_t)argument, (uint32_t)(argument >> 32));
    }
}

/* ---- Pins ---- */

static void follow_pins(void)
{
    const pins_summary pins = pins_summarize();
    if (pins.shorted) {
        machine_fail(PAWL_FAULT_MISUSE, PAWL_SHORT_CIRCUIT);
    }
    ever_stuck_pins |= pins.stuck;
    for (uint32_t added = pins.claimed & ~self.claimed_pins; added; added &= added - 1) {
        machine_touch_player();
        pawl_player_pin_claimed((unsigned)__builtin_ctz(added));
    }
    self.claimed_pins |= pins.claimed;
    /* A part may answer one change with another. */
    for (uint32_t changed, high = pins.high; (changed = high ^ self.high_pins);
         high = pins_summarize().high) {
        const unsigned pin = (unsigned)__builtin_ctz(changed);
        self.high_pins ^= 1U << pin;
        pawl_trace_record(PAWL_EVENT_PIN, pin, high >> pin & 1);
    }
}

/* The next step may be due already, and must find the firmware's interrupt raised. */
void pawl_harness_drive_pin(unsigned pin, unsigned level)
{
    pins_drive_from_outside(pin, level == PAWL_LEVEL_FLOATING ? LEVEL_FLOATING : level);
    pins_hasten_changes();
}

static void remark_on_stuck_pins(void)
{
    for (uint64_t pins = ever_stuck_pins; pins; pins &= pins - 1) {
        char text[PAWL_TEXT_MAX];
        g_snprintf(text, sizeof text,
                   "GPIO%d stayed high when it was released, as an input does even against the "
                   "pull-down (RP2350 erratum E9); use the pull-up, or `set-pin` to 0 if the board "
                   "has a resistor to ground",
                   __builtin_ctzll(pins));
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_REMARK, .text = pawl_text_of(text)});
    }
}

/* ---- The parts ---- */

void pawl_harness_serve_parts_by(uint64_t time_us)
{
    const uint64_t due_ps = ps_at(time_us);
    if (time_us != PAWL_NEVER_US &&
        (!event_is_scheduled(EVENT_PARTS) || due_ps < chip.events.due_ps[EVENT_PARTS])) {
        owner.is_touched = true;
        event_schedule(EVENT_PARTS, due_ps - chip.now_ps);
    }
}

void parts_serve(unsigned index G_GNUC_UNUSED)
{
    pawl_harness_serve_parts_by(pawl_parts_serve());
}

void pawl_harness_serial_received(unsigned rx, uint32_t baud, uint8_t byte)
{
    const uint32_t own_baud = uart1_receive(rx, byte);
    if (own_baud) {
        pawl_serial_wire_require_rates(own_baud, baud);
    }
}

/* ---- The console ---- */

static void take_output(uint8_t byte)
{
    steps_grace.printed = !uart0_is_full();
    machine_output((const char *)&byte, 1);
}

static size_t peek_input(uint8_t *byte, size_t capacity G_GNUC_UNUSED)
{
    return pawl_console_peek(byte);
}

static void consume_input(size_t size G_GNUC_UNUSED)
{
    uint8_t byte;
    machine_touch_player();
    pawl_console_read(&byte);
}

void pawl_harness_serial_arrived(void)
{
    uart_nudge_wire();
    pawl_player_due_us = us_by(chip.now_ps + uart_input_ps(pawl_console_input_size()));
}

/* ---- Failures ---- */

static void fail_by_rule(const char *reason)
{
    machine_fail(PAWL_FAULT_MISUSE, reason);
}

static void fail_by_watchdog(void)
{
    machine_fail(PAWL_FAULT_CRASH, PAWL_WATCHDOG_UNFED);
}

static void fail_by_reboot(void)
{
    machine_fail(PAWL_FAULT_CRASH, "the firmware has left for the boot loader");
}

static void fail_by_fault(void)
{
    machine_fail(PAWL_FAULT_CRASH, pawl_fault_describe(cpu_fault.status, cpu_fault.address));
}

/* ---- The start ---- */

static void name_state(bool is_searched)
{
    G_STATIC_ASSERT(offsetof(rp2350_state, now_ps) == 0);
    (is_searched ? state_add : state_add_history)(&chip.now_ps, sizeof chip.now_ps);
    state_add_large(&owner, &chip.now_ps + 1, sizeof chip - sizeof chip.now_ps);
    state_add(&self, sizeof self);
    state_add_history(&core_time, sizeof core_time);
    state_add_history(&ever_stuck_pins, sizeof ever_stuck_pins);
}

static bool is_in_search;

void board_start(bool is_searched)
{
    is_in_search = is_searched;
    static const core_runner played = {before_access, plan_look, fail_by_fault, true};
    static const surroundings scenario = {
        .violated = fail_by_rule,
        .watchdog_bit = fail_by_watchdog,
        .left_for_boot_loader = fail_by_reboot,
        .pins_settled = follow_pins,
        .uart0_took = take_output,
        .uart1_sent = pawl_serial_wire_write,
        .peek = peek_input,
        .consume = consume_input,
    };
    static GError *error;
    if (!flash_image_boots((const uint8_t *)memory_code(FLASH_START), FLASH_SIZE, &error)) {
        process_refuse("the image cannot run on a Pico 2: %s", error->message);
    }
    runner = &played;
    uart_attach_wire();
    core_power_on(&scenario);
    name_state(is_searched);
    static pawl_player_observer observer = {.before_verdict = remark_on_stuck_pins};
    pawl_player_add_observer(&observer);
}

void board_begin(const pawl_setup *setup)
{
    catch_up();
    time_pass_until(ps_at(us_by(chip.now_ps)));
    self.clock_offset_us = setup->start_us - us_at(chip.now_ps);
    self.clock_read_step = 0;
    self.has_begun = true;
    timer_set_count(0, setup->start_us);
    uart_pace(setup->baud);
    steps_start(setup->start_us);

    /* A chip would let a null pointer and a division by zero pass. */
    mpu_hide_rom();
    nvic_write(CCR, sizeof(uint32_t), nvic_read(CCR, sizeof(uint32_t)) | TRAP_DIVISION);

    core_time.takes_no_time = is_in_search;
    /* The player's first step is not known yet. */
    machine_plan_board_look(takes_time() ? cpu_history.step + 1 : UINT64_MAX);
}
