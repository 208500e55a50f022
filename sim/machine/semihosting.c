/* The operations are those of Semihosting for AArch32 and AArch64, version 2. */
#include "semihosting.h"

#include "commute.h"
#include "loops.h"
#include "machine.h"
#include "machine/gdb.h"
#include "machine/state.h"

#include <errno.h>
#include <glib.h>
#include <pawl/harness/player_link.h>

enum { CALL = 0xBEAB, APPLICATION_EXIT = 0x20026, TICKS_PER_S = 1000000 };

enum {
    SYS_OPEN = 0x01,
    SYS_CLOSE,
    SYS_WRITEC,
    SYS_WRITE0,
    SYS_WRITE,
    SYS_READ,
    SYS_READC,
    SYS_ISERROR,
    SYS_ISTTY,
    SYS_SEEK,
    SYS_FLEN = 0x0C,
    SYS_CLOCK = 0x10,
    SYS_TIME,
    SYS_ERRNO = 0x13,
    SYS_GET_CMDLINE = 0x15,
    SYS_HEAPINFO,
    SYS_EXIT = 0x18,
    SYS_EXIT_EXTENDED = 0x20,
    SYS_ELAPSED = 0x30,
    SYS_TICKFREQ,
};

#define FAILED UINT32_MAX

/* Handles. A C library reports a failing status only if the features offer SYS_EXIT_EXTENDED. */
enum { CONSOLE = 1, FEATURES = 3 };
static const uint8_t features[] = {'S', 'H', 'F', 'B', 0x03};

static uint32_t features_position;
static state_owner owner;
static uint32_t main_stack_top;

void semihosting_start(uint32_t stack_top)
{
    main_stack_top = stack_top;
    state_add_large(&owner, &features_position, sizeof features_position);
}

static uint32_t argument(unsigned index)
{
    return memory_word(cpu_get(1) + 4 * index);
}

static void store(uint32_t address, const void *bytes, uint32_t size)
{
    machine_note_dma(address, size, true);
    memory_write(address, bytes, size);
}

/* ---- The console, and the file of features ---- */

/* Up to a null byte, if `size` is FAILED. */
static void print(uint32_t address, uint32_t size)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (char byte; text->len < size; g_string_append_c(text, byte)) {
        if (!memory_read(address + (uint32_t)text->len, &byte, 1)) {
            machine_fail(PAWL_FAULT_CRASH, "a semihosting call is given a null or invalid pointer");
        }
        if (!byte && size == FAILED) {
            break;
        }
    }
    if (subject.has_steps) {
        machine_note_dma(address, (uint32_t)text->len + (size == FAILED), false);
    }
    machine_output(text->str, text->len);
}

static uint32_t seek_features(uint32_t position)
{
    owner.is_touched = true;
    features_position = MIN(position, sizeof features);
    return 0;
}

static uint32_t open_file(void)
{
    char name[32];
    memory_string(argument(0), name, sizeof name);
    if (g_str_equal(name, ":semihosting-features")) {
        seek_features(0);
        return FEATURES;
    }
    return g_str_equal(name, ":tt") ? CONSOLE : FAILED;
}

static bool take_input(uint8_t *byte)
{
    machine_touch_player();
    loops_note_involvement();
    return pawl_console_read(byte);
}

/* Returns how many bytes are left unread. */
static uint32_t read_file(uint32_t handle, uint32_t address, uint32_t size)
{
    if (handle == FEATURES) {
        const uint32_t part = MIN(size, (uint32_t)sizeof features - features_position);
        store(address, features + features_position, part);
        seek_features(features_position + part);
        return size - part;
    }
    for (uint8_t byte; size && take_input(&byte); size--) {
        store(address++, &byte, 1);
    }
    return size;
}

static uint32_t use_file(uint32_t operation)
{
    const uint32_t handle = argument(0);
    switch (operation) {
    case SYS_WRITE:
        print(argument(1), MIN(argument(2), FAILED - 1));
        return 0;
    case SYS_READ:
        return read_file(handle, argument(1), argument(2));
    case SYS_ISTTY:
        return handle != FEATURES;
    case SYS_SEEK:
        return handle == FEATURES ? seek_features(argument(1)) : FAILED;
    case SYS_FLEN:
        return handle == FEATURES ? sizeof features : 0;
    default:
        return handle == FEATURES ? seek_features(0) : 0;
    }
}

/* ---- The rest ---- */

static uint64_t read_clock_us(void)
{
    machine_read_clock();
    return machine_clock_us();
}

static void exit_for(uint32_t reason, uint32_t status)
{
    if (reason != APPLICATION_EXIT) {
        char remark[PAWL_TEXT_MAX];
        g_snprintf(remark, sizeof remark,
                   "the semihosting exit gives the reason 0x%x, and not application exit (0x%x)",
                   reason, APPLICATION_EXIT);
        pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_REMARK, .text = pawl_text_of(remark)});
        status = status ?: 1;
    }
    if (status) {
        gdb_stop_at_failure("the firmware exits with a failing status");
    }
    calls_exit((int)status);
}

static uint32_t perform(uint32_t operation)
{
    uint8_t byte;
    switch (operation) {
    case SYS_OPEN:
        return open_file();
    case SYS_CLOSE:
    case SYS_WRITE:
    case SYS_READ:
    case SYS_ISTTY:
    case SYS_SEEK:
    case SYS_FLEN:
        return use_file(operation);
    case SYS_WRITEC:
    case SYS_WRITE0:
        print(cpu_get(1), operation == SYS_WRITEC ? 1 : FAILED);
        return 0;
    case SYS_READC:
        return take_input(&byte) ? byte : FAILED;
    case SYS_ISERROR:
        return (int32_t)argument(0) < 0;
    case SYS_CLOCK:
        return (uint32_t)(read_clock_us() / (TICKS_PER_S / 100));
    case SYS_TIME:
        return (uint32_t)(read_clock_us() / TICKS_PER_S);
    case SYS_ELAPSED:
        store(cpu_get(1), &(uint64_t){read_clock_us()}, sizeof(uint64_t));
        return 0;
    case SYS_TICKFREQ:
        return TICKS_PER_S;
    case SYS_ERRNO:
        return ENOENT;
    case SYS_GET_CMDLINE:
        store(argument(0), "", 1);
        store(cpu_get(1) + 4, &(uint32_t){0}, sizeof(uint32_t));
        return 0;
    case SYS_HEAPINFO: /* Zero leaves a limit to the linker's symbols. */
        store(argument(0), (uint32_t[]){0, 0, main_stack_top, 0}, 4 * sizeof(uint32_t));
        return 0;
    default:
        return FAILED;
    }
}

bool semihosting_serve(void)
{
    if (!machine_is_foreign() || *memory_code(cpu.pc) != CALL) {
        return false;
    }
    cpu_seize();
    commute_note_side_effect();
    const uint32_t operation = cpu_get(0);
    if (operation == SYS_EXIT) {
        exit_for(cpu_get(1), 0);
    } else if (operation == SYS_EXIT_EXTENDED) {
        const bool has_block = memory_read(cpu_get(1), &(uint64_t){0}, sizeof(uint64_t));
        exit_for(has_block ? argument(0) : 0, argument(1));
    } else {
        cpu_set(0, perform(operation));
        cpu_skip();
    }
    return true;
}
