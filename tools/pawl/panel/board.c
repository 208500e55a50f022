#include "board.h"

enum { SHORTEST_PRESS_US = 20 * G_TIME_SPAN_MILLISECOND };

static void fit(board *parts, seekable_run *machine, unsigned pin, bool is_button,
                bool active_level)
{
    const lane *of = lanes_of_pin(&machine->past.sorted, machine->test, pin);
    parts->pins[pin] = (fitting){history_track(&machine->past, of), is_button, active_level};
}

bool board_shows(const part *one)
{
    return one->kind == &pawl_button_kind || one->kind == &pawl_led_kind;
}

static bool is_chip_select(const scenario *test, unsigned pin)
{
    for (unsigned number = 1; number <= test->parts->len; number++) {
        const part *each = scenario_part_numbered(test, number);
        if (each->kind->bus == PAWL_ON_SPI && each->wiring.pins[PAWL_CS] == pin) {
            return true;
        }
    }
    return false;
}

void board_update(board *parts, seekable_run *machine)
{
    uint64_t masks[PROBE_PULLED_UP + 1] = {0};
    for (unsigned i = 0; i < machine->state.words->len; i++) {
        const probe *word = &g_array_index(machine->probes, probe, i);
        if (word->kind >= PROBE_PIN_CLAIMED) {
            masks[word->kind] |= g_array_index(machine->state.words, uint64_t, i) << word->detail;
        }
    }
    for (unsigned pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        const part *named = scenario_part_on(machine->test, pin);
        const bool is_output = masks[PROBE_PIN_IS_OUTPUT] >> pin & 1;
        if (named && board_shows(named)) {
            fit(parts, machine, pin, part_is_button(named), named->active_level);
        } else if (lanes_look_up(&machine->past.sorted, LANE_PWM, pin)) {
            fit(parts, machine, pin, false, true);
        } else if (masks[PROBE_PIN_CLAIMED] >> pin & 1 && !named &&
                   !is_chip_select(machine->test, pin)) {
            /* A button works against its pull. */
            fit(parts, machine, pin, !is_output, is_output || !(masks[PROBE_PULLED_UP] >> pin & 1));
        }
    }
}

int board_button(const board *parts, unsigned nth)
{
    for (int pin = 0; pin < PAWL_PIN_COUNT; pin++) {
        if (parts->pins[pin].is_button && nth-- == 0) {
            return pin;
        }
    }
    return -1;
}

bool board_level(const board *parts, unsigned pin, moment now)
{
    const series *edges = &parts->pins[pin].waveform->events;
    return series_level(edges, series_count_at(edges, now));
}

bool board_is_active(const board *parts, const seekable_run *machine, unsigned pin)
{
    const fitting *on_pin = &parts->pins[pin];
    const annotation *pwm = history_annotation(&machine->past, LANE_PWM, pin, machine->now);
    if (pwm) {
        return pwm->value != (on_pin->active_level ? 0 : PAWL_FULL_DUTY);
    }
    if (!on_pin->is_button) {
        return board_level(parts, pin, machine->now) == on_pin->active_level;
    }
    const input *latest = inputs_on_pin(&machine->given, pin, machine->now.time_us);
    return latest && latest->step.level == on_pin->active_level;
}

bool board_press(const board *parts, seekable_run *machine, unsigned pin, GError **error)
{
    const input press = {machine->now.time_us, PAWL_STEP_SET_PIN,
                         .step = {pin, .level = parts->pins[pin].active_level}};
    return seekable_give(machine, press, error);
}

bool board_release(seekable_run *machine, unsigned pin, GError **error)
{
    const input *press = inputs_on_pin(&machine->given, pin, machine->now.time_us);
    if (!press || press->step.level == PAWL_LEVEL_FLOATING) {
        return true;
    }
    const uint64_t time_us = MAX(machine->now.time_us, press->time_us + SHORTEST_PRESS_US);
    return seekable_give(
        machine, (input){time_us, PAWL_STEP_SET_PIN, .step = {pin, .level = PAWL_LEVEL_FLOATING}},
        error);
}
