/* Fetches steps from the client and plays them one after another. */
#include "player.h"

#include <pawl/harness/parts.h>
#include <pawl/test.h>

uint64_t pawl_player_due_us = PAWL_NEVER_US;

static pawl_setup setup;
static pawl_play play;
static const pawl_step_rules *rules;
static pawl_player_observer *observers;
static bool leaves_ranges_open;
static uint64_t put_off_us;      /* By the target, for input; and not yet made up for. */
static uint64_t earliest_end_us; /* 0 until the player forbears. */

static struct {
    size_t size;
    size_t position;
    size_t taken;
    uint8_t bytes[PAWL_REPLY_MAX];
} batch;

static bool look_at_end(pawl_play *step PAWL_UNUSED)
{
    if (pawl_player_due_us < earliest_end_us) {
        pawl_player_due_us = earliest_end_us;
        return false;
    }
    pawl_part_steps_require_faults_met();
    pawl_conclude(pawl_pin_steps_judged_unused() ? PAWL_VERDICT_MISMATCH : PAWL_VERDICT_PASSED, 0,
                  0, NULL);
}

static bool is_range(const pawl_message *step)
{
    return step->kind == PAWL_STEP_DELAY && step->step.most_us;
}

static uint64_t pick_from_range(const pawl_step *range)
{
    enum { PARTS = 1 << 16 };
    const unsigned part = leaves_ranges_open ? 0 : pawl_test_choose(PARTS + 1);
    return range->least_us + pawl_scale(range->most_us - range->least_us, part, PARTS, false);
}

/* Input that is on its way has used up a part of it. */
static bool begin_delay(pawl_play *delay)
{
    if (is_range(&delay->message)) {
        delay->message.step.duration_us = pick_from_range(&delay->message.step);
    }
    const uint64_t used_us = pawl_min_us(put_off_us, delay->message.step.duration_us);
    put_off_us -= used_us;
    delay->start_us -= used_us;
    pawl_player_due_us = pawl_step_end_us(delay);
    return false;
}

static bool end_delay(pawl_play *delay)
{
    const bool opens = is_range(&delay->message) && leaves_ranges_open && !delay->waiting;
    if (opens) {
        pawl_player_due_us = pawl_after_us(delay->start_us, delay->message.step.most_us);
    }
    return !opens;
}

static bool is_done(pawl_play *step PAWL_UNUSED)
{
    return true;
}

static bool tell_state(pawl_play *look)
{
    if (look->message.step.level) {
        pawl_tell_tasks(PAWL_MESSAGE_LIVE_TASK);
    }
    pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_LEVELS, .word = pawl_pin_steps_levels()});
    return true;
}

static const pawl_step_rules *const rules_by_kind[PAWL_STEP_KINDS] = {
    [PAWL_STEP_END] = &(const pawl_step_rules){.look = look_at_end},
    [PAWL_STEP_DELAY] = &(const pawl_step_rules){.begin = begin_delay, .look = end_delay},
    [PAWL_STEP_SET_PIN] = &pawl_set_pin_rules,
    [PAWL_STEP_EXPECT_PIN] = &pawl_expect_pin_rules,
    [PAWL_STEP_WAIT_PIN] = &pawl_wait_pin_rules,
    [PAWL_STEP_HOLD] = &pawl_hold_rules,
    [PAWL_STEP_EDGE] = &pawl_edge_rules,
    [PAWL_STEP_PULSE] = &pawl_pulse_rules,
    [PAWL_STEP_DUTY] = &pawl_duty_rules,
    [PAWL_STEP_WRITE_SERIAL] = &pawl_write_serial_rules,
    [PAWL_STEP_WAIT_SERIAL] = &pawl_wait_serial_rules,
    [PAWL_STEP_ORDER] = &pawl_order_rules,
    [PAWL_STEP_RESET] = &pawl_reset_rules,
    [PAWL_STEP_WAIT_RESET] = &pawl_wait_reset_rules,
    [PAWL_STEP_CUTS] = &pawl_cuts_rules,
    [PAWL_STEP_PWM] = &pawl_pwm_rules,
    [PAWL_STEP_SET_CONTROL] = &pawl_set_control_rules,
    [PAWL_STEP_WAIT_CONTROL] = &pawl_wait_control_rules,
    [PAWL_STEP_TELL_CONTROL] = &pawl_tell_control_rules,
    [PAWL_STEP_FAULT] = &pawl_fault_rules,
    [PAWL_STEP_TRANSFER] = &pawl_transfer_rules,
    [PAWL_STEP_LOOK] = &(const pawl_step_rules){.look = tell_state},
    [PAWL_STEP_READ_PIN] = &(const pawl_step_rules){.begin = is_done},
};

uint64_t pawl_client_time(uint64_t time_us)
{
    return time_us == PAWL_NEVER_US
               ? time_us
               : pawl_between((pawl_instant){setup.start_us}, (pawl_instant){time_us}).us;
}

size_t pawl_player_step_index(void)
{
    return batch.taken ? batch.taken - 1 : 0;
}

static void fetch_step(pawl_message *step)
{
    if (batch.position == batch.size) {
        batch.size = pawl_link_ask(&(pawl_message){.kind = PAWL_MESSAGE_WANT_STEPS,
                                                   .time_us = pawl_client_time(play.start_us)},
                                   batch.bytes);
        batch.position = 0;
        batch.taken = 0;
    }
    const ptrdiff_t size =
        pawl_message_decode(step, batch.bytes + batch.position, batch.size - batch.position);
    if (size <= 0 || step->kind >= PAWL_STEP_KINDS || step->step.pin >= PAWL_PIN_COUNT) {
        pawl_player_refuse("the client sent a malformed step");
    }
    batch.position += (size_t)size;
    batch.taken++;
}

/* Pins are always observed: their history matters to later steps. */
static uint32_t judged_kinds(void)
{
    return PAWL_PIN_EVENTS | (rules ? rules->watched : 0);
}

static void choose_observed_events(void)
{
    pawl_trace.observed_kinds = setup.stream_events ? UINT32_MAX : judged_kinds();
}

/* The step in hand ended at `time_us`. */
static void advance(uint64_t time_us)
{
    do {
        play.start_us = time_us;
        play.waiting = false;
        play.progress = 0;
        fetch_step(&play.message);
        if (setup.stream_events) {
            pawl_link_tell(&(pawl_message){
                .kind = PAWL_MESSAGE_STEP_BEGUN,
                .begun = {pawl_client_time(time_us), pawl_player_step_index()},
            });
        }
        if (pawl_step_judges_pin(play.message.kind)) {
            pawl_pin_steps_note_judged((unsigned)play.message.step.pin);
        }
        rules = rules_by_kind[play.message.kind];
        pawl_player_due_us = time_us;
    } while (rules->begin && rules->begin(&play));
    choose_observed_events();
}

static void play_event(const pawl_event *event)
{
    if (setup.stream_events & PAWL_STREAM_EVENTS) {
        pawl_tell_event(PAWL_MESSAGE_EVENT, event);
    }
    const bool done = rules && rules->watched >> event->kind & 1U && rules->watch(&play, event);
    if (PAWL_PIN_EVENTS >> event->kind & 1U) {
        pawl_pin_steps_note(event);
    }
    if (done) {
        put_off_us = 0;
        advance(event->time_us);
    }
}

void pawl_player_take_event(const pawl_event *event)
{
    for (const pawl_player_observer *each = observers; each; each = each->next) {
        if (each->before_event) {
            each->before_event(event);
        }
    }
    play_event(event);
    for (const pawl_player_observer *each = observers; each; each = each->next) {
        if (each->after_event) {
            each->after_event(event);
        }
    }
    if (event->kind == PAWL_EVENT_PIN) {
        pawl_parts_see_pin((unsigned)event->subject, event->value);
    }
}

void pawl_player_see_part(unsigned number)
{
    if (rules && rules->watch_part && play.message.step.part == number) {
        rules->watch_part(&play);
    }
}

void pawl_observers_see_verdict(void)
{
    for (const pawl_player_observer *each = observers; each; each = each->next) {
        if (each->before_verdict) {
            each->before_verdict();
        }
    }
}

void pawl_player_add_observer(pawl_player_observer *observer)
{
    pawl_player_observer **end = &observers;
    while (*end) {
        end = &(*end)->next;
    }
    *end = observer;
}

bool pawl_player_run(void)
{
    const bool stimulates = rules->stimulates;
    const uint64_t due_us = pawl_player_due_us;
    const bool is_passed_over =
        earliest_end_us && pawl_player_doing() == PAWL_PLAYER_JUDGES &&
        (play.waiting || rules->begin || play.message.kind == PAWL_STEP_EXPECT_PIN);
    if (!is_passed_over && !rules->look(&play)) {
        play.waiting = true;
        return false;
    }
    put_off_us += pawl_player_due_us - due_us;
    /* The scenario keeps its own time, so lateness on a device does not add up. */
    advance(pawl_player_due_us);
    return stimulates;
}

bool pawl_player_take_reset(pawl_reset_cause cause)
{
    if (rules != &pawl_wait_reset_rules) {
        return false;
    }
    if (play.message.step.level != cause && play.message.step.level != PAWL_RESET_BY_EITHER) {
        pawl_conclude(PAWL_VERDICT_MISMATCH, cause, 0, NULL);
    }
    pawl_serial_steps_pass_over();
    advance(pawl_port_now().us);
    return true;
}

void pawl_player_leave_ranges_open(void)
{
    leaves_ranges_open = true;
}

pawl_player_phase pawl_player_doing(void)
{
    if (!rules) {
        return PAWL_PLAYER_IDLES;
    }
    if (play.message.kind == PAWL_STEP_DELAY) {
        return play.waiting ? PAWL_PLAYER_MAY_GO_ON : PAWL_PLAYER_DELAYS;
    }
    return play.message.kind == PAWL_STEP_END ? PAWL_PLAYER_ENDS
           : rules->stimulates                ? PAWL_PLAYER_STIMULATES
                                              : PAWL_PLAYER_JUDGES;
}

/* It looks no further than the batch in hand. */
uint64_t pawl_player_stimulus_us(pawl_message *stimulus)
{
    if (!rules || pawl_player_judges() || (is_range(&play.message) && !play.waiting)) {
        return PAWL_NEVER_US;
    }
    uint64_t due_us = pawl_player_due_us;
    *stimulus = play.message;
    for (size_t position = batch.position; stimulus->kind == PAWL_STEP_DELAY;) {
        const ptrdiff_t size =
            pawl_message_decode(stimulus, batch.bytes + position, batch.size - position);
        if (size <= 0 || stimulus->kind >= PAWL_STEP_KINDS || is_range(stimulus)) {
            return PAWL_NEVER_US;
        }
        position += (size_t)size;
        if (stimulus->kind == PAWL_STEP_DELAY) {
            due_us = pawl_after_us(due_us, stimulus->step.duration_us);
        }
    }
    return rules_by_kind[stimulus->kind]->stimulates ? due_us : PAWL_NEVER_US;
}

uint64_t pawl_player_step_start_us(void)
{
    return play.start_us;
}

void pawl_player_hasten(void)
{
    put_off_us = 0;
    pawl_player_due_us = play.start_us = pawl_port_now().us;
    if (play.message.kind == PAWL_STEP_DELAY) {
        advance(play.start_us);
    }
}

bool pawl_player_observes(pawl_event_kind kind)
{
    return judged_kinds() >> kind & 1U;
}

void pawl_player_list_state(pawl_state_lister *add)
{
    add(&play, sizeof play);
    add(&rules, sizeof(void *));
    add(&put_off_us, sizeof put_off_us);
    add(&earliest_end_us, sizeof earliest_end_us);
    add(&batch, sizeof batch);
    add(&pawl_player_due_us, sizeof pawl_player_due_us);
    add(&pawl_trace.observed_kinds, sizeof pawl_trace.observed_kinds);
    pawl_pin_steps_list_state(add);
    pawl_console_list_state(add);
}

void pawl_player_allow(uint64_t slack_us)
{
    play.slack_us = slack_us;
}

void pawl_player_forbear(uint64_t until_us)
{
    earliest_end_us = until_us;
}

const pawl_setup *pawl_player_connect(void)
{
    const size_t size = pawl_link_ask(
        &(pawl_message){.kind = PAWL_MESSAGE_HELLO, .version = PAWL_PROTOCOL_VERSION}, batch.bytes);
    pawl_message reply;
    if (pawl_message_decode(&reply, batch.bytes, size) <= 0 || reply.kind != PAWL_MESSAGE_SETUP) {
        pawl_player_refuse("the client sent a malformed set-up");
    }
    setup = reply.setup;
    if (setup.has_parts) {
        pawl_parts_fetch(batch.bytes);
    }
    return &setup;
}

void pawl_player_start(uint64_t slack_us, void (*take_event)(const pawl_event *event))
{
    pawl_trace.observer = take_event;
    play.slack_us = slack_us;
    pawl_injection_seed(setup.seed);
    pawl_pin_steps_start(setup.start_us);
    choose_observed_events();
    if (setup.power_cuts) {
        pawl_harness_allow_cuts(setup.power_cuts);
    }
    if (setup.has_steps) {
        advance(setup.start_us);
    }
}

void pawl_player_progress(void)
{
    pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_PROGRESS,
                                   .time_us = pawl_client_time(pawl_port_now().us)});
    pawl_link_flush();
}

void pawl_player_exited(int status)
{
    if (status != 0) {
        pawl_conclude(PAWL_VERDICT_EXIT, (uint64_t)status, 0, NULL);
    }
    if (!setup.has_steps) {
        pawl_conclude(PAWL_VERDICT_PASSED, 0, 0, NULL);
    }
}
