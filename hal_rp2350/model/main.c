/* pawl-pico2-model: runs an image, with its cable leading to `pawl run` or to the terminal. */
#include "../host/flash_image.h"
#include "../host/relay.h"
#include "usb.h"

#include <poll.h>
#include <stdio.h>

enum { EXIT_VIOLATION = 1, EXIT_BAD_INPUT = 2 };

/* How long the firmware gets to answer the host, or to tell its post-mortem. */
enum { PATIENCE_MS = 1000 };

static GByteArray *cable_outbox;

static gboolean is_terminal;
static int duration_ms;
static int gdb_listener = -1;

void model_log(const char *format, ...)
{
    if (is_terminal) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *text = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        fprintf(stderr, "[%10.3f ms] %s\n", (double)chip.now_ps / PS_PER_MS, text);
    }
}

void model_halt(const char *reason)
{
    if (!is_terminal) {
        relay_fail(PAWL_FAULT_CRASH, "%s", reason);
    }
    model_log("%s (at 0x%08x)", reason, cpu_pc());
    exit(EXIT_VIOLATION);
}

void model_enter_boot_loader(void)
{
    if (!is_terminal) {
        model_halt("the firmware has left for the boot loader");
    }
    model_log("the chip restarts into its boot loader");
    exit(EXIT_SUCCESS);
}

/* ---- What this program has planned. All of it shares one of the chip's events. ---- */

typedef struct {
    uint64_t due_ps;
    void (*act)(void *context);
    void *context;
} plan;

static GQueue plans;

/* Of equals, the older stays in front. */
static int compare_plans(const void *older, const void *newer, void *unused G_GNUC_UNUSED)
{
    return ((const plan *)older)->due_ps <= ((const plan *)newer)->due_ps ? -1 : 1;
}

static void await_first_plan(void)
{
    const plan *first = g_queue_peek_head(&plans);
    if (first) {
        event_schedule(EVENT_OUTSIDE, MAX(first->due_ps, chip.now_ps) - chip.now_ps);
    }
}

static void plan_after(uint64_t delay_ps, void (*act)(void *context), void *context)
{
    plan *added = g_new(plan, 1);
    *added = (plan){chip.now_ps + delay_ps, act, context};
    g_queue_insert_sorted(&plans, added, compare_plans, NULL);
    await_first_plan();
}

void outside_act(unsigned index G_GNUC_UNUSED)
{
    for (const plan *first; (first = g_queue_peek_head(&plans)) && first->due_ps <= chip.now_ps;) {
        g_autofree plan *due = g_queue_pop_head(&plans);
        due->act(due->context);
    }
    await_first_plan();
}

/* ---- Violations and the cable ---- */

static void halt_for(void *reason)
{
    model_halt(reason);
}

/* A fault makes the firmware tell where it is. The relay puts the true reason in its verdict. */
void violation(const char *format, ...)
{
    static char reason[PAWL_TEXT_MAX];
    if (*reason) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    relay_overrule(reason);
    if (is_terminal || !relay_is_playing()) {
        model_halt(reason);
    }
    cpu_request_fault();
    plan_after(PATIENCE_MS * PS_PER_MS, halt_for, reason);
}

static void nudge_cable(void)
{
    usb_host_nudge();
    uart_nudge_wire();
}

void cable_deliver(const uint8_t *bytes, size_t size)
{
    if (is_terminal) {
        fwrite(bytes, 1, size, stdout);
        fflush(stdout);
    } else {
        relay_hear(bytes, size);
        nudge_cable();
    }
}

size_t cable_peek(uint8_t *bytes, size_t capacity)
{
    const size_t size = MIN(cable_outbox->len, capacity);
    if (size) {
        memcpy(bytes, cable_outbox->data, size);
    }
    return size;
}

void cable_consume(size_t size)
{
    g_byte_array_remove_range(cable_outbox, 0, (unsigned)size);
}

/* ---- Under `pawl run` ---- */

static void check_answer(void *unused G_GNUC_UNUSED)
{
    if (!relay_is_accepted()) {
        relay_refuse("the image does not answer; is it firmware alone, without the harness?");
    }
}

static void connect_relay(const GByteArray *flash)
{
    relay_start(flash, cable_outbox);
    relay_before_copy = translations_catch_up;
    relay_send(PAWL_FRAME_CONNECT, cable_outbox);
    plan_after(PATIENCE_MS * PS_PER_MS, check_answer, NULL);
}

/* ---- At the terminal ---- */

static bool has_input = true;

static void read_input(void)
{
    uint8_t bytes[4096];
    const ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    has_input = size > 0;
    g_byte_array_append(cable_outbox, bytes, (unsigned)MAX(size, 0));
    nudge_cable();
}

static void poll_input(void *unused G_GNUC_UNUSED)
{
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0) {
        read_input();
    }
    if (has_input) {
        plan_after(PS_PER_MS, poll_input, NULL);
    } else {
        usb_host_play(USB_TO_BOOT_LOADER);
    }
}

static void finish(void *unused G_GNUC_UNUSED)
{
    model_log("time is up; the core was awake for %.3f ms",
              (double)(chip.now_ps - slept_ps) / PS_PER_MS);
    exit(EXIT_SUCCESS);
}

/* With a duration, all input is read first, so that the run repeats exactly. */
static void connect_terminal(void)
{
    if (duration_ms <= 0) {
        poll_input(NULL);
        return;
    }
    while (has_input && !isatty(STDIN_FILENO)) {
        read_input();
    }
    plan_after((uint64_t)duration_ms * PS_PER_MS, finish, NULL);
}

typedef struct {
    unsigned pin, level;
} pin_change;

static void change_pin(void *context)
{
    g_autofree pin_change *change = context;
    pins_drive_from_outside(change->pin, change->level);
}

static gboolean plan_pin_change(const char *option G_GNUC_UNUSED, const char *text,
                                void *unused G_GNUC_UNUSED, GError **error)
{
    unsigned pin, time_ms;
    char level, rest;
    if (sscanf(text, "%2u=%c@%7u%c", &pin, &level, &time_ms, &rest) != 3 || pin >= PIN_COUNT ||
        !strchr("01z", level)) {
        g_set_error(error, PICO2_ERROR, 0, "--pin takes PIN=0|1|z@MS, not `%s`", text);
        return false;
    }
    pin_change *change = g_new(pin_change, 1);
    *change = (pin_change){pin, level == 'z' ? LEVEL_FLOATING : level == '1'};
    plan_after(time_ms * PS_PER_MS, change_pin, change);
    return true;
}

static _Noreturn void refuse(const char *reason)
{
    if (!is_terminal) {
        relay_refuse("%s", reason);
    }
    fprintf(stderr, "%s: %s\n", g_get_prgname(), reason);
    exit(EXIT_BAD_INPUT);
}

static void attach_cable(const char *name)
{
    cable_outbox = g_byte_array_new();
    if (g_str_equal(name, "uart")) {
        uart_attach_wire();
    } else if (usb_script_of(name)) {
        usb_host_attach(usb_script_of(name));
    } else {
        refuse("PAWL_MODEL_CABLE must be linux, macos, windows or uart");
    }
}

/* Returns the image's path. */
static const char *parse_options(int argc, char **argv)
{
    static const GOptionEntry entries[] = {
        {"terminal", 0, 0, G_OPTION_ARG_NONE, &is_terminal,
         "Join the cable to standard input and output; the input's end sets 1200 baud", NULL},
        {"for", 0, 0, G_OPTION_ARG_INT, &duration_ms, "At the terminal, end after this long", "MS"},
        {"pin", 0, 0, G_OPTION_ARG_CALLBACK, plan_pin_change, "Drive a pin from outside",
         "PIN=0|1|z@MS"},
        {"gdb", 0, 0, G_OPTION_ARG_INT, &gdb_listener, "Wait for gdb on this listening socket",
         "FD"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("IMAGE");
    g_option_context_set_summary(
        context,
        "Runs an ELF or UF2 image on a strict model of the RP2350. PAWL_MODEL_CABLE names\n"
        "the cable: USB to linux (the default), macos or windows, or else uart.");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error) || argc != 2) {
        is_terminal = true;
        refuse(error ? error->message : "name one image; see --help");
    }
    return argv[1];
}

int main(int argc, char **argv)
{
    static GByteArray *flash;
    static GError *error;
    flash = flash_image_read(parse_options(argc, argv), &error);
    if (!flash) {
        refuse(error->message);
    }
    memcpy(flash_memory, flash->data, flash->len);
    bus_power_on();
    attach_cable(g_getenv("PAWL_MODEL_CABLE") ?: "linux");
    if (is_terminal) {
        connect_terminal();
    } else {
        connect_relay(flash);
    }
    if (gdb_listener >= 0) {
        gdb_attach(gdb_listener);
    }
    cpu_run();
}
