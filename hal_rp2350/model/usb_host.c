/* A USB host: it plays a script of requests, and carries the cable's bytes over the bulk endpoints.
   It is much quicker to enumerate than a real one, but allows the device just as long. */
#include "usb.h"

enum { TO_HOST = 0x80, DATA_ENDPOINT = 2 };
enum { TRANSACTION_US = 10, BUS_EVENT_US = 100, PATIENCE_MS = 500 };

typedef enum { SETUP_STAGE, DATA_STAGE, STATUS_STAGE } transfer_stage;

static usb_host_state *const host = &chip.usb_host;

static const usb_step *current_step(void)
{
    return &usb_scripts[host->script][host->step];
}

void usb_host_give_up(unsigned index G_GNUC_UNUSED)
{
    static const char *const stages[] = {"setup", "data", "status"};
    violation("the USB request %02x %02x gets no answer in its %s stage, at address %u",
              current_step()->type, current_step()->request, stages[host->control.stage],
              host->address);
}

void usb_host_nudge(void)
{
    if (host->script && !event_is_scheduled(EVENT_USB_TRANSACTION)) {
        event_schedule(EVENT_USB_TRANSACTION, TRANSACTION_US * PS_PER_US);
    }
}

void usb_host_attach(usb_script script)
{
    chip.cable.first_usb_script = script;
}

void usb_host_play(usb_script script)
{
    chip.cable.second_usb_script = script;
    usb_host_nudge();
}

void usb_host_see_device(bool is_present)
{
    event_cancel(EVENT_USB_TRANSACTION);
    event_cancel(EVENT_USB_TIMEOUT);
    *host = (usb_host_state){.script = is_present ? chip.cable.first_usb_script : USB_NO_SCRIPT};
    usb_host_nudge();
}

/* ---- Control transfers ---- */

static void log_request(const usb_step *step, bool is_stalled)
{
    g_autoptr(GString) outcome = g_string_new(is_stalled ? "stall" : "ok");
    for (size_t i = 0; i < host->control.size; i++) {
        g_string_append_printf(outcome, " %02x", host->control.reply[i]);
    }
    model_log("USB %02x %02x %04x %04x %u: %s", step->type, step->request, step->value, step->index,
              step->length, outcome->str);
}

static void apply_request(const usb_step *step)
{
    if (step->request == USB_SET_ADDRESS) {
        host->address = step->value;
    } else if (step->request == USB_SET_CONFIGURATION) {
        host->in_is_data1 = host->out_is_data1 = false;
    } else if (step->request == USB_CLEAR_FEATURE) {
        *(step->index & TO_HOST ? &host->in_is_data1 : &host->out_is_data1) = false;
    } else if (step->request == USB_SET_LINE_STATE) {
        host->is_open = step->value & 1;
    }
}

static void finish_request(bool is_stalled)
{
    const usb_step *step = current_step();
    host->step++;
    log_request(step, is_stalled);
    require(is_stalled == (step->action == USB_REFUSED_REQUEST),
            "the USB request %02x %02x with the value %04x is %s", step->type, step->request,
            step->value, is_stalled ? "stalled" : "answered, but must be stalled");
    apply_request(step);
    event_cancel(EVENT_USB_TIMEOUT);
    memset(&host->control, 0, sizeof host->control);
}

static usb_handshake send_setup(const usb_step *step, usb_packet *packet)
{
    const uint16_t words[] = {step->type | step->request << 8, step->value, step->index,
                              step->length};
    packet->size = sizeof words;
    memcpy(packet->bytes, words, sizeof words);
    const usb_handshake handshake = usb_setup(packet);
    if (handshake == USB_ACK) {
        host->control.stage = step->length ? DATA_STAGE : STATUS_STAGE;
        host->control.is_data1 = true;
    }
    return handshake;
}

static usb_handshake read_reply(const usb_step *step, usb_packet *packet)
{
    const usb_handshake handshake = usb_in(packet);
    if (handshake == USB_ACK) {
        require(host->control.size + packet->size <= step->length,
                "a USB reply is longer than the %u bytes that were asked for", step->length);
        memcpy(host->control.reply + host->control.size, packet->bytes, packet->size);
        host->control.size += packet->size;
        host->control.is_data1 = !host->control.is_data1;
        if (packet->size < USB_PACKET_MAX || host->control.size >= step->length) {
            host->control.stage = STATUS_STAGE;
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
    host->control.stage = handshake == USB_ACK ? STATUS_STAGE : DATA_STAGE;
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
    if (!event_is_scheduled(EVENT_USB_TIMEOUT)) {
        event_schedule(EVENT_USB_TIMEOUT, PATIENCE_MS * PS_PER_MS);
    }
    usb_packet packet = {.address = host->address, .is_data1 = host->control.is_data1};
    const usb_handshake handshake = host->control.stage == SETUP_STAGE ? send_setup(step, &packet)
                                    : host->control.stage == STATUS_STAGE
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
    usb_packet packet = {host->address, DATA_ENDPOINT, host->in_is_data1};
    if (usb_in(&packet) != USB_ACK) {
        return false;
    }
    host->in_is_data1 = !host->in_is_data1;
    memcpy(host->read + host->read_size, packet.bytes, packet.size);
    host->read_size += packet.size;
    if (packet.size < USB_PACKET_MAX || host->read_size == sizeof host->read) {
        outside->deliver(host->read, host->read_size);
        memset(host->read, 0, host->read_size);
        host->read_size = 0;
    }
    return true;
}

static bool write_bulk(void)
{
    usb_packet packet = {host->address, DATA_ENDPOINT, host->out_is_data1};
    packet.size = outside->peek(packet.bytes, sizeof packet.bytes);
    if (!packet.size || usb_out(&packet) != USB_ACK) {
        return false;
    }
    host->out_is_data1 = !host->out_is_data1;
    outside->consume(packet.size);
    return true;
}

/* ---- The script ---- */

static void signal_bus(usb_action action)
{
    if (action == USB_RESET) {
        host->address = 0;
        usb_bus_reset();
    } else {
        usb_bus_suspend(action == USB_SUSPEND);
    }
    host->step++;
    event_schedule(EVENT_USB_TRANSACTION, BUS_EVENT_US * PS_PER_US);
}

/* Returns whether anything has moved. */
static bool advance(void)
{
    const usb_action action = current_step()->action;
    if (action == USB_REQUEST || action == USB_REFUSED_REQUEST) {
        return advance_request(current_step());
    }
    if (action != USB_END && action != USB_AWAIT_DATA1) {
        signal_bus(action);
        return true;
    }
    if (chip.cable.second_usb_script) {
        host->script = chip.cable.second_usb_script;
        host->step = 0;
        chip.cable.second_usb_script = USB_NO_SCRIPT;
        return true;
    }
    if (action == USB_AWAIT_DATA1 && host->in_is_data1 && host->out_is_data1) {
        host->step++;
        return true;
    }
    return host->is_open && (read_bulk() || write_bulk());
}

void usb_host_transact(unsigned index G_GNUC_UNUSED)
{
    if (advance()) {
        usb_host_nudge();
    }
}
