/* Any USB host, against the layers above the controller. An answer is no longer than was asked for,
   a refused request changes nothing, and only a rate of 1200 baud starts the boot loader. */
#include "fuzz.h"

#include "link/identity.h"
#include "src/usb.h"

#include <setjmp.h>

enum {
    TO_HOST = 0x80,
    SET_LINE_CODING = USB_REQUEST(0x21, 0x20),
};

static struct {
    struct {
        bool is_submitted;
        size_t size;
        usb_pipe_type type;
    } pipes[USB_PIPE_COUNT];
    bool is_stalled;
    unsigned changes; /* To the address, and to pipes other than the control pipes. */
    uint32_t baud;    /* The latest that the host has sent whole. */
    uint8_t next_out, next_read, next_put, next_in; /* Each stream counts up. */
} bus;

static jmp_buf boot_loader;

/* ---- The controller ---- */

void pawl_usb_set_address(unsigned address)
{
    require(address < 128);
    bus.changes++;
}

bool pawl_usb_is_suspended(void)
{
    return false;
}

void pawl_usb_configure_pipe(usb_pipe pipe, usb_pipe_type type)
{
    bus.pipes[pipe].is_submitted = false;
    bus.pipes[pipe].type = type;
    bus.changes++;
    bus.next_read = bus.next_out;
}

static uint8_t *buffer_of(usb_pipe pipe)
{
    static uint8_t control[USB_PACKET_MAX], in[USB_PACKET_MAX], out[USB_PACKET_MAX];
    return pipe == USB_DATA_IN ? in : pipe == USB_DATA_OUT ? out : control;
}

volatile uint8_t *pawl_usb_buffer(usb_pipe pipe)
{
    return buffer_of(pipe);
}

void pawl_usb_submit(usb_pipe pipe, size_t size)
{
    require(size <= USB_PACKET_MAX && !bus.pipes[pipe].is_submitted);
    require(pipe <= USB_CONTROL_OUT || bus.pipes[pipe].type != USB_UNUSED);
    bus.pipes[pipe].is_submitted = true;
    bus.pipes[pipe].size = size;
    for (size_t i = 0; pipe == USB_DATA_IN && i < size; i++) {
        require(buffer_of(pipe)[i] == bus.next_in++);
    }
}

bool pawl_usb_is_submitted(usb_pipe pipe)
{
    return bus.pipes[pipe].is_submitted;
}

void pawl_usb_reset_toggle(usb_pipe pipe)
{
    require(pipe == USB_NOTIFY_IN || pipe == USB_DATA_IN || pipe == USB_DATA_OUT);
    bus.changes++;
}

void pawl_usb_stall(void)
{
    bus.is_stalled = true;
}

void pawl_rp2350_enter_boot_loader(void)
{
    require(bus.baud == PAWL_BOOT_LOADER_BAUD);
    longjmp(boot_loader, 1);
}

/* ---- The host ---- */

/* False if the device is not ready for the packet. */
static bool finish_packet(usb_pipe pipe, size_t size)
{
    if (!bus.pipes[pipe].is_submitted) {
        return false;
    }
    bus.pipes[pipe].is_submitted = false;
    (pipe <= USB_CONTROL_OUT ? pawl_usb_control_packet_done : pawl_usb_serial_packet_done)(pipe,
                                                                                           size);
    return true;
}

static bool begin(const usb_setup *setup)
{
    const unsigned changes = bus.changes;
    const bool was_open = pawl_usb_is_open();
    bus.pipes[USB_CONTROL_IN].is_submitted = bus.pipes[USB_CONTROL_OUT].is_submitted = false;
    bus.is_stalled = false;
    pawl_usb_control_begin(setup);
    require(!bus.is_stalled || (bus.changes == changes && pawl_usb_is_open() == was_open));
    return !bus.is_stalled;
}

/* The answer ends with its last byte, or else with a short packet. */
static void read_answer(size_t length)
{
    for (size_t size = USB_PACKET_MAX; length && size == USB_PACKET_MAX; length -= size) {
        size = bus.pipes[USB_CONTROL_IN].size;
        require(size <= length && finish_packet(USB_CONTROL_IN, size));
    }
    require(!bus.pipes[USB_CONTROL_IN].is_submitted);
}

static void write_data(const usb_setup *setup, fuzz_input *input)
{
    fuzz_input data = fuzz_take(input, fuzz_take_number(input, 1) % (USB_PACKET_MAX + 1));
    memcpy(buffer_of(USB_CONTROL_OUT), data.bytes, data.size);
    require(finish_packet(USB_CONTROL_OUT, data.size));
    if (USB_REQUEST(setup->type, setup->request) == SET_LINE_CODING && !bus.is_stalled &&
        MIN(data.size, setup->length) >= sizeof bus.baud) {
        bus.baud = (uint32_t)fuzz_take_number(&data, sizeof bus.baud);
    }
}

/* A host may give a transfer up after any of its three stages. */
static void control_transfer(fuzz_input *input, unsigned stages)
{
    usb_setup setup = {0};
    const fuzz_input packet = fuzz_take(input, sizeof setup);
    memcpy(&setup, packet.bytes, packet.size);
    const bool reads = setup.type & TO_HOST && setup.length;
    if (!begin(&setup) || stages == 1) {
        return;
    }
    if (reads) {
        read_answer(setup.length);
    } else if (setup.length) {
        write_data(&setup, input);
    }
    if (stages == 3 && !bus.is_stalled) {
        require(finish_packet(reads ? USB_CONTROL_OUT : USB_CONTROL_IN, 0));
    }
}

/* The serial port's bytes keep their order, whatever requests come between them. */
static void move_bytes(size_t count)
{
    for (size_t i = 0; i < count && pawl_usb_has_room(); i++) {
        pawl_usb_put(bus.next_put++);
    }
    pawl_usb_flush();
    finish_packet(USB_DATA_IN, bus.pipes[USB_DATA_IN].size);

    if (bus.pipes[USB_DATA_OUT].is_submitted) {
        require(bus.next_read == bus.next_out);
        const size_t size = count % (USB_PACKET_MAX + 1);
        for (size_t i = 0; i < size; i++) {
            buffer_of(USB_DATA_OUT)[i] = bus.next_out++;
        }
        finish_packet(USB_DATA_OUT, size);
    }
    for (uint8_t byte; count-- > USB_PACKET_MAX && pawl_usb_get(&byte);) {
        require(byte == bus.next_read++);
    }
}

static void play(fuzz_input input)
{
    while (input.size) {
        const unsigned move = fuzz_take_number(&input, 1) % 5;
        if (move == 0) {
            pawl_usb_control_reset();
        } else if (move <= 3) {
            control_transfer(&input, move);
        } else {
            move_bytes(fuzz_take_number(&input, 1));
        }
    }
}

/* The drivers start only once, so the host sets what it can back: the rate, and unsent output. */
static void start_afresh(void)
{
    static const uint8_t moves[] = {
        3, 0x00, 9,    1, 0, 0, 0, 0, 0,                               /* Configure, */
        3, 0x21, 0x20, 0, 0, 0, 0, 7, 0, 7, 0x80, 0x25, 0, 0, 0, 0, 8, /* 9600 baud, */
        3, 0x21, 0x22, 1, 0, 0, 0, 0, 0,                               /* and open. */
    };
    play((fuzz_input){moves, sizeof moves});
    require(pawl_usb_is_open());
    while (finish_packet(USB_DATA_IN, 0)) {
    }
    require(bus.next_in == bus.next_put);
    pawl_usb_control_reset();
}

void fuzz_one(fuzz_input input)
{
    start_afresh();
    if (!setjmp(boot_loader)) {
        play(input);
    }
}
