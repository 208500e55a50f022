/* Peripherals in software, for targets that have none and for a board without wiring. Drivers for
   <pawl/port/peripherals.h> run in the firmware, and make calls on controllers that run beside the
   player. The two may lie in different processes. */
#pragma once

#include <pawl/harness/parts.h>

PAWL_BEGIN_DECLS

/* With the meanings of `value` and `data`. */
typedef enum {
    PAWL_SOFT_TAKE_SOURCE, /* Gives one that interrupts, plus 1; or 0. */
    PAWL_SOFT_CONNECT,     /* The source's pins, a byte each. */
    PAWL_SOFT_RUN,         /* A pawl_burst; or for the ADC, a pin. */
    PAWL_SOFT_COLLECT,     /* Fills the burst, and gives the result or the sample. */
    PAWL_SOFT_PWM,         /* A pin, in place of the source; high counts; a pawl_pwm_timing. */
    PAWL_SOFT_UART_BAUD,
    PAWL_SOFT_UART_TAKE,
    PAWL_SOFT_UART_PUT,
    PAWL_SOFT_UART_PEND,
    PAWL_SOFT_STORAGE_FIT,
    PAWL_SOFT_STORAGE_POLL,
    PAWL_SOFT_STORAGE_ERASE,   /* An offset. */
    PAWL_SOFT_STORAGE_PROGRAM, /* Likewise, with the bytes. */
    PAWL_SOFT_STORAGE_READ,
} pawl_soft_operation;

enum {
    PAWL_SOFT_I2C,
    PAWL_SOFT_SPI = PAWL_SOFT_I2C + PAWL_I2C_UNITS,
    PAWL_SOFT_ADC = PAWL_SOFT_SPI + PAWL_SPI_UNITS,
    PAWL_SOFT_UART,
    PAWL_SOFT_SOURCES,
};

enum { PAWL_SOFT_DATA_MAX = 4096 };

typedef struct {
    uint8_t operation, source;
    uint16_t size; /* Of the data. */
    uint32_t value;
} pawl_soft_request;

static inline bool pawl_soft_fills_data(pawl_soft_request request)
{
    return request.operation == PAWL_SOFT_COLLECT || request.operation == PAWL_SOFT_STORAGE_READ;
}

/* ---- In the firmware ---- */

/* The target carries it to pawl_soft_io_answer. */
uint32_t pawl_soft_io_call(pawl_soft_request request, void *data);

void pawl_soft_io_interrupt(void);

/* ---- Beside the player ---- */

uint32_t pawl_soft_io_answer(pawl_soft_request request, void *data);

/* For a console that has no limits of its own: it then loses input as the Pico 2's does at that
   rate, unless that is 0. */
void pawl_soft_io_limit_console(uint32_t baud);

/* As those of the parts, which they include. */
uint64_t pawl_soft_io_serve(void);
void pawl_soft_io_reset(void);
void pawl_soft_io_shift_clock(uint64_t by_us);

void pawl_soft_io_list_state(pawl_state_lister *add);

/* The target pends the interrupt that calls pawl_soft_io_interrupt. */
void pawl_harness_pend_io(void);

PAWL_END_DECLS
