/* The board's serial port. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct sp_port port;

/* The port of each board that runs Pawl. With PAWL_PICO2_PORT set, it is that port alone, if it
   exists: any board's, or an adapter's that is wired to UART0. */
GPtrArray *ports_find(void);

/* Whether it is the chip's own USB port, which goes when the board enters its boot loader. */
bool port_is_on_chip(const char *name);

port *port_open(const char *name, GError **error);
void port_close(port *line);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(port, port_close)

/* Waits until all that is written has been sent. */
void port_drain(port *line);

/* It may lose the port as it does so. */
void port_set_boot_loader_baud(port *line);

/* Both fail if the port is gone. A read that has waited in vain gives 0. */
bool port_write(port *line, const GByteArray *bytes, unsigned timeout_ms);
ssize_t port_read(port *line, uint8_t *bytes, size_t capacity, unsigned timeout_ms);
