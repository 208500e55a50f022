/* pawl-pico2: flashes a board, and then stands between it and `pawl run` as an emulator would. */
#include "drive.h"
#include "host/flash_image.h"
#include "host/relay.h"
#include "port.h"

#include <stdio.h>

/* The longest is below the silence that `pawl` allows a target. */
enum { DEFAULT_WAIT_S = 20, LONGEST_WAIT_S = 25, RETRY_MS = 50 };

static unsigned silence_s;
static gint64 deadline_us; /* For all that comes before the run. */

/* Waits a moment, unless the deadline has passed. It forgets the error that it waits out. */
static bool may_retry(GError **error)
{
    if (g_get_monotonic_time() >= deadline_us) {
        return false;
    }
    g_clear_error(error);
    g_usleep(RETRY_MS * 1000);
    return true;
}

static bool is_one_board(GPtrArray *names, GError **error)
{
    if (names->len <= 1) {
        return true;
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    return fail(error,
                "several boards are connected (%s); unplug the others, or name one in "
                "PAWL_PICO2_PORT or PAWL_PICO2_DRIVE",
                all);
}

static bool request_boot_loader(const char *name, GError **error)
{
    g_autoptr(port) line = port_open(name, error);
    if (line && port_is_on_chip(name)) {
        port_set_boot_loader_baud(line);
    } else if (line) {
        g_autoptr(GByteArray) frame = g_byte_array_new();
        relay_send(PAWL_FRAME_REBOOT, frame);
        port_write(line, frame, silence_s * 1000);
        port_drain(line);
    }
    return line != NULL;
}

/* A board shows either its drive or its port, so one of each is two boards. */
static bool enter_boot_loader(GError **error)
{
    g_autoptr(GPtrArray) boards = drives_find();
    g_autoptr(GPtrArray) ports = ports_find();
    const bool has_drive = boards->len > 0;
    if (has_drive && g_getenv("PAWL_PICO2_DRIVE")) {
        return true;
    }
    for (unsigned i = 0; i < ports->len; i++) {
        if (!has_drive || port_is_on_chip(ports->pdata[i])) {
            g_ptr_array_add(boards, g_strdup(ports->pdata[i]));
        }
    }
    if (!boards->len) {
        const char *named = g_getenv("PAWL_PICO2_DRIVE") ?: g_getenv("PAWL_PICO2_PORT");
        return fail(error,
                    "no Pico 2 is connected%s%s; plug one in while you hold its BOOTSEL button",
                    named ? " at " : "", named ?: "");
    }
    return is_one_board(boards, error) &&
           (has_drive || request_boot_loader(boards->pdata[0], error));
}

static char *await_drive(GError **error)
{
    do {
        g_autoptr(GPtrArray) drives = drives_find();
        if (!is_one_board(drives, error)) {
            return NULL;
        }
        char *folder = drives->len ? drive_mount(drives->pdata[0], error) : NULL;
        if (folder) {
            return folder;
        }
        if (!drives->len) {
            set_error(error,
                      "the board does not enter its boot loader, so its firmware may be hung; "
                      "plug it in again while you hold its BOOTSEL button");
        }
    } while (may_retry(error));
    return NULL;
}

static bool await_restart(GError **error)
{
    do {
        g_autoptr(GPtrArray) drives = drives_find();
        if (!drives->len) {
            return true;
        }
    } while (may_retry(NULL));
    return fail(error, "the board has not taken the image: its drive is still there");
}

static bool flash_board(const GByteArray *flash, GError **error)
{
    g_autoptr(GByteArray) uf2 = flash_image_to_uf2(flash);
    g_autofree char *folder = enter_boot_loader(error) ? await_drive(error) : NULL;
    return folder && drive_write(folder, uf2, error) && await_restart(error);
}

/* A new port gets its permissions a moment after its name. */
static port *await_port(GError **error)
{
    do {
        g_autoptr(GPtrArray) ports = ports_find();
        if (!is_one_board(ports, error)) {
            return NULL;
        }
        port *line = ports->len ? port_open(ports->pdata[0], error) : NULL;
        if (line) {
            return line;
        }
        if (!ports->len) {
            set_error(error,
                      "the board is flashed, but no serial port appears; to use UART0, name its "
                      "adapter in PAWL_PICO2_PORT");
        }
    } while (may_retry(error));
    return NULL;
}

/* Returns false if the board has stayed silent. */
static bool exchange(port *line, GByteArray *to_board, unsigned timeout_ms)
{
    uint8_t bytes[4096];
    const ssize_t size = port_write(line, to_board, silence_s * 1000)
                             ? port_read(line, bytes, sizeof bytes, timeout_ms)
                             : -1;
    if (size < 0) {
        relay_refuse("the board is gone in the middle of the run: its cable is pulled, or it has "
                     "lost power or reset itself");
    }
    g_byte_array_set_size(to_board, 0);
    relay_hear(bytes, (size_t)size);
    return size > 0;
}

static _Noreturn void run(port *line, const GByteArray *flash)
{
    static GByteArray *to_board;
    to_board = g_byte_array_new();
    relay_start(flash, to_board);
    for (bool has_spoken = false; !relay_is_accepted();) {
        if (g_get_monotonic_time() >= deadline_us) {
            relay_refuse("the board's port is there, but %s",
                         has_spoken ? "gives only noise" : "nothing answers on it");
        }
        relay_send(PAWL_FRAME_CONNECT, to_board);
        has_spoken |= exchange(line, to_board, RETRY_MS);
    }
    while (exchange(line, to_board, silence_s * 1000)) {
    }
    relay_fail(PAWL_FAULT_LIVELOCK,
               "the board has been silent for %u s: its firmware is hung, or the line is cut",
               silence_s);
}

static bool read_seconds(const char *variable, unsigned *seconds, GError **error)
{
    const char *text = g_getenv(variable);
    guint64 number = DEFAULT_WAIT_S;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, LONGEST_WAIT_S, &number, error)) {
        g_prefix_error(error, "%s: ", variable);
        return false;
    }
    *seconds = (unsigned)number;
    return true;
}

static bool read_limits(GError **error)
{
    unsigned startup_s = 0;
    const bool are_good = read_seconds("PAWL_PICO2_STARTUP", &startup_s, error) &&
                          read_seconds("PAWL_PICO2_SILENCE", &silence_s, error);
    deadline_us = g_get_monotonic_time() + (gint64)startup_s * G_USEC_PER_SEC;
    return are_good;
}

int main(int argc, char **argv)
{
    g_set_prgname("pawl-pico2");
    const bool only_flashes = argc == 3 && g_str_equal(argv[1], "--flash");
    if (argc != 2 && !only_flashes) {
        fputs("Usage: pawl-pico2 [--flash] IMAGE\n`pawl run` and `pawl flash` start it.\n", stderr);
        return EXIT_BAD_INPUT;
    }
    static GError *error;
    static GByteArray *flash;
    static port *line;
    flash = flash_image_read(argv[argc - 1], &error);
    const bool is_flashed = flash && read_limits(&error) && flash_board(flash, &error);
    if (only_flashes) {
        if (!is_flashed) {
            fprintf(stderr, "pawl flash: %s\n", error->message);
        }
        return is_flashed ? EXIT_PASSED : EXIT_BAD_INPUT;
    }
    line = is_flashed ? await_port(&error) : NULL;
    if (!line) {
        relay_refuse("%s", error->message);
    }
    run(line, flash);
}
