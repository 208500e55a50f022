/* The virtual board, with the machine's CPU on it. This is the program behind the target `m33`. */
#include "machine/board.h"
#include "../include/pawl_virtual_board.h"
#include "machine/cpu.h"
#include "machine/cycles.h"
#include "machine/image.h"
#include "machine/nvic.h"
#include "machine/state.h"
#include "machine/systick.h"
#include "port/include/pawl_m33_calls.h"

#include <pawl/harness/soft_io.h>
#include <pawl/harness/soft_watchdog.h>
#include <pawl/port/port.h>
#include <pawl/watchdog.h>

/* As in m33.ld. */
static const memory_range ram = {0x20000000, 16 << 20};

/* Where a Cortex-M has its peripherals. */
static const memory_range registers[] = {{0x40000000, 0x20000000}, {0xD0000000, 0x10100000}};

static void shift_clock(uint64_t by_us);
static void reset(pawl_reset_cause cause);

const board_description board = {
    .name = "m33",
    .flash = {0x1B000000, 16 << 20}, /* Where few chips have anything that a test may declare. */
    .irq_count = PAWL_M33_IRQ_COUNT,
    .priority_bits = 8,
    .line_count = PAWL_M33_LINE_COUNT,
    .takes_declarations = true,
    .shift_clock = shift_clock,
    .reset = reset,
};

static state_owner owner;
static uint32_t was_reset_by_watchdog;

static void add_state(void *start, size_t size)
{
    state_add_large(&owner, start, size);
}

static void prepare_for_port(void)
{
    memory_map_ram(ram);
    /* The main stack comes first. Nothing else is read before start-up has set it. */
    memory_wipe(ram.start, memory_word(board.flash.start) - ram.start);
    uint8_t priority_bits;
    if (memory_read(image_symbol("pawl_priority_bits"), &priority_bits, 1)) {
        nvic_limit_priority_bits(priority_bits);
    }
}

void board_start(bool is_searched PAWL_UNUSED)
{
    if (!machine_is_foreign()) {
        prepare_for_port();
    }
    memory_map_rest(registers[0], memory_map_sparse);
    memory_map_rest(registers[1], memory_map_sparse);
    add_state(&pawl_virtual, sizeof pawl_virtual);
    add_state(&pawl_soft_watchdog_due_us, sizeof pawl_soft_watchdog_due_us);
    add_state(&was_reset_by_watchdog, sizeof was_reset_by_watchdog);
    pawl_soft_pins_list_state(add_state);
    pawl_soft_io_list_state(add_state);
}

void board_begin(const pawl_setup *setup)
{
    owner.is_touched = true;
    if (machine_is_foreign() && setup->start_us) {
        pawl_player_refuse(
            "`start-time` cannot set the clock of an image, which counts for itself; "
            "`pawl explore` makes its count of ticks wrap");
    }
    pawl_virtual_start(setup->start_us, setup->baud);
    pawl_soft_io_limit_console(machine_is_foreign() ? 0 : setup->baud);
}

/* Input that is unread is lost. */
static void reset(pawl_reset_cause cause)
{
    owner.is_touched = true;
    machine_touch_player();
    pawl_virtual.alarm_us = pawl_soft_watchdog_due_us = PAWL_NEVER_US;
    pawl_virtual.devices_us = pawl_virtual.io_us;
    pawl_soft_io_reset();
    pawl_virtual.awaits_input = false;
    pawl_virtual_start(pawl_virtual.now_us, pawl_virtual.transmitter.baud);
    was_reset_by_watchdog = cause == PAWL_RESET_BY_WATCHDOG;
    pawl_soft_pins_reset();
    for (uint8_t byte; pawl_console_read(&byte);) {
    }
}

void board_touch(void)
{
    owner.is_touched = true;
}

/* SysTick is its one device. */
uint32_t board_read(uint32_t address, unsigned size)
{
    return systick_read(address, size);
}

void board_write(uint32_t address, unsigned size, uint32_t value)
{
    systick_write(address, size, value);
}

/* ---- Time. Code takes none. ---- */

uint64_t board_now_us(void)
{
    return pawl_virtual.now_us;
}

uint64_t board_due_us(void)
{
    return pawl_min_us(pawl_virtual_due_us(), systick_due_us());
}

uint64_t board_alarm_us(void)
{
    return pawl_virtual.alarm_us;
}

uint64_t board_watchdog_us(void)
{
    return pawl_soft_watchdog_due_us;
}

bool board_advance(uint64_t limit_us)
{
    owner.is_touched = true;
    const uint64_t before_us = pawl_virtual.now_us;
    const uint64_t bite_us = pawl_soft_watchdog_due_us;
    if (bite_us != PAWL_NEVER_US &&
        bite_us <= pawl_min_us(pawl_min_us(board_due_us(), pawl_player_due_us), limit_us)) {
        pawl_virtual.now_us = bite_us;
        if (machine_survives_watchdog()) {
            return true;
        }
    }
    const bool has_advanced = pawl_virtual_advance(pawl_min_us(limit_us, systick_due_us()));
    systick_pass(pawl_virtual.now_us - before_us);
    cycles_pass(pawl_virtual.now_us - before_us);
    pawl_transmitter_settle(&pawl_virtual.transmitter, pawl_virtual.now_us);
    return has_advanced;
}

uint64_t board_slack_us(void)
{
    return 0;
}

void board_look(void)
{
}

static void shift_clock(uint64_t by_us)
{
    owner.is_touched = true;
    pawl_soft_io_shift_clock(by_us);
    pawl_transmitter *transmitter = &pawl_virtual.transmitter;
    pawl_transmitter_settle(transmitter, pawl_virtual.now_us);
    uint64_t *const times[] = {
        &pawl_virtual.now_us,       &pawl_virtual.alarm_us, &pawl_virtual.devices_us,
        &transmitter->taken_us,     &transmitter->room_us,  &transmitter->interrupt_us,
        &pawl_soft_watchdog_due_us, &pawl_virtual.io_us,
    };
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        *times[i] += *times[i] == PAWL_NEVER_US ? 0 : by_us;
    }
}

/* ---- What the virtual board needs ---- */

void pawl_virtual_raise(pawl_virtual_interrupt interrupt)
{
    nvic_pend(VECTOR_FIRST_IRQ + PAWL_M33_LINE_COUNT + interrupt);
}

void pawl_virtual_run_player(void)
{
    machine_run_player();
}

uint64_t pawl_virtual_serve_io(void)
{
    return pawl_soft_io_serve();
}

void pawl_virtual_transmitted(const char *bytes, size_t size)
{
    machine_output(bytes, size);
}

/* ---- The port's calls ---- */

/* Modelled hardware does not print through the transmitter. */
static bool put_byte(char byte)
{
    if (cpu.vector == VECTOR_HARDWARE) {
        machine_output(&byte, 1);
    } else if (!pawl_virtual_transmit(&byte, 1)) {
        pawl_virtual_note_refusal();
        return false;
    }
    return true;
}

static uint64_t pair(uint32_t first, uint32_t second)
{
    return first | (uint64_t)second << 32;
}

static uint64_t call_console(pawl_m33_call number, uint32_t argument)
{
    uint8_t byte = 0;
    switch (number) {
    case PAWL_M33_UART_GET:
        machine_touch_player();
        return pawl_port_uart_get(&byte) ? pair(byte, true) : 0;
    case PAWL_M33_UART_PUT:
        return put_byte((char)argument);
    case PAWL_M33_UART_LISTEN:
        pawl_port_uart_listen(argument ? PAWL_UART_TRANSMIT : PAWL_UART_RECEIVE);
        return 0;
    default:
        return pawl_between((pawl_instant){pawl_virtual.now_us},
                            (pawl_instant){pawl_virtual.transmitter.room_us})
            .us;
    }
}

static uint64_t call_pin(pawl_m33_call number, unsigned pin, unsigned value)
{
    /* A release build has not checked. */
    PAWL_REQUIRE(pin < PAWL_PIN_COUNT, "pins run from 0 to 29");
    switch (number) {
    case PAWL_M33_GPIO_INPUT:
        machine_touch_player();
        pawl_port_gpio_input(pin, (pawl_pull)value);
        return 0;
    case PAWL_M33_GPIO_OUTPUT:
        machine_touch_player();
        pawl_port_gpio_output(pin, value);
        return 0;
    case PAWL_M33_GPIO_READ:
        return pawl_port_gpio_read(pin);
    case PAWL_M33_GPIO_WRITE:
        pawl_port_gpio_write(pin, value);
        return 0;
    case PAWL_M33_GPIO_TOGGLE:
        pawl_port_gpio_toggle(pin);
        return 0;
    case PAWL_M33_GPIO_HOLD_LOW:
        pawl_port_gpio_hold_low(pin, value);
        return 0;
    case PAWL_M33_GPIO_LISTEN:
        pawl_port_gpio_listen(pin, value);
        return 0;
    case PAWL_M33_DRIVE_PIN:
        pawl_harness_drive_pin(pin, value);
        return 0;
    default:
        value = pawl_soft_pins_take(&pin);
        return pair(pin, value);
    }
}

/* Only the storage is given the firmware's own buffers. */
static uint32_t call_soft_io(uint64_t argument)
{
    pawl_soft_request request;
    __builtin_memcpy(&request, &argument, sizeof request);
    _Alignas(uint64_t) uint8_t data[PAWL_SOFT_DATA_MAX];
    const uint32_t address = cpu_get(2);
    const bool fills = pawl_soft_fills_data(request);
    if (request.size && (request.size > sizeof data || !memory_read(address, data, request.size) ||
                         (fills && memory_ram_offset(address, request.size) < 0))) {
        machine_fail(PAWL_FAULT_CRASH, "a peripheral was given memory that it may not touch");
    }
    if (request.size && request.operation >= PAWL_SOFT_STORAGE_PROGRAM) {
        machine_note_dma(address, request.size, fills);
    }
    const uint32_t answer = pawl_soft_io_answer(request, data);
    if (request.size && fills) {
        memory_write(address, data, request.size);
    }
    return answer;
}

uint64_t board_call(unsigned number, uint64_t argument)
{
    if (number == PAWL_M33_READ_CLOCK) {
        machine_read_clock();
    }
    if (number <= PAWL_M33_READ_CLOCK) {
        return machine_clock_us();
    }
    owner.is_touched = true;
    if (number == PAWL_M33_ALARM_BY) {
        const uint64_t deadline_us = machine_board_time_us(argument);
        machine_note_timer(deadline_us);
        pawl_virtual_alarm_by(deadline_us);
    } else if (number <= PAWL_M33_TAKE_EDGES) {
        return call_pin(number, (unsigned)argument, (unsigned)(argument >> 32));
    } else if (number <= PAWL_M33_UART_ROOM_IN) {
        return call_console(number, (uint32_t)argument);
    } else if (number == PAWL_M33_SOFT_IO) {
        return call_soft_io(argument);
    } else if (number == PAWL_M33_WATCHDOG_CAUSED_RESET) {
        return was_reset_by_watchdog;
    } else {
        pawl_port_watchdog_feed((uint32_t)argument);
    }
    return 0;
}

int main(int argc, char **argv)
{
    machine_main(argc, argv);
}
