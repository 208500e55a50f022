/* A strict model of the RP2350, as far as Pawl uses it. What would leave a chip dead or flaky is a
   violation here, and so is all that the model does not know. */
#pragma once

#include "state.h"

#include <glib.h>

typedef void event_handler(unsigned index);

/* ---- main.c ---- */

/* Fails the run by name. It returns, so that the firmware can still tell its post-mortem. */
void violation(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define require(condition, ...) ((condition) ? (void)0 : violation(__VA_ARGS__))

/* The model cannot go on. */
_Noreturn void model_halt(const char *reason);
_Noreturn void model_enter_boot_loader(void);

/* Tells a user at the terminal what has happened. */
void model_log(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The cable's far end, be it USB or UART0's wire. It takes what the board has sent, and shows what
   awaits the board until that is consumed. */
void cable_deliver(const uint8_t *bytes, size_t size);
size_t cable_peek(uint8_t *bytes, size_t capacity);
void cable_consume(size_t size);

event_handler outside_act;

/* ---- time.c ---- */

#define PS_PER_US UINT64_C(1000000)
#define PS_PER_MS (1000 * PS_PER_US)
#define PS_PER_SECOND (1000 * PS_PER_MS)
#define NEVER UINT64_MAX

/* Moves the event if it is already scheduled. */
void event_schedule(event planned, uint64_t delay_ps);
void event_cancel(event planned);
bool event_is_scheduled(event planned);
void events_run_due(void);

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

#define STORED_IN(words) .values = (words), .values_size = sizeof(words)
#define REG(self, offset) ((self)->values[(offset) / 4])

extern block resets, crystal, pll_sys, pll_usb, clocks, ticks, timers[2], watchdog, power_states,
    io_bank, pads, sio, uarts[2], dma, usb, system_control, nmi_masks;

enum { RAM_START = 0x20000000, RAM_SIZE = 520 << 10 };

/* Null unless all of it is RAM, or flash that is only read. */
uint8_t *bus_memory(uint32_t address, uint32_t size, bool writes);

uint32_t bus_read(uint32_t address, unsigned size);
void bus_write(uint32_t address, unsigned size, uint32_t value);

/* Resets the blocks that have one of these bits, or with ALL_BLOCKS every one. */
#define ALL_BLOCKS UINT32_MAX
void bus_reset(uint32_t reset_bits);
void bus_power_on(void);

/* ---- resets.c, oscillators.c, clocks.c ---- */

enum {
    RESET_DMA = 1 << 2,
    RESET_IO_BANK0 = 1 << 6,
    RESET_QSPI = 1 << 7 | 1 << 10,
    RESET_PADS_BANK0 = 1 << 9,
    RESET_PLL_SYS = 1 << 14,
    RESET_PLL_USB = 1 << 15,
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

/* ---- nvic.c ---- */

enum { IRQ_TIMER0 = 0, IRQ_DMA = 10, IRQ_USB = 14, IRQ_PINS = 21, IRQ_UART0 = 33, IRQ_COUNT = 52 };

void irq_set_level(unsigned irq, bool level);

/* ---- cpu.c, gdb.c ---- */

extern uint8_t flash_memory[], ram[];
extern uint64_t slept_ps;

/* The core calls events_run_due once this has come. Zero also has it look at its interrupts. */
extern uint64_t attention_ps;

_Noreturn void cpu_run(void);
uint32_t cpu_pc(void);

/* Both take effect before the next instruction. */
void cpu_request_fault(void);
void cpu_request_chip_reset(void);

/* Waits for gdb on a socket that listens. The core then stops before its first instruction. */
void gdb_attach(int listener);

/* ---- translations.c ---- */

void translations_watch(void);
void translations_catch_up(void);

/* ---- pins.c, uart.c, dma.c ---- */

enum { LEVEL_FLOATING = 2 };

void pins_drive_from_outside(unsigned pin, unsigned level);

/* Whether the pin joins UART0 to the wire. It is a violation if its pad is in the way. */
bool pins_carry_uart(unsigned pin);

/* The far end of UART0's wire takes part, and sends what the cable holds. */
void uart_attach_wire(void);
void uart_nudge_wire(void);

bool uart_requests_dma(unsigned index, bool receives);
void dma_nudge(void);

event_handler pins_take_change, uart_finish_byte, uart_time_out, uart_take_from_wire, dma_run_burst;
