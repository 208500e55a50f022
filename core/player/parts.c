/* Runs the parts: their timers and pins, and what they ask for. */
#include "../parts/nor.h"
#include "fitting.h"

static uint64_t served_us; /* 0 unless something is being served. */

/* A failure leaves from the midst of being served. */
void pawl_parts_list_state(pawl_state_lister *add)
{
    add(&served_us, sizeof served_us);
    pawl_pin_wires_list_state(add);
}

uint64_t pawl_parts_now_us(void)
{
    return served_us ?: pawl_port_now().us;
}

void pawl_fitting_settle(pawl_fitting *fitting)
{
    const pawl_control *controls = fitting->kind->controls;
    for (unsigned i = 0; controls && controls[i].name; i++) {
        if (pawl_control_is_list(&controls[i]) || controls[i].mirrors_pin) {
            continue;
        }
        const int32_t value = pawl_fitting_get(fitting, &controls[i], 0);
        if (value != fitting->told[i]) {
            fitting->told[i] = value;
            pawl_trace_record(PAWL_EVENT_CONTROL, (uint64_t)fitting->number << 8 | i,
                              (uint32_t)value);
        }
    }
    pawl_player_see_part(fitting->number);
}

void pawl_fitting_fail(const pawl_fitting *fitting, const char *reason)
{
    static char message[256];
    const char *const words[] = {"the part `", fitting->name, "` ", reason};
    size_t length = 0;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        for (const char *next = words[i]; *next && length < sizeof message - 1; next++) {
            message[length++] = *next;
        }
    }
    message[length] = '\0';
    pawl_fail(PAWL_FAULT_MISUSE, message, NULL, NULL);
}

/* ---- What a part can do ---- */

static pawl_fitting *fitting_of(const pawl_part *part)
{
    return (pawl_fitting *)part;
}

static void fail(const pawl_part *part, const char *reason)
{
    pawl_fitting_fail(fitting_of(part), reason);
}

static unsigned checked_pin(const pawl_part *part, unsigned pin)
{
    if (pin >= PAWL_PIN_COUNT) {
        fail(part, "drives a pin that the chip does not have");
    }
    return pin;
}

static void drive(pawl_part *part, unsigned pin, pawl_drive level)
{
    _Static_assert((int)PAWL_DRIVE_NOTHING == PAWL_LEVEL_FLOATING, "a drive is a level");
    fitting_of(part)->drives_pins = true;
    pawl_drive_pin_as(fitting_of(part)->number, checked_pin(part, pin), level);
}

static void drive_analog(pawl_part *part, unsigned pin, int32_t microvolts)
{
    pawl_analog_wire_drive(checked_pin(part, pin), microvolts);
}

static void wake_in(pawl_part *part, uint64_t delay_us)
{
    fitting_of(part)->wake_us = delay_us ? pawl_after_us(pawl_parts_now_us(), delay_us) : 0;
    fitting_of(part)->origin = PAWL_PULSING_IS_NEW;
    if (delay_us) {
        pawl_harness_serve_parts_by(fitting_of(part)->wake_us);
    }
}

static uint64_t time_left(const pawl_part *part)
{
    const uint64_t wake_us = fitting_of(part)->wake_us;
    return wake_us - pawl_min_us(wake_us, pawl_parts_now_us());
}

static void stretch(pawl_part *part, uint32_t duration_us)
{
    fitting_of(part)->held_us[PAWL_SCL] = pawl_parts_now_us() + duration_us;
}

static void send(pawl_part *part, const void *bytes, size_t size)
{
    if (!fitting_of(part)->terminal) {
        fail(part, "sends bytes, but is on no serial line");
    }
    if (!pawl_serial_wire_send(fitting_of(part), (pawl_text){bytes, size})) {
        fail(part, "has more than 4 KiB to send");
    }
}

static uint8_t *edit_memory(pawl_part *part)
{
    pawl_harness_touch(part->memory);
    return (uint8_t *)part->memory;
}

const pawl_part_services pawl_fitting_services = {drive,   drive_analog, wake_in,     time_left,
                                                  stretch, send,         edit_memory, fail};

/* ---- What happens to it ---- */

static void call(pawl_fitting *fitting, void (*function)(pawl_part *part))
{
    if (function) {
        pawl_harness_touch(NULL);
        function(&fitting->part);
        pawl_fitting_settle(fitting);
    }
}

void pawl_parts_start(void)
{
    PAWL_FOR_EACH_FITTING (fitting) {
        call(fitting, fitting->kind->start);
        fitting->origin = PAWL_PULSING_FROM_START;
    }
}

static void wake(pawl_fitting *fitting)
{
    const bool is_from_start = fitting->origin == PAWL_PULSING_FROM_START;
    call(fitting, fitting->kind->wake);
    fitting->origin = is_from_start ? PAWL_PULSING_FROM_START : PAWL_PULSING_RUNS_ON;
}

void pawl_parts_see_pin(unsigned pin, bool level)
{
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->kind->bus == PAWL_ON_SPI) {
            pawl_spi_wire_see_pin(fitting, pin, level);
        }
        if (fitting->kind->pin_changed) {
            pawl_harness_touch(NULL);
            fitting->kind->pin_changed(&fitting->part, pin, level);
            pawl_fitting_settle(fitting);
        }
    }
}

/* The time of whatever is due first, and its part; or null. */
static uint64_t *find_next(pawl_fitting **owner)
{
    uint64_t *next = NULL;
    PAWL_FOR_EACH_FITTING (fitting) {
        uint64_t *const times[] = {&fitting->wake_us, &fitting->byte_us};
        for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
            if (*times[i] && (!next || *times[i] < *next)) {
                next = times[i];
                *owner = fitting;
            }
        }
    }
    return next;
}

/* Where code takes time this may come late. The parts keep their own time, so that does not add up.
 */
uint64_t pawl_parts_serve(void)
{
    pawl_fitting *fitting = NULL;
    uint64_t *next;
    while ((next = find_next(&fitting)) && *next <= pawl_port_now().us) {
        pawl_harness_touch(NULL);
        served_us = *next;
        *next = 0;
        if (next == &fitting->byte_us) {
            pawl_serial_wire_deliver(fitting);
        } else {
            wake(fitting);
        }
        served_us = 0;
    }
    return next ? *next : PAWL_NEVER_US;
}

pawl_pulsing pawl_parts_find_pulsing(unsigned index)
{
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->drives_pins && fitting->wake_us && !index--) {
            return (pawl_pulsing){fitting->number, fitting->wake_us, fitting->origin,
                                  fitting->kind->is_periodic};
        }
    }
    return (pawl_pulsing){0};
}

uint64_t pawl_parts_move_timer(unsigned part, uint64_t wake_us)
{
    pawl_fitting *fitting = pawl_fitting_at(part);
    const uint64_t former_us = fitting->wake_us;
    pawl_harness_touch(NULL);
    fitting->wake_us = wake_us;
    pawl_harness_serve_parts_by(wake_us);
    return former_us;
}

void pawl_parts_run_ahead(unsigned part, uint64_t by_us)
{
    pawl_fitting *fitting = pawl_fitting_at(part);
    while (fitting->wake_us && time_left(&fitting->part) <= by_us) {
        by_us -= time_left(&fitting->part);
        fitting->wake_us = 0;
        wake(fitting);
    }
    if (fitting->wake_us) {
        pawl_parts_move_timer(part, fitting->wake_us - by_us);
    }
}

unsigned pawl_parts_tears(void)
{
    enum { TEARS_MAX = 128 };
    uint64_t tears = pawl_storage_chip_tears();
    PAWL_FOR_EACH_FITTING (fitting) {
        tears = pawl_max_us(tears, fitting->kind->tears ? fitting->kind->tears(&fitting->part) : 1);
    }
    return (unsigned)pawl_min_us(tears, TEARS_MAX);
}

static void tell_any_tear(unsigned part)
{
    pawl_nor_remains torn = pawl_nor_torn;
    pawl_nor_torn = (pawl_nor_remains){0};
    torn.summary.part = part;
    if (torn.summary.shape && torn.place < torn.summary.size) {
        pawl_trace_record(PAWL_EVENT_FLASH, torn.summary.word, torn.place);
    }
}

void pawl_parts_reset(pawl_reset_cause cause, unsigned tear)
{
    const bool loses_power = cause == PAWL_RESET_BY_POWER;
    pawl_harness_touch(NULL);
    pawl_storage_chip_reset(loses_power, tear);
    tell_any_tear(0);
    PAWL_FOR_EACH_FITTING (fitting) {
        const pawl_part_kind *kind = fitting->kind;
        pawl_bus_wires_reset(fitting, loses_power);
        if (loses_power && kind->lose_power) {
            const unsigned tears = kind->tears ? kind->tears(&fitting->part) : 1;
            kind->lose_power(&fitting->part,
                             tear == PAWL_TEAR_BY_TIME ? tear : tear % (tears ?: 1));
            tell_any_tear(fitting->number);
            pawl_fitting_settle(fitting);
        }
    }
    pawl_pwm_wires_reset();
}

void pawl_parts_shift_clock(uint64_t by_us)
{
    pawl_harness_touch(NULL);
    PAWL_FOR_EACH_FITTING (fitting) {
        for (unsigned line = PAWL_SDA; line <= PAWL_SCL; line++) {
            const bool is_held = fitting->held_us[line] > pawl_port_now().us;
            fitting->held_us[line] = is_held ? fitting->held_us[line] + by_us : 0;
        }
        fitting->stuck_us = fitting->held_us[PAWL_SDA] ? fitting->stuck_us + by_us : 0;
        fitting->wake_us += fitting->wake_us ? by_us : 0;
        fitting->byte_us += fitting->byte_us ? by_us : 0;
        fitting->capture.start_us += fitting->is_selected ? by_us : 0;
    }
    pawl_storage_chip_shift_clock(by_us);
}
