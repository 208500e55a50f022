/* The console of firmware that runs alone: UART0 and USB side by side. Output goes to both, and
   input comes from either. */
#include "console.h"
#include "hooks.h"

static bool is_awaited[2];

void pawl_console_start(void)
{
    pawl_uart_configure_wire();
    pawl_uart_driver_start();
    pawl_usb_start();
}

/* An open terminal holds the firmware back and loses nothing. With none, USB keeps the first output
   for when one comes, and drops the rest. */
static bool usb_holds_back(void)
{
    return !pawl_usb_has_room() && pawl_usb_is_open();
}

/* This and the next poll USB themselves, as their caller may be one that its handler cannot
   preempt. */
bool pawl_port_uart_get(uint8_t *byte)
{
    if (pawl_uart_driver_get(byte)) {
        return true;
    }
    pawl_usb_poll();
    return pawl_usb_get(byte);
}

bool pawl_port_uart_put(uint8_t byte)
{
    pawl_usb_poll();
    if (usb_holds_back() || !pawl_uart_driver_put(byte)) {
        return false;
    }
    if (pawl_usb_has_room()) {
        pawl_usb_put(byte);
        pawl_usb_flush();
    }
    return true;
}

static bool usb_is_ready(pawl_uart_direction direction)
{
    return direction == PAWL_UART_RECEIVE ? pawl_usb_has_input() : !usb_holds_back();
}

/* A read waits for either; a write, for the one that is in its way. */
void pawl_port_uart_listen(pawl_uart_direction direction)
{
    const bool reads = direction == PAWL_UART_RECEIVE;
    is_awaited[direction] = reads || usb_holds_back();
    if (reads || !is_awaited[direction]) {
        pawl_uart_driver_listen(direction);
    }
    if (reads && pawl_usb_has_input()) {
        pawl_nvic_write(PAWL_NVIC_PENDING, IRQ_USB);
    }
}

static void tell_if_ready(pawl_uart_direction direction)
{
    if (is_awaited[direction] && usb_is_ready(direction)) {
        is_awaited[direction] = false;
        pawl_uart_ready(direction);
    }
}

void pawl_console_usb_interrupt(void)
{
    pawl_usb_poll();
    tell_if_ready(PAWL_UART_RECEIVE);
    tell_if_ready(PAWL_UART_TRANSMIT);
}
