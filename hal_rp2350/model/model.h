/* A strict model of the RP2350, as far as Pawl uses it. What would leave a chip dead or flaky is a
   violation here, and so is all that the model does not know. */
#pragma once

#include "state.h"

#include <glib.h>

typedef void event_handler(unsigned index);

/* ---- What the peripherals need from around them ---- */

/* Fails the run by name. It may return, so that firmware can still tell its own post-mortem. */
void violation(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define require(condition, ...) ((condition) ? (void)0 : violation(__VA_ARGS__))

/* Tells a user at the terminal what has happened. */
void model_log(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* What the chip is wired to: a scenario's steps, or a cable. Those with no result may be null. */
typedef struct {
    void (*violated)(const char *reason);
    void (*watchdog_bit)(void);
    void (*left_for_boot_loader)(void);
    void (*plan_came)(void); /* EVENT_OUTSIDE */

    void (*pins_settled)(void);
    void (*uart0_took)(uint8_t byte);
    void (*uart1_sent)(unsigned pin, uint32_t baud, uint8_t byte);

    /* The far end of USB or of UART0's wire takes what the board has sent. What awaits the board
       stays until it is consumed. */
    void (*deliver)(const uint8_t *bytes, size_t size);
    size_t (*peek)(uint8_t *bytes, size_t capacity);
    void (*consume)(size_t size);
} surroundings;

extern const surroundings *outside;

enum { IRQ_TIMER0 = 0, IRQ_DMA = 10, IRQ_USB = 14, IRQ_PINS = 21, IRQ_UART0 = 33, IRQ_COUNT = 52 };
enum { IRQ_SPI0 = 31, IRQ_ADC = 35, IRQ_I2C0 = 36 };

void core_see_irq(unsigned irq, bool is_high, bool is_nmi);

/* For DMA. Returns false unless all of it is RAM, or flash that is only read. */
bool core_share_memory(uint32_t address, void *bytes, unsigned size, bool writes);

/* ---- time.c ---- */

#define PS_PER_US UINT64_C(1000000)
#define PS_PER_MS (1000 * PS_PER_US)
#define PS_PER_SECOND (1000 * PS_PER_MS)
#define NEVER UINT64_MAX

/* Moves the event if it is already scheduled. */
void event_schedule(event planned, uint64_t delay_ps);
void event_cancel(event planned);
bool event_is_scheduled(event planned);

/* Moves time on, and fires each event at its own time on the way. */
void time_pass_until(uint64_t time_ps);

/* Fires an event ahead of its time, if it is scheduled. */
void event_hasten(event planned);

/* Takes whole seconds off all times, once they have grown large. */
void time_wind_back(void);

/* When the next event is due, or NEVER. */
uint64_t events_next_ps(void);

/* ---- bus.c ---- */

typedef enum { READ_WRITE, READ_ONLY, ONE_CLEARS, STROBE } register_kind;

typedef struct {
    const char *name;
    uint32_t offset;
    register_kind kind;
    uint32_t known_bits; /* A store that sets any other is a violation. */
    uint32_t reset_value;
    unsigned count, stride; /* Of an array. */
    uint32_t lasting_bits;  /* These take their reset value at power-on alone. */
} register_spec;

typedef const struct block block;
struct block {
    const char *name;
    uint32_t base;
    uint32_t reset_bit; /* In RESETS, or 0. */
    bool has_aliases;
    const register_spec *registers; /* They end with a null name. */
    /* All optional. The bus stores a value before it calls `written`, which gets what was there. */
    void (*reset)(block *self);
    uint32_t (*read)(block *self, uint32_t offset);
    void (*written)(block *self, uint32_t offset, uint32_t before);
    uint32_t *values;
    size_t values_size;
};

#define UNKNOWN_BITS "%s %s is given the bits 0x%x, which are reserved or unknown to the model"

#define STORED_IN(words) .values = (words), .values_size = sizeof(words)
#define REG(self, offset) ((self)->values[(offset) / 4])

extern block resets, crystal, pll_sys, pll_usb, clocks, ticks, timers[2], watchdog, power_states,
    io_bank, pads, sio, uarts[2], dma, usb, mpu, nmi_masks, i2cs[2], spis[2], adc, pwm, boot_ram,
    qspi_pads, qmi;

uint32_t bus_read(uint32_t address, unsigned size);
void bus_write(uint32_t address, unsigned size, uint32_t value);

/* Resets the blocks that have one of these bits, or with ALL_BLOCKS every one. */
#define ALL_BLOCKS UINT32_MAX
void bus_reset(uint32_t reset_bits);
void bus_power_on(void);

/* ---- resets.c, oscillators.c, clocks.c ---- */

enum {
    RESET_ADC = 1 << 0,
    RESET_DMA = 1 << 2,
    RESET_I2C0 = 1 << 4,
    RESET_I2C1 = 1 << 5,
    RESET_IO_BANK0 = 1 << 6,
    RESET_QSPI = 1 << 7 | 1 << 10,
    RESET_PADS_BANK0 = 1 << 9,
    RESET_PLL_SYS = 1 << 14,
    RESET_PLL_USB = 1 << 15,
    RESET_PWM = 1 << 16,
    RESET_SPI0 = 1 << 18,
    RESET_SPI1 = 1 << 19,
    RESET_SYSCFG = 1 << 20,
    RESET_TIMER0 = 1 << 23,
    RESET_TIMER1 = 1 << 24,
    RESET_UART0 = 1 << 26,
    RESET_UART1 = 1 << 27,
    RESET_USB = 1 << 28,
};

bool resets_are_done(uint32_t reset_bits);
event_handler resets_finish, crystal_stabilise, pll_lock;

uint64_t crystal_hz(void);
uint64_t pll_hz(block *pll);
void clocks_update(void);

typedef enum { TICK_TIMER0 = 2, TICK_WATCHDOG = 4 } tick_generator;
void require_tick(tick_generator generator, const char *user);

/* ---- timer.c, watchdog.c ---- */

event_handler timer_reach_alarm, watchdog_bite;

/* Whether the address is a timer's, and whether a read of it gives the time. */
bool timer_has(uint32_t address);
bool timer_tells_time_at(uint32_t address);

/* When the alarm of TIMER0 would ring that this store sets; NEVER if it sets none, or is late. */
uint64_t timer_alarm_ps_after(uint32_t address, uint32_t value);

/* Whether its next alarm was set too late, and so is nearly a whole wrap away. */
bool timer_has_just_passed_alarm(unsigned index);

void timer_set_count(unsigned index, uint64_t count);

/* ---- system.c ---- */

void irq_set_level(unsigned irq, bool level);

/* The CPU keeps some bits of its own registers that it does not act on. */
void system_vet_store(uint32_t address, uint32_t value);

/* The regions are taken to be the harness's: all of flash, RAM and the peripherals. */
bool mpu_hides_rom(void);
void mpu_hide_rom(void);

/* ---- pins.c, uart.c, dma.c ---- */

enum { LEVEL_FLOATING = 2 };

void pins_drive_from_outside(unsigned pin, unsigned level);

/* Changes that are on their way to the inputs arrive now. */
void pins_hasten_changes(void);

/* A bit for each pin. One that serves a UART, or nothing yet, shows only what drives it from
   outside. */
typedef struct {
    uint32_t claimed, high;
    uint32_t shorted; /* The chip and the outside drive it to opposite levels. */
    uint32_t stuck;   /* Nothing but erratum E9 holds it high. */
} pins_summary;

pins_summary pins_summarize(void);

/* Whether the pin joins UART0 to the wire. It is a violation if its pad is in the way. */
bool pins_carry_uart(unsigned pin);

/* Which of those pins has the function, or -1. It is a violation if its pad is in the way. */
int pins_serving(unsigned function, uint32_t candidates, bool is_input);
bool pins_isolate(unsigned pin);
void pins_require_analog(unsigned pin);

/* A byte has arrived at that pin. Returns UART1's rate if that has taken it, or else 0. */
uint32_t uart1_receive(unsigned pin, uint8_t byte);

/* The far end of UART0's wire takes part, and sends what the cable holds. */
void uart_attach_wire(void);
void uart_nudge_wire(void);

/* From now on UART0 sends at that rate, whatever its divisor; with 0, in no time. */
void uart_pace(uint32_t rate);
bool uart0_is_full(void);

/* From the first of so many bytes on the wire to the interrupt for the last. */
uint64_t uart_input_ps(size_t size);

bool uart_requests_dma(unsigned index, bool receives);
void dma_nudge(void);

event_handler pins_take_change, uart_finish_byte, uart_time_out, uart_take_from_wire, dma_run_burst;

/* ---- i2c.c, spi.c, adc.c and pwm.c, which reach the scenario's parts; and those themselves ----
 */

event_handler i2c_step, spi_step, adc_finish, pwm_tell, parts_serve;

/* A bit for each pin of an I2C controller that a part holds low. */
uint32_t i2c_held_pins(void);

/* A pin may have gained or lost its PWM. */
void pwm_review(void);
