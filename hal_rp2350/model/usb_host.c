/* A USB host: it plays a script of requests, and carries the cable's bytes over the bulk endpoints.
   It is much quicker to enumerate than a real one, but allows the device just as long. */
#include "usb.h"

enum { TO_HOST = 0x80, DATA_ENDPOINT = 2, REPLY_MAX = 512, READ_SIZE = 16 * USB_PACKET_MAX };
enum { TRANSACTION_US = 10, BUS_EVENT_US = 100, PATIENCE_MS = 500 };

typedef enum { SETUP_STAGE, DATA_STAGE, STATUS_STAGE } transfer_stage;

static const usb_step *first_script, *second_script;

static struct {
    const usb_step *step; /* Null while there is no device. */
    unsigned address;
    bool is_open;
    struct {
        transfer_stage stage;
        bool is_data1;
        size_t size;
        uint8_t reply[REPLY_MAX];
    } control;
    bool in_is_data1, out_is_data1;
    size_t read_size;
    uint8_t read[READ_SIZE];
} host;

static void transact(void *unused);
static event next_transaction = {.fire = transact};

static void give_up(void *unused G_GNUC_UNUSED)
{
    static const char *const stages[] = {"setup", "data", "status"};
    violation("the USB request %02x %02x gets no answer in its %s stage, at address %u",
              host.step->type, host.step->request, stages[host.control.stage], host.address);
}

static event timeout = {.fire = give_up};

void usb_host_nudge(void)
{
    if (host.step && !event_is_scheduled(&next_transaction)) {
        event_schedule(&next_transaction, TRANSACTION_US * PS_PER_US);
    }
}

void usb_host_attach(const usb_step *script)
{
    first_script = script;
}

void usb_host_play(const usb_step *script)
{
    second_script = script;
    usb_host_nudge();
}

void usb_host_see_device(bool is_present)
{
    event_cancel(&next_transaction);
    event_cancel(&timeout);
    memset(&host, 0, sizeof host);
    host.step = is_present ? first_script : NULL;
    usb_host_nudge();
}

/* ---- Control transfers ---- */

static void log_request(const usb_step *step, bool is_stalled)
{
    g_autoptr(GString) outcome = g_string_new(is_stalled ? "stall" : "ok");
    for (size_t i = 0; i < host.control.size; i++) {
        g_string_append_printf(outcome, " %02x", host.control.reply[i]);
    }
    model_log("USB %02x %02x %04x %04x %u: %s", step->type, step->request, step->value, step->index,
              step->length, outcome->str);
}

static void apply_request(const usb_step *step)
{
    if (step->request == USB_SET_ADDRESS) {
        host.address = step->value;
    } else if (step->request == USB_SET_CONFIGURATION) {
        host.in_is_data1 = host.out_is_data1 = false;
    } else if (step->request == USB_CLEAR_FEATURE) {
        *(step->index & TO_HOST ? &host.in_is_data1 : &host.out_is_data1) = false;
    } else if (step->request == USB_SET_LINE_STATE) {
        host.is_open = step->value & 1;
    }
}

static void finish_request(bool is_stalled)
{
    const usb_step *step = host.step++;
    log_request(step, is_stalled);
    require(is_stalled == (step->action == USB_REFUSED_REQUEST),
            "the USB request %02x %02x with the value %04x is %s", step->type, step->request,
            step->value, is_stalled ? "stalled" : "answered, but must be stalled");
    apply_request(step);
    event_cancel(&timeout);
    memset(&host.control, 0, sizeof host.control);
}

static usb_handshake send_setup(const usb_step *step, usb_packet *packet)
{
    const uint16_t words[] = {step->type | step->request << 8, step->value, step->index,
                              step->length};
    packet->size = sizeof words;
    memcpy(packet->bytes, words, sizeof words);
    const usb_handshake handshake = usb_setup(packet);
    if (handshake == USB_ACK) {
        host.control.stage = step->length ? DATA_STAGE : STATUS_STAGE;
        host.control.is_data1 = true;
    }
    return handshake;
}

static usb_handshake read_reply(const usb_step *step, usb_packet *packet)
{
    const usb_handshake handshake = usb_in(packet);
    if (handshake == USB_ACK) {
        require(host.control.size + packet->size <= step->length,
                "a USB reply is longer than the %u bytes that were asked for", step->length);
        memcpy(host.control.reply + host.control.size, packet->bytes, packet->size);
        host.control.size += packet->size;
        host.control.is_data1 = !host.control.is_data1;
        if (packet->size < USB_PACKET_MAX || host.control.size >= step->length) {
            host.control.stage = STATUS_STAGE;
        }
    }
    return handshake;
}

static usb_handshake send_line_coding(const usb_step *step, usb_packet *packet)
{
    memcpy(packet->bytes, &step->baud, sizeof step->baud);
    packet->bytes[6] = 8; /* Data bits. */
    packet->size = step->length;
    const usb_handshake handshake = usb_out(packet);
    host.control.stage = handshake == USB_ACK ? STATUS_STAGE : DATA_STAGE;
    return handshake;
}

static usb_handshake exchange_status(const usb_step *step, usb_packet *packet)
{
    packet->is_data1 = true;
    const usb_handshake handshake = step->type & TO_HOST ? usb_out(packet) : usb_in(packet);
    if (handshake == USB_ACK) {
        require(!packet->size, "the status stage of a USB request carries data");
        finish_request(false);
    }
    return handshake;
}

static bool advance_request(const usb_step *step)
{
    if (!event_is_scheduled(&timeout)) {
        event_schedule(&timeout, PATIENCE_MS * PS_PER_MS);
    }
    usb_packet packet = {.address = host.address, .is_data1 = host.control.is_data1};
    const usb_handshake handshake = host.control.stage == SETUP_STAGE ? send_setup(step, &packet)
                                    : host.control.stage == STATUS_STAGE
                                        ? exchange_status(step, &packet)
                                    : step->type & TO_HOST ? read_reply(step, &packet)
                                                           : send_line_coding(step, &packet);
    if (handshake == USB_STALL) {
        finish_request(true);
    }
    return handshake != USB_NAK;
}

/* ---- Bulk transfers ---- */

/* A read ends only with a short packet or a full buffer. */
static bool read_bulk(void)
{
    usb_packet packet = {host.address, DATA_ENDPOINT, host.in_is_data1};
    if (usb_in(&packet) != USB_ACK) {
        return false;
    }
    host.in_is_data1 = !host.in_is_data1;
    memcpy(host.read + host.read_size, packet.bytes, packet.size);
    host.read_size += packet.size;
    if (packet.size < USB_PACKET_MAX || host.read_size == READ_SIZE) {
        cable_deliver(host.read, host.read_size);
        host.read_size = 0;
    }
    return true;
}

static bool write_bulk(void)
{
    if (!cable_outbox->len) {
        return false;
    }
    usb_packet packet = {host.address, DATA_ENDPOINT, host.out_is_data1,
                         MIN(cable_outbox->len, USB_PACKET_MAX)};
    memcpy(packet.bytes, cable_outbox->data, packet.size);
    if (usb_out(&packet) != USB_ACK) {
        return false;
    }
    host.out_is_data1 = !host.out_is_data1;
    g_byte_array_remove_range(cable_outbox, 0, (unsigned)packet.size);
    return true;
}

/* ---- The script ---- */

static void signal_bus(usb_action action)
{
    if (action == USB_RESET) {
        host.address = 0;
        usb_bus_reset();
    } else {
        usb_bus_suspend(action == USB_SUSPEND);
    }
    host.step++;
    event_schedule(&next_transaction, BUS_EVENT_US * PS_PER_US);
}

/* Returns whether anything has moved. */
static bool advance(void)
{
    const usb_action action = host.step->action;
    if (action == USB_REQUEST || action == USB_REFUSED_REQUEST) {
        return advance_request(host.step);
    }
    if (action != USB_END && action != USB_AWAIT_DATA1) {
        signal_bus(action);
        return true;
    }
    if (second_script) {
        host.step = g_steal_pointer(&second_script);
        return true;
    }
    if (action == USB_AWAIT_DATA1 && host.in_is_data1 && host.out_is_data1) {
        host.step++;
        return true;
    }
    return host.is_open && (read_bulk() || write_bulk());
}

static void transact(void *unused G_GNUC_UNUSED)
{
    if (advance()) {
        usb_host_nudge();
    }
}
