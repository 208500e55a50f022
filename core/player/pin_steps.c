/* The steps that drive and judge pins. A failure reports the level that it saw, and a time. */
#include "fitting.h"

enum { LEAST_SLACK_US = 20 };

/* While a step watches an event, this still holds the state before it. */
static struct {
    uint32_t level;
    uint32_t duty_ppm;
    uint64_t millihertz; /* 0 unless it carries PWM. */
    uint64_t since_us;
} pins[PAWL_PIN_COUNT];

/* A bit for each pin. */
static struct {
    uint32_t in_use;
    uint32_t judged;
} ever;

void pawl_pin_steps_list_state(pawl_state_lister *add)
{
    add(pins, sizeof pins);
    add(&ever, sizeof ever);
}

void pawl_player_pin_claimed(unsigned pin)
{
    ever.in_use |= 1U << pin;
}

void pawl_pin_steps_note_judged(unsigned pin)
{
    ever.judged |= 1U << pin;
}

bool pawl_pin_steps_judged_unused(void)
{
    return ever.judged & ~ever.in_use;
}

uint32_t pawl_pin_steps_in_use(void)
{
    return ever.in_use;
}

void pawl_pin_steps_start(uint64_t start_us)
{
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        pins[pin].since_us = start_us;
    }
}

static unsigned pin_of(const pawl_event *event)
{
    return (uint8_t)event->subject;
}

static uint32_t duty_of(const pawl_event *event)
{
    return event->kind == PAWL_EVENT_PWM ? event->value : event->value * PAWL_FULL_DUTY;
}

static uint32_t level_of(const pawl_event *event)
{
    return duty_of(event) % PAWL_FULL_DUTY ? PAWL_LEVEL_MODULATED : duty_of(event) != 0;
}

static bool changes_duty(const pawl_event *event)
{
    return duty_of(event) != pins[pin_of(event)].duty_ppm;
}

void pawl_pin_steps_note(const pawl_event *event)
{
    __auto_type pin = &pins[pin_of(event)];
    pin->since_us = changes_duty(event) ? event->time_us : pin->since_us;
    pin->level = level_of(event);
    pin->duty_ppm = duty_of(event);
    pin->millihertz = event->subject >> 8;
}

uint64_t pawl_pin_steps_levels(void)
{
    uint64_t levels = 0;
    for (unsigned pin = PAWL_PIN_COUNT; pin--;) {
        levels = levels << 1 | (pins[pin].level != 0);
    }
    return levels;
}

static bool concerns(const pawl_play *play, const pawl_event *event)
{
    return pin_of(event) == play->message.step.pin && changes_duty(event);
}

static bool has_level(const pawl_play *play)
{
    return pins[play->message.step.pin].level == play->message.step.level;
}

static _Noreturn void fail_with_level(const pawl_play *play, pawl_verdict outcome)
{
    const uint64_t pin = play->message.step.pin;
    pawl_conclude(outcome, pins[pin].level, pawl_client_time(pins[pin].since_us), NULL);
}

static bool set_pin(pawl_play *play)
{
    pawl_drive_pin_as(0, (unsigned)play->message.step.pin, (unsigned)play->message.step.level);
    return true;
}

const pawl_step_rules pawl_set_pin_rules = {.look = set_pin, .stimulates = true};

static bool expect_level(pawl_play *play)
{
    if (!has_level(play)) {
        fail_with_level(play, PAWL_VERDICT_MISMATCH);
    }
    return true;
}

const pawl_step_rules pawl_expect_pin_rules = {.look = expect_level};

static bool look_for_level(pawl_play *play)
{
    if (has_level(play)) {
        return true;
    }
    if (play->waiting) {
        fail_with_level(play, PAWL_VERDICT_TIMEOUT);
    }
    pawl_player_due_us = pawl_step_end_us(play);
    return false;
}

static bool watch_for_level(pawl_play *play, const pawl_event *event)
{
    return concerns(play, event) && level_of(event) == play->message.step.level;
}

const pawl_step_rules pawl_wait_pin_rules = {
    .look = look_for_level, .watch = watch_for_level, .watched = PAWL_PIN_EVENTS};

static bool look_at_hold(pawl_play *play)
{
    if (play->waiting) {
        return true;
    }
    expect_level(play);
    pawl_player_due_us = pawl_step_end_us(play);
    return false;
}

/* The slack may not swallow a short length, but always leaves time for some code to run. */
static uint64_t slack_for(const pawl_play *play, uint64_t length_us)
{
    return pawl_min_us(play->slack_us, pawl_max_us(length_us / 4, LEAST_SLACK_US));
}

/* The pin may still be on its way to the level as the hold starts, but may never leave it. A level
   that lasts as long as the hold, give or take the slack, has held: unless it then comes back. */
static bool watch_hold(pawl_play *play, const pawl_event *event)
{
    if (!concerns(play, event) || event->time_us >= pawl_step_end_us(play)) {
        return false;
    }
    const uint64_t slack_us = slack_for(play, play->message.step.duration_us);
    const bool leaves = level_of(event) != play->message.step.level;
    if (leaves ? pawl_after_us(event->time_us, slack_us) < pawl_step_end_us(play)
               : play->progress) {
        const uint64_t left_us = leaves ? event->time_us : pins[pin_of(event)].since_us;
        pawl_conclude(PAWL_VERDICT_MISMATCH, leaves ? level_of(event) : pins[pin_of(event)].level,
                      pawl_client_time(left_us), NULL);
    }
    play->progress = leaves;
    return false;
}

const pawl_step_rules pawl_hold_rules = {
    .look = look_at_hold, .watch = watch_hold, .watched = PAWL_PIN_EVENTS};

static bool begin_edge(pawl_play *play)
{
    const uint64_t latest_us =
        pawl_after_us(pawl_after_us(play->start_us, play->message.step.most_us), play->slack_us);
    pawl_player_due_us = pawl_max_us(latest_us, pawl_player_due_us);
    return false;
}

static bool begin_pulse(pawl_play *play)
{
    play->start_us = pins[play->message.step.pin].since_us;
    return begin_edge(play);
}

static bool miss_edge(pawl_play *play)
{
    fail_with_level(play, PAWL_VERDICT_TIMEOUT);
}

static bool within_bounds(const pawl_play *play, uint64_t time_us, uint64_t slack_us)
{
    return pawl_after_us(time_us, slack_us) >= play->message.step.least_us &&
           time_us <= pawl_after_us(play->message.step.most_us, slack_us);
}

static bool watch_edge(pawl_play *play, const pawl_event *event)
{
    if (!concerns(play, event)) {
        return false;
    }
    /* A step starts in the future while input is on its way. */
    const uint64_t after_us = event->time_us - pawl_min_us(event->time_us, play->start_us);
    /* A pulse runs from the pin's own edge, so it does not matter how late the step began. */
    const uint64_t slack_us = play->message.kind == PAWL_STEP_PULSE
                                  ? slack_for(play, play->message.step.least_us)
                                  : play->slack_us;
    if (level_of(event) != play->message.step.level || !within_bounds(play, after_us, slack_us)) {
        pawl_conclude(PAWL_VERDICT_MISMATCH, level_of(event), after_us, NULL);
    }
    return true;
}

const pawl_step_rules pawl_edge_rules = {
    .begin = begin_edge, .look = miss_edge, .watch = watch_edge, .watched = PAWL_PIN_EVENTS};
const pawl_step_rules pawl_pulse_rules = {
    .begin = begin_pulse, .look = miss_edge, .watch = watch_edge, .watched = PAWL_PIN_EVENTS};

static bool begin_duty(pawl_play *play)
{
    pawl_player_due_us = pawl_step_end_us(play);
    return false;
}

/* Counts the pin's present stretch, as far as it lies in the window and before `until_us`. */
static void count_stretch(pawl_play *play, uint64_t until_us)
{
    const uint64_t since_us = pins[play->message.step.pin].since_us;
    const uint64_t from_us = pawl_max_us(since_us, play->start_us);
    const uint64_t to_us = pawl_min_us(until_us, pawl_step_end_us(play));
    const uint32_t high_ppm = pins[play->message.step.pin].duty_ppm;
    const uint32_t share_ppm = play->message.step.level ? high_ppm : PAWL_FULL_DUTY - high_ppm;
    if (to_us > from_us) {
        play->progress += pawl_scale(to_us - from_us, share_ppm, PAWL_FULL_DUTY, false);
    }
}

static bool watch_duty(pawl_play *play, const pawl_event *event)
{
    if (concerns(play, event)) {
        count_stretch(play, event->time_us);
    }
    return false;
}

static bool judge_duty(pawl_play *play)
{
    count_stretch(play, PAWL_NEVER_US);
    if (!within_bounds(play, play->progress, 0)) {
        pawl_conclude(PAWL_VERDICT_MISMATCH, play->message.step.level, play->progress, NULL);
    }
    return true;
}

const pawl_step_rules pawl_duty_rules = {
    .begin = begin_duty, .look = judge_duty, .watch = watch_duty, .watched = PAWL_PIN_EVENTS};

static bool is_wanted_pwm(const pawl_step *step, uint64_t millihertz, uint32_t duty_ppm)
{
    return millihertz && millihertz >= step->least_us && millihertz <= step->most_us &&
           duty_ppm >= (uint32_t)step->level && duty_ppm <= step->level >> 32;
}

static bool look_for_pwm(pawl_play *play)
{
    const __auto_type pin = &pins[play->message.step.pin];
    if (is_wanted_pwm(&play->message.step, pin->millihertz, pin->duty_ppm)) {
        return true;
    }
    if (play->waiting || !play->message.step.duration_us) {
        pawl_conclude(play->waiting ? PAWL_VERDICT_TIMEOUT : PAWL_VERDICT_MISMATCH, pin->duty_ppm,
                      pin->millihertz, NULL);
    }
    pawl_player_due_us = pawl_step_end_us(play);
    return false;
}

static bool watch_for_pwm(pawl_play *play, const pawl_event *event)
{
    return play->message.step.duration_us && pin_of(event) == play->message.step.pin &&
           is_wanted_pwm(&play->message.step, event->subject >> 8, event->value);
}

const pawl_step_rules pawl_pwm_rules = {
    .look = look_for_pwm, .watch = watch_for_pwm, .watched = 1U << PAWL_EVENT_PWM};
