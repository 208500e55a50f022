/* The chip's cable, leading to `pawl run` or to the terminal. The image plays any steps itself. */
#include "cable.h"

#include "../host/flash_image.h"
#include "../host/relay.h"
#include "core.h"
#include "machine/board.h"
#include "unaided.h"
#include "usb.h"

#include <poll.h>
#include <stdio.h>

enum { EXIT_VIOLATION = 1, EXIT_BAD_INPUT = 2 };

/* How long the firmware gets to answer the host, or to tell its post-mortem. */
enum { PATIENCE_MS = 1000 };

static GByteArray *cable_outbox;

static bool is_terminal;

void model_log(const char *format, ...)
{
    if (is_terminal) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *text = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        fprintf(stderr, "[%10.3f ms] %s\n",
                (double)core_now_ps() / PS_PER_MS + 1000.0 * (double)chip.past_seconds, text);
    }
}

void cable_halt(const char *reason)
{
    if (!is_terminal) {
        relay_fail(PAWL_FAULT_CRASH, "%s", reason);
    }
    model_log("%s (at 0x%08x)", reason, cpu.pc);
    exit(EXIT_VIOLATION);
}

static void enter_boot_loader(void)
{
    if (!is_terminal) {
        cable_halt("the firmware has left for the boot loader");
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

static void act_on_plans(void)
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
    cable_halt(reason);
}

/* A fault makes the firmware tell where it is. The relay puts the true reason in its verdict. */
static void fail_firmware(const char *violated)
{
    static char reason[PAWL_TEXT_MAX];
    if (*reason) {
        return;
    }
    g_strlcpy(reason, violated, sizeof reason);
    relay_overrule(reason);
    if (is_terminal || !relay_is_playing()) {
        cable_halt(reason);
    }
    unaided_request_fault();
    plan_after(PATIENCE_MS * PS_PER_MS, halt_for, reason);
}

static void nudge_cable(void)
{
    usb_host_nudge();
    uart_nudge_wire();
}

static void deliver(const uint8_t *bytes, size_t size)
{
    if (is_terminal) {
        fwrite(bytes, 1, size, stdout);
        fflush(stdout);
    } else {
        relay_hear(bytes, size);
        nudge_cable();
    }
}

static size_t peek(uint8_t *bytes, size_t capacity)
{
    const size_t size = MIN(cable_outbox->len, capacity);
    if (size) {
        memcpy(bytes, cable_outbox->data, size);
    }
    return size;
}

static void consume(size_t size)
{
    g_byte_array_remove_range(cable_outbox, 0, (unsigned)size);
}

/* ---- Under `pawl run` ---- */

static void check_answer(void *unused G_GNUC_UNUSED)
{
    if (!relay_is_accepted()) {
        relay_refuse("the image does not answer");
    }
}

static void connect_relay(const GByteArray *flash)
{
    relay_start(flash, cable_outbox);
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
              (double)(chip.now_ps - unaided_slept_ps) / PS_PER_MS);
    exit(EXIT_SUCCESS);
}

/* With a duration, all input is read first, so that the run repeats exactly. */
static void connect_terminal(int duration_ms)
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

bool cable_plan_pin_change(const char *text, GError **error)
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

void cable_run(const char *path, const cable_options *options)
{
    static const surroundings cable = {
        .violated = fail_firmware,
        .watchdog_bit = unaided_request_reset,
        .left_for_boot_loader = enter_boot_loader,
        .plan_came = act_on_plans,
        .deliver = deliver,
        .peek = peek,
        .consume = consume,
    };
    static GByteArray *flash;
    static GError *error;
    is_terminal = options->is_terminal;
    flash = flash_image_read(path, &error);
    if (!flash) {
        refuse(error->message);
    }
    cpu_start(false);
    memcpy(memory_map_code(board.flash), flash->data, flash->len);
    attach_cable(g_getenv("PAWL_MODEL_CABLE") ?: "linux");
    core_power_on(&cable);
    if (is_terminal) {
        connect_terminal(options->duration_ms);
    } else {
        connect_relay(flash);
    }
    unaided_run(options->gdb_listener);
}
