/* The UART, and the C library's streams on top of it. Bytes take no time. */
#include "sim.h"

#include <stdio.h>
#include <stdio_ext.h>

/* Printing is far dearer than a block, and an endless loop that prints must also end soon. */
enum { BLOCKS_PER_BYTE = 32 };

static bool listening;

static void transmit(const char *bytes, size_t size)
{
    pawl_spin.blocks += BLOCKS_PER_BYTE * (size + 1);
    pawl_console_write(bytes, size);
}

bool pawl_port_uart_put(uint8_t byte)
{
    transmit((const char *)&byte, 1);
    return true;
}

bool pawl_port_uart_get(uint8_t *byte)
{
    pawl_harness_input_polled();
    return pawl_console_read(byte);
}

void pawl_harness_serial_arrived(void)
{
    if (listening && pawl_console_has_input()) {
        listening = false;
        pawl_sim_raise(PAWL_SIM_UART_RECEIVE);
    }
}

void pawl_port_uart_listen(pawl_uart_direction direction)
{
    if (direction == PAWL_UART_TRANSMIT) {
        pawl_sim_raise(PAWL_SIM_UART_TRANSMIT);
    } else {
        listening = true;
        pawl_harness_serial_arrived();
    }
}

/* Nothing becomes pending here, so no handler runs inside the C library. */
static ssize_t write_stream(void *cookie PAWL_UNUSED, const char *bytes, size_t size)
{
    const bool was_masked = pawl_sim.masked;
    pawl_port_mask();
    transmit(bytes, size);
    pawl_sim.masked = was_masked;
    return (ssize_t)size;
}

/* getchar is a busy-wait, as on a device. */
static ssize_t read_stream(void *cookie PAWL_UNUSED, char *bytes, size_t size PAWL_UNUSED)
{
    while (!pawl_port_uart_get((uint8_t *)bytes)) {
        pawl_sim_wait_in_loop();
        pawl_sim_admit_interrupts();
    }
    return 1;
}

static FILE *open_stream(const char *mode)
{
    FILE *stream = fopencookie(NULL, mode,
                               (cookie_io_functions_t){.read = read_stream, .write = write_stream});
    setvbuf(stream, NULL, _IONBF, 0);
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    return stream;
}

void pawl_sim_console_start(void)
{
    stdin = open_stream("r");
    stdout = stderr = open_stream("w");
}
