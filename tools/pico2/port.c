#include "port.h"

#include "link/identity.h"

#include <errno.h>
#include <libserialport.h>
#include <poll.h>

enum { WIRE_BAUD = 115200, RASPBERRY_PI_VENDOR = 0x2E8A, SDK_CONSOLE_PRODUCT = 0x0009 };

static bool has_ids(const port *candidate, int vendor, int product)
{
    int its_vendor, its_product;
    return sp_get_port_usb_vid_pid(candidate, &its_vendor, &its_product) == SP_OK &&
           its_vendor == vendor && its_product == product;
}

static bool runs_pawl(const port *candidate)
{
    return has_ids(candidate, PAWL_USB_VENDOR, PAWL_USB_PRODUCT) &&
           g_strcmp0(sp_get_port_usb_product(candidate), PAWL_USB_PRODUCT_NAME) == 0;
}

GPtrArray *ports_find(void)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const char *named = g_getenv("PAWL_PICO2_PORT");
    port **ports;
    if (named) {
        char *device = realpath(named, NULL); /* libserialport follows no link. */
        if (device) {
            g_ptr_array_add(names, device);
        }
    } else if (sp_list_ports(&ports) == SP_OK) {
        for (port **each = ports; *each; each++) {
            if (runs_pawl(*each)) {
                g_ptr_array_add(names, g_strdup(sp_get_port_name(*each)));
            }
        }
        sp_free_port_list(ports);
    }
    return names;
}

bool port_is_on_chip(const char *name)
{
    g_autoptr(port) line = NULL;
    return sp_get_port_by_name(name, &line) == SP_OK &&
           (runs_pawl(line) || has_ids(line, RASPBERRY_PI_VENDOR, SDK_CONSOLE_PRODUCT));
}

static bool configure(port *line)
{
    return sp_set_baudrate(line, WIRE_BAUD) == SP_OK && sp_set_bits(line, 8) == SP_OK &&
           sp_set_parity(line, SP_PARITY_NONE) == SP_OK && sp_set_stopbits(line, 1) == SP_OK &&
           sp_set_flowcontrol(line, SP_FLOWCONTROL_NONE) == SP_OK &&
           sp_set_dtr(line, SP_DTR_ON) == SP_OK;
}

port *port_open(const char *name, GError **error)
{
    g_autoptr(port) line = NULL;
    if (sp_get_port_by_name(name, &line) != SP_OK) {
        set_error(error, "%s is not a serial port", name);
        return NULL;
    }
    if (sp_open(line, SP_MODE_READ_WRITE) != SP_OK || !configure(line)) {
        const int cause = sp_last_error_code();
        set_error(error, "cannot open the board's port %s: %s%s", name, g_strerror(cause),
                  cause == EACCES ? "; join the group that owns it (Debian: dialout)" : "");
        return NULL;
    }
    return g_steal_pointer(&line);
}

void port_close(port *line)
{
    sp_close(line);
    sp_free_port(line);
}

void port_drain(port *line)
{
    sp_drain(line);
}

void port_set_boot_loader_baud(port *line)
{
    sp_set_baudrate(line, PAWL_BOOT_LOADER_BAUD);
}

bool port_write(port *line, const GByteArray *bytes, unsigned timeout_ms)
{
    return !bytes->len || sp_blocking_write(line, bytes->data, bytes->len, timeout_ms) >= 0;
}

/* libserialport's own wait takes a port that has hung up for one that is silent. */
ssize_t port_read(port *line, uint8_t *bytes, size_t capacity, unsigned timeout_ms)
{
    struct pollfd wanted = {.events = POLLIN};
    sp_get_port_handle(line, &wanted.fd);
    if (poll(&wanted, 1, (int)timeout_ms) == 0) {
        return 0;
    }
    const int size = sp_nonblocking_read(line, bytes, capacity);
    return size > 0 ? size : -1;
}
