/* Between a scenario's parts and a target: the wires by which its controllers reach them.
   Call all of it as the player is called. */
#pragma once

#include <pawl/harness/harness.h>
#include <pawl/harness/part_kinds.h>
#include <pawl/port/peripherals.h>

PAWL_BEGIN_DECLS

extern unsigned pawl_part_count;

/* Between pawl_player_start and main. */
void pawl_parts_start(void);

/* Does all that is due by now. Returns when the parts are next due, or never. */
uint64_t pawl_parts_serve(void);

/* The player calls this itself for each pin event that it is given. */
void pawl_parts_see_pin(unsigned pin, bool level);

/* ---- I2C ---- */

/* A controller keeps it. It starts as zero but for the pins. */
typedef struct {
    uint8_t pins[2];
    uint8_t address; /* 0 between transfers. */
    uint8_t part;    /* The one at that address, or 0. */
} pawl_i2c_wire;

/* The START of a transfer. Some time should pass before the next call: a search places its faults
   in between. */
void pawl_i2c_wire_start(pawl_i2c_wire *wire, unsigned address);

/* The address has been sent, behind the START or a repeated one. */
pawl_io_result pawl_i2c_wire_address(pawl_i2c_wire *wire, bool reads);
pawl_io_result pawl_i2c_wire_write(pawl_i2c_wire *wire, uint8_t byte);
uint8_t pawl_i2c_wire_read(pawl_i2c_wire *wire);
void pawl_i2c_wire_stop(pawl_i2c_wire *wire, pawl_io_result result);

/* For how much longer something holds that line low: PAWL_SDA or PAWL_SCL. */
uint64_t pawl_i2c_wire_held_us(const pawl_i2c_wire *wire, unsigned line);

/* ---- The rest ---- */

/* Whether a fault held SDA or MISO low at any moment between these two, which have passed. */
bool pawl_data_line_was_held(pawl_bus_kind bus, const uint8_t *pins, uint32_t from_us_ago,
                             uint32_t to_us_ago);

/* Eight clocks of SPI, on the pins PAWL_SCK to PAWL_MISO. Parts see their chip selects as pins. */
uint8_t pawl_spi_wire_exchange(const uint8_t *pins, unsigned mode, uint8_t byte);

/* A byte has left the firmware's UART. */
void pawl_serial_wire_write(unsigned tx, uint32_t baud, uint8_t byte);

/* Fails the test unless a UART at one rate can read a line at the other. */
void pawl_serial_wire_require_rates(uint32_t firmware_baud, uint32_t part_baud);

static inline uint32_t pawl_serial_byte_us(uint32_t baud)
{
    return (10 * 1000000 + baud - 1) / baud;
}

/* What the ADC finds on a pin: a part's level, or else the pin's. */
uint16_t pawl_analog_wire_sample(unsigned pin);

/* As a pawl_pwm_timing has them. A divider of 0 stops it. */
void pawl_pwm_wire_set(unsigned pin, uint32_t divider, uint32_t period, uint32_t high_counts);

/* ---- The flash behind <pawl/storage.h> ---- */

/* Before the rest. A second call does nothing. */
void pawl_storage_chip_fit(void);

void pawl_storage_chip_read(uint32_t offset, void *buffer, size_t size);

/* Each begins a job. */
void pawl_storage_chip_program(uint32_t offset, const void *data, size_t size);
void pawl_storage_chip_erase(uint32_t offset);

/* How many microseconds that still needs. It has taken effect once this has given 0. */
uint32_t pawl_storage_chip_poll(void);

/* ---- For a target that resets, or searches ---- */

/* In how many ways a loss of power could leave the parts and the storage now: at least one. */
unsigned pawl_parts_tears(void);

/* The chip is reset, and all transfers break off. `tear` may be PAWL_TEAR_BY_TIME. */
void pawl_parts_reset(pawl_reset_cause cause, unsigned tear);

/* As a board's `shift_clock`, before its clock moves. */
void pawl_parts_shift_clock(uint64_t by_us);

/* The seed then no longer places the faults that parts are allowed. */
void pawl_parts_leave_faults_open(void);

/* How a part's timer came to be set. */
typedef enum {
    PAWL_PULSING_IS_NEW,     /* A step or the firmware has set it off. */
    PAWL_PULSING_RUNS_ON,    /* It has run out since. */
    PAWL_PULSING_FROM_START, /* It has only run out, if anything, since before main. */
} pawl_pulsing_origin;

typedef struct {
    unsigned part;
    uint64_t wake_us;
    pawl_pulsing_origin origin;
    bool is_periodic;
} pawl_pulsing;

/* Of the parts that drive pins and have set their timers, the one with that index; or zeros. */
pawl_pulsing pawl_parts_find_pulsing(unsigned index);

/* Returns when it was to run out. */
uint64_t pawl_parts_move_timer(unsigned part, uint64_t wake_us);

/* As if it had been started so much earlier. */
void pawl_parts_run_ahead(unsigned part, uint64_t by_us);

/* When the last byte that a serial part is sending arrives, or 0; and how long a byte takes. */
uint64_t pawl_parts_arrival_us(uint32_t *byte_us);

/* How many faults a transfer that has just begun could meet. */
unsigned pawl_parts_count_faults(void);

/* Gives it one of those, and says which and whose; or spares it. */
pawl_bus_fault pawl_parts_inject_fault(unsigned index, unsigned *part);
void pawl_parts_spare_transfer(void);

/* ---- The target, called by the parts ---- */

/* Memory that is zero, and lasts; or null. A target that saves its state keeps the bulky kind
   apart, and looks at either only once some of it has been touched. Null stands for the first. */
void *pawl_harness_allocate(size_t size, bool is_bulky);
void pawl_harness_touch(const void *bulky);

/* A user's kind: by its name if that is in the image, or else by its library. Null if neither. */
const pawl_part_kind *pawl_harness_find_kind(pawl_text name, pawl_text library);

/* pawl_parts_serve must be called no later than that. */
void pawl_harness_serve_parts_by(uint64_t time_us);

/* A part's byte has arrived at that pin. */
void pawl_harness_serial_received(unsigned rx, uint32_t baud, uint8_t byte);

PAWL_END_DECLS
