/* A server for gdb's remote protocol: registers, memory, breakpoints and steps. Time stands still
   while gdb has the core. */
#include "core.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>

enum { PACKET_MAX = 4096, INSTRUCTIONS_PER_POLL = 1 << 16, CONTROL_C = 3 };

static const struct {
    const char *name;
    int id;
} registers[] = {
    {"r0", UC_ARM_REG_R0},   {"r1", UC_ARM_REG_R1},       {"r2", UC_ARM_REG_R2},
    {"r3", UC_ARM_REG_R3},   {"r4", UC_ARM_REG_R4},       {"r5", UC_ARM_REG_R5},
    {"r6", UC_ARM_REG_R6},   {"r7", UC_ARM_REG_R7},       {"r8", UC_ARM_REG_R8},
    {"r9", UC_ARM_REG_R9},   {"r10", UC_ARM_REG_R10},     {"r11", UC_ARM_REG_R11},
    {"r12", UC_ARM_REG_R12}, {"sp", UC_ARM_REG_SP},       {"lr", UC_ARM_REG_LR},
    {"pc", UC_ARM_REG_PC},   {"xpsr", UC_ARM_REG_XPSR},   {"msp", UC_ARM_REG_MSP},
    {"psp", UC_ARM_REG_PSP}, {"fpscr", UC_ARM_REG_FPSCR},
};

/* The FPU's 16 pairs of registers follow these. */
enum { PAIR_COUNT = 16 };

/* gdb reads it to unwind through a frame with floating-point state. 0 says that all is there. */
#define FPCCR 0xE000EF34

bool gdb_is_attached;

static struct {
    int socket;
    GHashTable *breakpoints;
    bool is_stepping, wants_stop, awaits_stop;
    uint64_t instructions; /* Since the core went on. */
} gdb;

void gdb_attach(int listener)
{
    gdb.socket = accept(listener, NULL, NULL);
    setsockopt(gdb.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    gdb.breakpoints = g_hash_table_new(NULL, NULL);
    gdb.wants_stop = gdb_is_attached = gdb.socket >= 0;
}

static bool is_interrupted(void)
{
    char byte;
    return recv(gdb.socket, &byte, 1, MSG_DONTWAIT) == 1 && byte == CONTROL_C;
}

void gdb_note_instruction(uint32_t address)
{
    const bool is_first = gdb.instructions++ == 0;
    gdb.wants_stop |= g_hash_table_contains(gdb.breakpoints, GUINT_TO_POINTER(address)) ||
                      (gdb.is_stepping && !is_first) ||
                      (gdb.instructions % INSTRUCTIONS_PER_POLL == 0 && is_interrupted());
}

bool gdb_wants_stop(void)
{
    return gdb_is_attached && gdb.wants_stop;
}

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
        if (registers[i].id == UC_ARM_REG_MSP || registers[i].id == UC_ARM_REG_FPSCR) {
            g_string_append_printf(reply, "</feature><feature name='org.gnu.gdb.arm.%s'>",
                                   registers[i].id == UC_ARM_REG_MSP ? "m-system" : "vfp");
        }
        g_string_append_printf(reply, "<reg name='%s' bitsize='32'/>", registers[i].name);
    }
    for (int i = 0; i < PAIR_COUNT; i++) {
        g_string_append_printf(reply, "<reg name='d%d' bitsize='64' type='ieee_double'/>", i);
    }
    g_string_append(reply, "</feature></target>");
}

static void read_registers(GString *reply, uint32_t pc)
{
    for (size_t i = 0; i < G_N_ELEMENTS(registers); i++) {
        const uint32_t value = registers[i].id == UC_ARM_REG_PC ? pc : cpu_get(registers[i].id);
        g_string_append_printf(reply, "%08x", GUINT32_SWAP_LE_BE(value));
    }
    for (int i = 0; i < 2 * PAIR_COUNT; i++) {
        g_string_append_printf(reply, "%08x", GUINT32_SWAP_LE_BE(cpu_get(UC_ARM_REG_S0 + i)));
    }
}

static bool write_register(uint32_t number, uint32_t swapped, uint32_t *pc)
{
    if (number < G_N_ELEMENTS(registers) && registers[number].id == UC_ARM_REG_PC) {
        *pc = GUINT32_SWAP_LE_BE(swapped) & ~1U;
    } else if (number < G_N_ELEMENTS(registers)) {
        cpu_set(registers[number].id, GUINT32_SWAP_LE_BE(swapped));
    }
    return number < G_N_ELEMENTS(registers);
}

/* Only memory: reading a register can change it. */
static void access_memory(GString *reply, uint32_t address, uint32_t size, const char *digits)
{
    if (address == FPCCR && size == sizeof(uint32_t) && !digits) {
        g_string_append(reply, "00000000");
        return;
    }
    uint8_t *memory = size < PACKET_MAX ? bus_memory(address, size, digits != NULL) : NULL;
    if (!memory || (digits && strlen(digits) != 2 * size)) {
        g_string_append(reply, "E01");
        return;
    }
    for (size_t i = 0; i < size; i++) {
        if (digits) {
            sscanf(digits + 2 * i, "%2hhx", &memory[i]);
        } else {
            g_string_append_printf(reply, "%02x", memory[i]);
        }
    }
    g_string_append(reply, digits ? "OK" : "");
}

/* An empty reply says that the request is unknown. */
static void answer(const char *request, GString *reply, uint32_t *pc)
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
        read_registers(reply, *pc);
    } else if (sscanf(request, "P%x=%x", &first, &second) == 2) {
        g_string_append(reply, write_register(first, second, pc) ? "OK" : "E01");
    } else if (sscanf(request, "m%x,%x", &first, &second) == 2) {
        access_memory(reply, first, second, NULL);
    } else if (sscanf(request, "M%x,%x:%n", &first, &second, &end) == 2) {
        access_memory(reply, first, second, request + end);
    } else if (sscanf(request, "Z%*[01],%x", &first) == 1) {
        g_hash_table_add(gdb.breakpoints, GUINT_TO_POINTER(first));
        g_string_append(reply, "OK");
    } else if (sscanf(request, "z%*[01],%x", &first) == 1) {
        g_hash_table_remove(gdb.breakpoints, GUINT_TO_POINTER(first));
        g_string_append(reply, "OK");
    }
}

void gdb_serve(uint32_t *pc)
{
    if (gdb.awaits_stop) {
        send_packet("S05");
    }
    for (;;) {
        g_autoptr(GString) request = g_string_new(NULL);
        g_autoptr(GString) reply = g_string_new(NULL);
        if (!receive_packet(request) || *request->str == 'D') {
            send_packet("OK");
            gdb_is_attached = false;
            return;
        }
        if (*request->str == 'k') {
            model_halt("the debugger has ended the run");
        }
        if (*request->str == 'c' || *request->str == 's') {
            gdb.is_stepping = *request->str == 's';
            gdb.wants_stop = false;
            gdb.awaits_stop = true;
            gdb.instructions = 0;
            return;
        }
        answer(request->str, reply, pc);
        send_packet(reply->str);
    }
}
