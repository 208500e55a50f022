/* USBCTRL as a device with single buffers, and its memory. */
#include "usb.h"

enum {
    ADDR_ENDP = 0,
    MAIN_CTRL = 0x40,
    SIE_CTRL = 0x4C,
    SIE_STATUS = 0x50,
    BUFF_STATUS = 0x58,
    EP_STALL_ARM = 0x68,
    USB_MUXING = 0x74,
    USB_PWR = 0x78,
    INTE = 0x90,
    INTS = 0x98,
};
enum { CONTROLLER_EN = 1, PHY_ISO = 4, TO_PHY_WITH_SOFTCON = 9, VBUS_ASSUMED = 0xC };
enum { PULLDOWN_EN = 1 << 15, PULLUP_EN = 1 << 16, EP0_INT_1BUF = 1 << 29 };
enum { SUSPENDED = 1 << 4, RESUME = 1 << 11, SETUP_REC = 1 << 17, BUS_RESET = 1 << 19 };

enum { BUFFER_CONTROLS = 0x80, EP0_BUFFER = 0x100, OTHER_BUFFERS = 0x180 };
enum { LENGTH = 0x3FF, AVAILABLE = 1 << 10, STALL = 1 << 11, DATA1 = 1 << 13, FULL = 1 << 15 };
enum { INTERRUPT_PER_BUFFER = 1 << 29, HANDOVER_CYCLES = 12, USB_HZ = 48000000 };
#define ENDPOINT_ENABLE (1U << 31)

static uint32_t status(void)
{
    const uint32_t events = REG(&usb, SIE_STATUS);
    return REG(&usb, INTE) &
           ((REG(&usb, BUFF_STATUS) ? 1U << 4 : 0) | (events & BUS_RESET ? 1U << 12 : 0) |
            (events & SUSPENDED ? 1U << 14 : 0) | (events & RESUME ? 1U << 15 : 0) |
            (events & SETUP_REC ? 1U << 16 : 0));
}

static void raise_event(uint32_t offset, uint32_t bits)
{
    REG(&usb, offset) |= bits;
    irq_set_level(IRQ_USB, status());
}

static bool may_touch_memory(uint32_t offset, unsigned size)
{
    require(resets_are_done(RESET_USB), "USB's memory is touched while its block is in reset");
    require(offset % size == 0, "USB's memory is touched with an unaligned access");
    return offset % size == 0;
}

uint32_t usb_memory_read(uint32_t offset, unsigned size)
{
    uint32_t value = 0;
    if (may_touch_memory(offset, size)) {
        memcpy(&value, chip.usb.memory.bytes + offset, size);
    }
    return value;
}

void usb_memory_write(uint32_t offset, unsigned size, uint32_t value)
{
    if (!may_touch_memory(offset, size)) {
        return;
    }
    if (offset >= BUFFER_CONTROLS && offset < EP0_BUFFER) {
        const unsigned pipe = (offset - BUFFER_CONTROLS) / 4;
        require(!(value & AVAILABLE) ||
                    (chip.usb.memory.words[offset / 4] == (value & ~(uint32_t)AVAILABLE) &&
                     chip.now_ps - chip.usb.prepared_ps[pipe] >= HANDOVER_CYCLES * chip.cycle_ps),
                "a USB buffer is made AVAILABLE within 12 cycles of the rest of its control word");
        chip.usb.prepared_ps[pipe] = chip.now_ps;
        usb_host_nudge();
    }
    memcpy(chip.usb.memory.bytes + offset, &value, size);
}

void usb_bus_reset(void)
{
    raise_event(SIE_STATUS, BUS_RESET);
}

void usb_bus_suspend(bool is_suspended)
{
    raise_event(SIE_STATUS, is_suspended ? SUSPENDED : RESUME);
}

usb_handshake usb_setup(const usb_packet *packet)
{
    if (packet->address != REG(&usb, ADDR_ENDP)) {
        return USB_NAK;
    }
    memcpy(chip.usb.memory.bytes, packet->bytes, packet->size);
    REG(&usb, EP_STALL_ARM) = 0;
    raise_event(SIE_STATUS, SETUP_REC);
    return USB_ACK;
}

static uint32_t *buffer_control(unsigned pipe)
{
    return &chip.usb.memory.words[BUFFER_CONTROLS / 4 + pipe];
}

static usb_handshake offer(const usb_packet *packet, unsigned pipe)
{
    const uint32_t control = *buffer_control(pipe);
    if (packet->address != REG(&usb, ADDR_ENDP) ||
        (packet->endpoint && !(chip.usb.memory.words[pipe] & ENDPOINT_ENABLE))) {
        return USB_NAK;
    }
    if (control & STALL && (packet->endpoint || REG(&usb, EP_STALL_ARM) >> pipe & 1)) {
        return USB_STALL;
    }
    if (!(control & AVAILABLE)) {
        return USB_NAK;
    }
    require(!(control & DATA1) == !packet->is_data1,
            "a wrong data toggle: endpoint %u %s is at DATA%d, and the host at DATA%d",
            packet->endpoint, pipe % 2 ? "OUT" : "IN", !packet->is_data1, packet->is_data1);
    require((control & FULL) == (pipe % 2 ? 0 : FULL) && (control & LENGTH) <= USB_PACKET_MAX,
            "the buffer of USB endpoint %u has a wrong FULL bit or length", packet->endpoint);
    return USB_ACK;
}

static uint8_t *buffer_of(unsigned pipe)
{
    const uint32_t offset = chip.usb.memory.words[pipe] & 0xFFFF;
    const bool is_sound = offset >= OTHER_BUFFERS && offset < USB_MEMORY_SIZE && offset % 64 == 0;
    require(pipe < 2 || is_sound, "USB endpoint %u has its buffer at 0x%x", pipe / 2, offset);
    return chip.usb.memory.bytes + (pipe >= 2 && is_sound ? offset : EP0_BUFFER);
}

static void complete(unsigned pipe, size_t size)
{
    uint32_t *control = buffer_control(pipe);
    *control = ((*control & ~(uint32_t)(AVAILABLE | LENGTH)) ^ FULL) | (uint32_t)size;
    if (pipe < 2 ? REG(&usb, SIE_CTRL) & EP0_INT_1BUF
                 : chip.usb.memory.words[pipe] & INTERRUPT_PER_BUFFER) {
        raise_event(BUFF_STATUS, 1U << pipe);
    }
}

usb_handshake usb_out(const usb_packet *packet)
{
    const unsigned pipe = packet->endpoint * 2 + 1;
    const usb_handshake handshake = offer(packet, pipe);
    if (handshake == USB_ACK) {
        require(packet->size <= (*buffer_control(pipe) & LENGTH),
                "a packet overflows the buffer of USB endpoint %u", packet->endpoint);
        memcpy(buffer_of(pipe), packet->bytes, packet->size);
        complete(pipe, packet->size);
    }
    return handshake;
}

usb_handshake usb_in(usb_packet *packet)
{
    const unsigned pipe = packet->endpoint * 2;
    const usb_handshake handshake = offer(packet, pipe);
    if (handshake == USB_ACK) {
        packet->size = MIN(*buffer_control(pipe) & LENGTH, USB_PACKET_MAX);
        memcpy(packet->bytes, buffer_of(pipe), packet->size);
        complete(pipe, packet->size);
    }
    return handshake;
}

static void check_connection(block *self)
{
    require(chip.rates.usb == USB_HZ, "USB is connected with clk_usb at %u kHz, not 48 MHz",
            (unsigned)(chip.rates.usb / 1000));
    require(chip.rates.sys * 10 >= chip.rates.usb * 11,
            "USB is connected with clk_sys less than 10%% above clk_usb (erratum E12)");
    require(REG(self, MAIN_CTRL) == CONTROLLER_EN,
            "USB is connected with its controller off or its PHY isolated");
    require(!(REG(self, SIE_CTRL) & PULLDOWN_EN), "USB is connected with its pull-downs on");
    require(REG(self, USB_MUXING) == TO_PHY_WITH_SOFTCON && REG(self, USB_PWR) == VBUS_ASSUMED,
            "USB is connected without its PHY or without VBUS");
}

static void written(block *self, uint32_t offset, uint32_t before)
{
    if (REG(self, SIE_CTRL) & PULLUP_EN) {
        check_connection(self);
    }
    if (offset == SIE_CTRL && (before ^ REG(self, SIE_CTRL)) & PULLUP_EN) {
        usb_host_see_device(!(before & PULLUP_EN));
    }
    irq_set_level(IRQ_USB, status());
    usb_host_nudge();
}

static uint32_t read_register(block *self, uint32_t offset)
{
    return offset == INTS ? status() : REG(self, offset);
}

/* A reset does not clear the memory. */
static void reset(block *self G_GNUC_UNUSED)
{
    memset(&chip.usb.memory, 0xFF, sizeof chip.usb.memory);
    irq_set_level(IRQ_USB, false);
    usb_host_see_device(false);
}

block usb = {
    .name = "USBCTRL",
    .base = 0x50110000,
    STORED_IN(chip.registers.usb),
    .reset_bit = RESET_USB,
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"INTS", INTS, READ_ONLY},
            {"BUFF_STATUS", BUFF_STATUS, ONE_CLEARS},
            {"SIE_STATUS", SIE_STATUS, ONE_CLEARS},
            {"ADDR_ENDP", ADDR_ENDP, READ_WRITE, 0x7F},
            {"MAIN_CTRL", MAIN_CTRL, READ_WRITE, CONTROLLER_EN | PHY_ISO, PHY_ISO},
            {"SIE_CTRL", SIE_CTRL, READ_WRITE, PULLDOWN_EN | PULLUP_EN | EP0_INT_1BUF, PULLDOWN_EN},
            {"EP_STALL_ARM", EP_STALL_ARM, READ_WRITE, 3},
            {"USB_MUXING", USB_MUXING, READ_WRITE, TO_PHY_WITH_SOFTCON, 1},
            {"USB_PWR", USB_PWR, READ_WRITE, VBUS_ASSUMED},
            {"INTE", INTE, READ_WRITE, 0x1D010},
            {0},
        },
    .reset = reset,
    .read = read_register,
    .written = written,
};
