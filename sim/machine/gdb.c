#include "machine/gdb.h"

#include "link.h"
#include "machine.h"
#include "thumb.h"

#include <glib.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>

enum { PACKET_MAX = 4096, STEPS_PER_POLL = 1 << 16, CONTROL_C = 3 };

static const struct {
    const char *name;
    unsigned number;
} registers[] = {
    {"r0", 0},        {"r1", 1},          {"r2", 2},        {"r3", 3},        {"r4", 4},
    {"r5", 5},        {"r6", 6},          {"r7", 7},        {"r8", 8},        {"r9", 9},
    {"r10", 10},      {"r11", 11},        {"r12", 12},      {"sp", THUMB_SP}, {"lr", THUMB_LR},
    {"pc", THUMB_PC}, {"xpsr", CPU_XPSR}, {"msp", CPU_MSP}, {"psp", CPU_PSP}, {"fpscr", CPU_FPSCR},
};

/* The FPU's 16 pairs of registers follow these. */
enum { PAIR_COUNT = 16 };

/* gdb reads it to unwind through a frame with floating-point state. 0 says that all is there. */
#define FPCCR 0xE000EF34

static struct {
    int listener, socket;
    bool is_attached, is_stepping, awaits_stop;
} gdb;

static void send_packet(const char *text)
{
    unsigned sum = 0;
    for (const char *each = text; *each; each++) {
        sum += (uint8_t)*each;
    }
    g_autofree char *packet = g_strdup_printf("$%s#%02x", text, sum % 256);
    send(gdb.socket, packet, strlen(packet), MSG_NOSIGNAL);
}

/* The socket is reliable, so the checksum goes unread, like all else between packets. */
static bool receive_packet(GString *packet)
{
    bool is_inside = false;
    for (char byte; recv(gdb.socket, &byte, 1, 0) == 1;) {
        if (is_inside && byte == '#') {
            return send(gdb.socket, "+", 1, MSG_NOSIGNAL) == 1;
        }
        if (is_inside) {
            g_string_append_c(packet, byte);
        }
        is_inside |= byte == '$';
    }
    return false;
}

static void describe_core(GString *reply)
{
    g_string_append(reply, "l<target><architecture>arm</architecture>"
                           "<feature name='org.gnu.gdb.arm.m-profile'>");
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        if (registers[i].number == CPU_MSP || registers[i].number == CPU_FPSCR) {
            g_string_append_printf(reply, "</feature><feature name='org.gnu.gdb.arm.%s'>",
                                   registers[i].number == CPU_MSP ? "m-system" : "vfp");
        }
        g_string_append_printf(reply, "<reg name='%s' bitsize='32'/>", registers[i].name);
    }
    for (int i = 0; i < PAIR_COUNT; i++) {
        g_string_append_printf(reply, "<reg name='d%d' bitsize='64' type='ieee_double'/>", i);
    }
    g_string_append(reply, "</feature></target>");
}

static void read_registers(GString *reply)
{
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        g_string_append_printf(reply, "%08x", GUINT32_SWAP_LE_BE(cpu_get(registers[i].number)));
    }
    for (unsigned i = 0; i < 2 * PAIR_COUNT; i++) {
        g_string_append_printf(reply, "%08x", GUINT32_SWAP_LE_BE(cpu_get(THUMB_S0 + i)));
    }
}

static bool write_register(uint32_t index, uint32_t swapped)
{
    if (index < G_N_ELEMENTS(registers)) {
        cpu_seize();
        cpu_set(registers[index].number, GUINT32_SWAP_LE_BE(swapped));
    }
    return index < G_N_ELEMENTS(registers);
}

static bool set_breakpoint(uint32_t address, bool is_set)
{
    if (memory_code(address)) {
        uint8_t *marks = &memory_note(address)->marks;
        *marks = is_set ? *marks | MEMORY_BREAKPOINT : *marks & ~MEMORY_BREAKPOINT;
    }
    return memory_code(address);
}

/* Only memory: reading a register can change it. */
static void access_memory(GString *reply, uint32_t address, uint32_t size, const char *digits)
{
    if (address == FPCCR && size == sizeof(uint32_t) && !digits) {
        g_string_append(reply, "00000000");
        return;
    }
    uint8_t bytes[PACKET_MAX];
    if (size > sizeof bytes || !memory_read(address, bytes, size) ||
        (digits && strlen(digits) != 2 * size)) {
        g_string_append(reply, "E01");
        return;
    }
    for (size_t i = 0; i < size; i++) {
        if (digits) {
            sscanf(digits + 2 * i, "%2hhx", &bytes[i]);
        } else {
            g_string_append_printf(reply, "%02x", bytes[i]);
        }
    }
    g_string_append(reply, !digits ? "" : memory_write(address, bytes, size) ? "OK" : "E01");
}

/* An empty reply says that the request is unknown. */
static void answer(const char *request, GString *reply)
{
    uint32_t first, second;
    int end = 0;
    if (g_str_has_prefix(request, "qSupported")) {
        g_string_printf(reply, "PacketSize=%x;qXfer:features:read+", PACKET_MAX);
    } else if (g_str_has_prefix(request, "qXfer:features:read:target.xml:0,")) {
        describe_core(reply);
    } else if (*request == '?') {
        g_string_append(reply, "S05");
    } else if (*request == 'g') {
        read_registers(reply);
    } else if (sscanf(request, "P%x=%x", &first, &second) == 2) {
        g_string_append(reply, write_register(first, second) ? "OK" : "E01");
    } else if (sscanf(request, "m%x,%x", &first, &second) == 2) {
        access_memory(reply, first, second, NULL);
    } else if (sscanf(request, "M%x,%x:%n", &first, &second, &end) == 2) {
        access_memory(reply, first, second, request + end);
    } else if (sscanf(request, "Z%*[01],%x", &first) == 1) {
        g_string_append(reply, set_breakpoint(first, true) ? "OK" : "E01");
    } else if (sscanf(request, "z%*[01],%x", &first) == 1) {
        g_string_append(reply, set_breakpoint(first, false) ? "OK" : "E01");
    }
}

static void plan_look(void)
{
    const uint64_t steps = gdb.is_stepping ? 1 : STEPS_PER_POLL;
    machine_plan_look(LOOK_FOR_GDB, gdb.is_attached ? cpu_history.step + steps : UINT64_MAX, 0);
}

/* Returns when gdb lets the core go on. */
static void serve(void)
{
    if (gdb.awaits_stop) {
        send_packet("S05");
    }
    for (;;) {
        g_autoptr(GString) request = g_string_new(NULL);
        g_autoptr(GString) reply = g_string_new(NULL);
        if (!receive_packet(request) || *request->str == 'D') {
            send_packet("OK");
            gdb.is_attached = false;
            break;
        }
        if (*request->str == 'k') {
            _exit(EXIT_SUCCESS);
        }
        if (*request->str == 'c' || *request->str == 's') {
            gdb.is_stepping = *request->str == 's';
            gdb.awaits_stop = true;
            break;
        }
        answer(request->str, reply);
        send_packet(reply->str);
    }
    plan_look();
}

static bool is_watching(void)
{
    return gdb.is_attached && link_is_live();
}

void gdb_expect(int listener)
{
    gdb.listener = listener;
}

void gdb_attach(void)
{
    if (gdb.listener) {
        gdb.socket = accept(gdb.listener, NULL, NULL);
        setsockopt(gdb.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        gdb.is_attached = gdb.socket >= 0;
        serve();
    }
}

static bool is_interrupted(void)
{
    char byte;
    return recv(gdb.socket, &byte, 1, MSG_DONTWAIT) == 1 && byte == CONTROL_C;
}

void gdb_look(void)
{
    if (!is_watching()) {
        return;
    }
    const bool is_due = cpu_history.step >= machine_history.look_steps[LOOK_FOR_GDB];
    if (memory_note(cpu.pc)->marks & MEMORY_BREAKPOINT ||
        (is_due && (gdb.is_stepping || is_interrupted()))) {
        serve();
    } else if (is_due) {
        plan_look();
    }
}

static void stop_with(const char *words)
{
    if (is_watching()) {
        g_autoptr(GString) packet = g_string_new("O");
        g_autofree char *line = g_strdup_printf("Pawl: %s\n", words);
        for (const char *each = line; *each; each++) {
            g_string_append_printf(packet, "%02x", (uint8_t)*each);
        }
        send_packet(packet->str);
        serve();
    }
}

void gdb_stop_at_interruption(void)
{
    stop_with("an interruption comes here");
}

void gdb_stop_at_failure(const char *message)
{
    stop_with(message);
}

void gdb_tell_end(void)
{
    if (gdb.is_attached) {
        send_packet("W00");
    }
}
