/* I2C and SPI, between a controller and the parts: who hears what, and the faults on the way. */
#include "fitting.h"

#include <pawl/test.h>

enum { WRITTEN, READ };
enum { RECENT_MAX = 16, TRANSFERS_PER_SEEDED_FAULT = 4 };

/* What a search may do to one transfer. */
typedef enum { NAK_ADDRESS, NAK_BYTE, STRETCH, STICK, FAULT_CHOICES } fault_choice;

static const pawl_bus_fault fault_of_choice[] = {[NAK_ADDRESS] = PAWL_BUS_NAK,
                                                 [NAK_BYTE] = PAWL_BUS_NAK,
                                                 [STRETCH] = PAWL_BUS_STRETCH,
                                                 [STICK] = PAWL_BUS_STUCK};

static bool leaves_faults_open;

/* A bit for each part whose transfer has begun, and may yet be given a fault. */
static uint64_t *undecided;

/* Only for telling, and so no part of the state. Their `start_us` is how long they took. */
static struct {
    uint32_t count;
    pawl_capture latest[RECENT_MAX];
} recent;

void pawl_bus_wires_start(void)
{
    undecided = pawl_allocate(sizeof *undecided, false);
}

/* ---- Captures ---- */

static void capture(pawl_fitting *fitting, unsigned direction, uint8_t byte)
{
    uint16_t *size = &fitting->capture.summary.sizes[direction];
    if (*size < PAWL_TRANSFER_KEPT) {
        fitting->capture.bytes[direction][*size] = byte;
    }
    *size += *size < UINT16_MAX;
}

static void record(const pawl_capture *done)
{
    const uint32_t number = recent.count++;
    pawl_capture *kept = &recent.latest[number % RECENT_MAX];
    *kept = *done;
    kept->start_us = done->summary.part ? pawl_port_now().us - done->start_us : 0;
    pawl_trace_record(PAWL_EVENT_TRANSFER, done->summary.word, number);
}

const pawl_capture *pawl_capture_of(const pawl_event *event)
{
    return recent.count - event->value <= RECENT_MAX ? &recent.latest[event->value % RECENT_MAX]
                                                     : NULL;
}

/* ---- Faults ---- */

void pawl_fitting_inject(pawl_fitting *fitting, pawl_bus_fault fault, uint32_t times,
                         uint32_t place, uint32_t duration_us)
{
    pawl_harness_touch(NULL);
    if (fault == PAWL_BUS_NAK) {
        fitting->naks = times;
        fitting->nak_place = place;
    } else if (fault == PAWL_BUS_STRETCH) {
        fitting->stretches = times;
        fitting->stretch_us = duration_us;
    } else {
        fitting->stuck_us = pawl_port_now().us;
        fitting->held_us[PAWL_SDA] = pawl_port_now().us + duration_us;
    }
}

static void note_met(pawl_fitting *fitting, pawl_bus_fault fault)
{
    fitting->unmet_faults &= (uint8_t) ~(1U << fault);
}

/* The place is 0 for the address. */
static bool refuses(pawl_fitting *fitting, uint32_t place)
{
    if (fitting->refused_place != place + 1) {
        return false;
    }
    note_met(fitting, PAWL_BUS_NAK);
    return true;
}

/* One that a step has injected comes first. */
static unsigned list_choices(const pawl_fitting *fitting, fault_choice *choices)
{
    unsigned count = 0;
    for (unsigned each = NAK_ADDRESS; each < FAULT_CHOICES; each++) {
        if (fitting->wiring.faults[fault_of_choice[each]] && !fitting->naks &&
            !fitting->stretches && (each != NAK_BYTE || fitting->kind->bus == PAWL_ON_I2C)) {
            choices[count++] = (fault_choice)each;
        }
    }
    return count;
}

static void take_choice(pawl_fitting *fitting, fault_choice choice)
{
    fitting->wiring.faults[fault_of_choice[choice]]--;
    pawl_fitting_inject(fitting, fault_of_choice[choice], 1, choice == NAK_BYTE,
                        fitting->wiring.fault_us);
}

void pawl_parts_leave_faults_open(void)
{
    leaves_faults_open = true;
}

static pawl_fitting *first_undecided(void)
{
    return undecided && *undecided ? pawl_fittings[__builtin_ctzll(*undecided) - 1] : NULL;
}

unsigned pawl_parts_count_faults(void)
{
    fault_choice choices[FAULT_CHOICES];
    return first_undecided() ? list_choices(first_undecided(), choices) : 0;
}

void pawl_parts_spare_transfer(void)
{
    pawl_harness_touch(NULL);
    *undecided &= *undecided - 1;
}

pawl_bus_fault pawl_parts_inject_fault(unsigned index, unsigned *part)
{
    pawl_fitting *fitting = first_undecided();
    fault_choice choices[FAULT_CHOICES] = {0};
    list_choices(fitting, choices);
    pawl_parts_spare_transfer();
    take_choice(fitting, choices[index]);
    *part = fitting->number;
    return fault_of_choice[choices[index]];
}

/* ---- A transfer, on either bus ---- */

static void select_part(pawl_fitting *fitting)
{
    pawl_harness_touch(NULL);
    fitting->is_selected = true;
    fitting->capture.summary.part = fitting->number;
    fitting->capture.summary.address = fitting->wiring.address;
    fitting->capture.start_us = pawl_port_now().us;

    fault_choice choices[FAULT_CHOICES];
    const unsigned count = list_choices(fitting, choices);
    if (count && leaves_faults_open) {
        *undecided |= UINT64_C(1) << fitting->number;
    } else if (count && !pawl_test_choose(TRANSFERS_PER_SEEDED_FAULT)) {
        take_choice(fitting, choices[pawl_test_choose(count)]);
    }
}

/* The first byte is on the wire. */
static void spend_faults(pawl_fitting *fitting)
{
    *undecided &= ~(UINT64_C(1) << fitting->number);
    if (fitting->naks) {
        fitting->refused_place = fitting->nak_place + 1;
        fitting->nak_place = --fitting->naks ? fitting->nak_place : 0;
    }
    if (fitting->stretches) {
        note_met(fitting, PAWL_BUS_STRETCH);
        fitting->held_us[PAWL_SCL] = pawl_port_now().us + fitting->stretch_us;
        fitting->stretch_us = --fitting->stretches ? fitting->stretch_us : 0;
    }
}

static bool begin(pawl_fitting *fitting, bool reads)
{
    fitting->listens = !refuses(fitting, 0) &&
                       (!fitting->kind->begin || fitting->kind->begin(&fitting->part, reads));
    return fitting->listens;
}

static uint8_t read_byte(pawl_fitting *fitting)
{
    return fitting->listens && fitting->kind->read ? fitting->kind->read(&fitting->part)
                                                   : UINT8_MAX;
}

static bool write_byte(pawl_fitting *fitting, uint8_t byte)
{
    return fitting->listens &&
           (!fitting->kind->write || fitting->kind->write(&fitting->part, byte));
}

static void forget_transfer(pawl_fitting *fitting)
{
    *undecided &= ~(UINT64_C(1) << fitting->number);
    fitting->is_selected = fitting->listens = false;
    fitting->refused_place = 0;
    fitting->capture = (pawl_capture){0};
}

static void deselect_part(pawl_fitting *fitting, pawl_io_result result)
{
    pawl_harness_touch(NULL);
    if (fitting->listens && fitting->kind->end) {
        fitting->kind->end(&fitting->part);
    }
    fitting->capture.summary.result = (uint8_t)result;
    if (fitting->kind->bus == PAWL_ON_I2C || fitting->capture.summary.sizes[WRITTEN]) {
        record(&fitting->capture);
    }
    forget_transfer(fitting);
    pawl_fitting_settle(fitting);
}

/* A chip select is taken to have a pull-up, which ends its transfer as the chip lets go. */
void pawl_bus_wires_reset(pawl_fitting *fitting, bool loses_power)
{
    if (fitting->is_selected && !loses_power) {
        deselect_part(fitting, PAWL_IO_UNFINISHED);
    }
    forget_transfer(fitting);
    if (loses_power) {
        fitting->held_us[PAWL_SDA] = fitting->held_us[PAWL_SCL] = fitting->stuck_us = 0;
    }
}

static uint64_t held_us(const pawl_fitting *fitting, unsigned line)
{
    const uint64_t until_us = fitting->held_us[line];
    return until_us ? until_us - pawl_min_us(until_us, pawl_port_now().us) : 0;
}

static bool is_on(const pawl_fitting *fitting, pawl_bus_kind bus, const uint8_t *pins, size_t count)
{
    bool matches = fitting->kind->bus == bus;
    for (size_t i = 0; matches && i < count; i++) {
        matches = fitting->wiring.pins[i] == pins[i];
    }
    return matches;
}

bool pawl_data_line_was_held(pawl_bus_kind bus, const uint8_t *pins, uint32_t from_us_ago,
                             uint32_t to_us_ago)
{
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->held_us[PAWL_SDA] &&
            is_on(fitting, bus, pins, bus == PAWL_ON_I2C ? 2 : PAWL_CS) &&
            fitting->held_us[PAWL_SDA] + from_us_ago > pawl_port_now().us &&
            fitting->stuck_us + to_us_ago <= pawl_port_now().us) {
            return true;
        }
    }
    return false;
}

/* ---- I2C ---- */

void pawl_i2c_wire_start(pawl_i2c_wire *wire, unsigned address)
{
    wire->address = (uint8_t)address;
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->wiring.address == address && is_on(fitting, PAWL_ON_I2C, wire->pins, 2)) {
            wire->part = fitting->number;
            select_part(fitting);
        }
    }
}

uint64_t pawl_i2c_wire_held_us(const pawl_i2c_wire *wire, unsigned line)
{
    uint64_t longest_us = 0;
    PAWL_FOR_EACH_FITTING (fitting) {
        if (fitting->held_us[line] && is_on(fitting, PAWL_ON_I2C, wire->pins, 2)) {
            longest_us = pawl_max_us(longest_us, held_us(fitting, line));
        }
    }
    return longest_us;
}

pawl_io_result pawl_i2c_wire_address(pawl_i2c_wire *wire, bool reads)
{
    if (pawl_i2c_wire_held_us(wire, PAWL_SDA)) {
        return PAWL_IO_STUCK;
    }
    if (!wire->part) {
        return PAWL_IO_NO_DEVICE;
    }
    pawl_fitting *fitting = pawl_fittings[wire->part - 1];
    pawl_harness_touch(NULL);
    if (!fitting->listens) {
        spend_faults(fitting);
    }
    return begin(fitting, reads) ? PAWL_IO_OK : PAWL_IO_NO_DEVICE;
}

pawl_io_result pawl_i2c_wire_write(pawl_i2c_wire *wire, uint8_t byte)
{
    if (pawl_i2c_wire_held_us(wire, PAWL_SDA)) {
        return PAWL_IO_STUCK;
    }
    pawl_fitting *fitting = pawl_fittings[wire->part - 1];
    pawl_harness_touch(NULL);
    capture(fitting, WRITTEN, byte);
    const bool is_refused = refuses(fitting, fitting->capture.summary.sizes[WRITTEN]);
    return !is_refused && write_byte(fitting, byte) ? PAWL_IO_OK : PAWL_IO_REFUSED;
}

uint8_t pawl_i2c_wire_read(pawl_i2c_wire *wire)
{
    pawl_fitting *fitting = pawl_fittings[wire->part - 1];
    pawl_harness_touch(NULL);
    const uint8_t byte = read_byte(fitting) & (pawl_i2c_wire_held_us(wire, PAWL_SDA) ? 0 : 0xFF);
    capture(fitting, READ, byte);
    return byte;
}

void pawl_i2c_wire_stop(pawl_i2c_wire *wire, pawl_io_result result)
{
    if (wire->part) {
        deselect_part(pawl_fittings[wire->part - 1], result);
    } else {
        record(&(pawl_capture){.summary = {.address = wire->address, .result = (uint8_t)result}});
    }
    wire->address = wire->part = 0;
}

/* ---- SPI ---- */

void pawl_spi_wire_see_pin(pawl_fitting *fitting, unsigned pin, bool level)
{
    if (pin != fitting->wiring.pins[PAWL_CS] || level != fitting->is_selected) {
        return;
    }
    if (level) {
        const bool is_absent = fitting->refused_place != 0;
        deselect_part(fitting, held_us(fitting, PAWL_SDA) ? PAWL_IO_STUCK
                               : is_absent                ? PAWL_IO_NO_DEVICE
                                                          : PAWL_IO_OK);
    } else {
        select_part(fitting);
    }
}

static uint8_t exchange(pawl_fitting *fitting, unsigned mode, uint8_t byte)
{
    pawl_harness_touch(NULL);
    if (fitting->kind->spi_modes && !(fitting->kind->spi_modes >> mode & 1)) {
        pawl_fitting_fail(fitting, "is clocked in an SPI mode that it does not understand");
    }
    if (!fitting->capture.summary.sizes[WRITTEN]) {
        spend_faults(fitting);
        begin(fitting, false);
    }
    const uint8_t answer = read_byte(fitting);
    write_byte(fitting, byte);
    return answer;
}

uint8_t pawl_spi_wire_exchange(const uint8_t *pins, unsigned mode, uint8_t byte)
{
    pawl_fitting *selected = NULL;
    bool is_stuck = false;
    PAWL_FOR_EACH_FITTING (fitting) {
        if (!is_on(fitting, PAWL_ON_SPI, pins, PAWL_CS)) {
            continue;
        }
        if (fitting->is_selected && selected) {
            pawl_fitting_fail(fitting, "is selected together with another on its bus");
        }
        selected = fitting->is_selected ? fitting : selected;
        is_stuck |= held_us(fitting, PAWL_SDA) != 0;
    }
    const uint8_t answer =
        (selected ? exchange(selected, mode, byte) : 0xFF) & (is_stuck ? 0 : 0xFF);
    if (selected) {
        capture(selected, WRITTEN, byte);
        capture(selected, READ, answer);
    }
    return answer;
}
