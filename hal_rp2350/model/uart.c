/* The two PL011s at 8N1, with bytes that take their time. UART0's pins may have a wire on them. */
#include "model.h"

enum {
    DR = 0,
    FR = 0x18,
    IBRD = 0x24,
    FBRD = 0x28,
    LCR_H = 0x2C,
    CR = 0x30,
    IMSC = 0x38,
    RIS = 0x3C,
    ICR = 0x44,
    DMACR = 0x48,
};
enum { BUSY = 1 << 3, RXFE = 1 << 4, TXFF = 1 << 5, RXFF = 1 << 6, TXFE = 1 << 7 };
enum { UARTEN = 1, LBE = 1 << 7, TXE = 1 << 8, RXE = 1 << 9, FORMAT_8N1_WITH_FIFOS = 0x70 };
enum { ON_RECEIVE = 1 << 4, ON_TRANSMIT = 1 << 5, ON_TIMEOUT = 1 << 6, ALL_INTERRUPTS = 0x70 };
enum { DATA_BREAK = 1 << 10 | 1 << 8, DATA_OVERRUN = 1 << 11 };
enum { FIFO_SIZE = 32, THRESHOLD = 16, BITS_PER_BYTE = 10, TIMEOUT_BITS = 32 };
enum { WIRE_BAUD = 115200, WIRE_TX_PIN = 0, WIRE_RX_PIN = 1 };

typedef struct {
    unsigned oldest, count;
    uint16_t entries[FIFO_SIZE];
} fifo;

typedef struct {
    block *registers;
    fifo transmit, receive;
    uint32_t divisor; /* In 64ths, as LCR_H has latched it. */
    uint8_t shifting;
    bool has_overrun;
    event byte_sent, timeout;
} uart;

static uart states[2];
static bool has_wire;

static void push(fifo *queue, uint16_t entry)
{
    queue->entries[(queue->oldest + queue->count++) % FIFO_SIZE] = entry;
}

static uint16_t pop(fifo *queue)
{
    queue->count--;
    return queue->entries[queue->oldest++ % FIFO_SIZE];
}

static uart *state_of(const block *registers)
{
    return &states[registers - uarts];
}

static bool has_control(const uart *self, uint32_t bits)
{
    return (REG(self->registers, CR) & bits) == bits;
}

static uint64_t baud(const uart *self)
{
    return MAX(4 * rates.peri / MAX(self->divisor, 1), 1);
}

static void update(uart *self)
{
    irq_set_level(IRQ_UART0 + (unsigned)(self - states),
                  REG(self->registers, RIS) & REG(self->registers, IMSC));
    dma_nudge();
}

static void time_out(void *context)
{
    uart *self = context;
    if (self->receive.count && has_control(self, UARTEN | RXE)) {
        REG(self->registers, RIS) |= ON_TIMEOUT;
        update(self);
    }
}

static void receive(uart *self, uint16_t data)
{
    if (!has_control(self, UARTEN | RXE)) {
        return;
    }
    if (self->receive.count == FIFO_SIZE) {
        self->has_overrun = true;
        return;
    }
    push(&self->receive, data | (self->has_overrun ? DATA_OVERRUN : 0));
    self->has_overrun = false;
    REG(self->registers, RIS) |= self->receive.count >= THRESHOLD ? ON_RECEIVE : 0;
    event_schedule(&self->timeout, TIMEOUT_BITS * PS_PER_SECOND / baud(self));
    update(self);
}

static bool is_on_wire(const uart *self, unsigned pin)
{
    if (self != &states[0] || !pins_carry_uart(pin) || !has_wire) {
        return false;
    }
    require(baud(self) * 100 > WIRE_BAUD * 98 && baud(self) * 100 < WIRE_BAUD * 102,
            "UART0 runs at %u baud, and the wire at 115200", (unsigned)baud(self));
    return true;
}

/* The interrupt comes as the FIFO drains through its threshold, not from its being empty. */
static void shift_next(uart *self)
{
    if (self->transmit.count && !event_is_scheduled(&self->byte_sent)) {
        self->shifting = (uint8_t)pop(&self->transmit);
        REG(self->registers, RIS) |= self->transmit.count == THRESHOLD ? ON_TRANSMIT : 0;
        event_schedule(&self->byte_sent, BITS_PER_BYTE * PS_PER_SECOND / baud(self));
    }
    update(self);
}

static void finish_byte(void *context)
{
    uart *self = context;
    if (has_control(self, LBE)) {
        receive(self, self->shifting);
    }
    if (is_on_wire(self, WIRE_TX_PIN)) {
        cable_deliver(&self->shifting, 1);
    }
    shift_next(self);
}

/* The far end waits for the receiver to be on, but never for room. */
static void send_on_wire(void *unused G_GNUC_UNUSED)
{
    if (cable_outbox->len && has_control(&states[0], UARTEN | RXE) &&
        is_on_wire(&states[0], WIRE_RX_PIN)) {
        receive(&states[0], cable_outbox->data[0]);
        g_byte_array_remove_index(cable_outbox, 0);
        uart_nudge_wire();
    }
}

void uart_nudge_wire(void)
{
    static event byte_arrived = {.fire = send_on_wire};
    if (has_wire && !event_is_scheduled(&byte_arrived)) {
        event_schedule(&byte_arrived, BITS_PER_BYTE * PS_PER_SECOND / WIRE_BAUD);
    }
}

void uart_attach_wire(void)
{
    has_wire = true;
}

bool uart_requests_dma(unsigned index, bool receives)
{
    const uart *self = &states[index];
    return REG(self->registers, DMACR) & (receives ? 1 : 2) &&
           (receives ? self->receive.count > 0 : self->transmit.count < FIFO_SIZE);
}

static void reset(block *registers)
{
    uart *self = state_of(registers);
    event_cancel(&self->byte_sent);
    event_cancel(&self->timeout);
    *self = (uart){.registers = registers,
                   .byte_sent = {.fire = finish_byte, .context = self},
                   .timeout = {.fire = time_out, .context = self}};
    update(self);
}

static void require_clock(const block *registers)
{
    require(rates.peri, "an unclocked UART: %s is touched while clk_peri is stopped",
            registers->name);
}

static uint32_t read_data(uart *self)
{
    if (!self->receive.count) {
        violation("%s UARTDR is read while nothing has been received", self->registers->name);
        return 0;
    }
    const uint16_t data = pop(&self->receive);
    REG(self->registers, RIS) &= ~(uint32_t)((self->receive.count < THRESHOLD ? ON_RECEIVE : 0) |
                                             (self->receive.count ? 0 : ON_TIMEOUT));
    update(self);
    return data;
}

static uint32_t read_register(block *registers, uint32_t offset)
{
    uart *self = state_of(registers);
    require_clock(registers);
    if (offset == FR) {
        return (event_is_scheduled(&self->byte_sent) ? BUSY : 0) |
               (self->receive.count == 0 ? RXFE : 0) |
               (self->receive.count == FIFO_SIZE ? RXFF : 0) |
               (self->transmit.count == 0 ? TXFE : 0) |
               (self->transmit.count == FIFO_SIZE ? TXFF : 0);
    }
    return offset == DR ? read_data(self) : REG(registers, offset);
}

static void write_data(uart *self)
{
    const char *name = self->registers->name;
    require(has_control(self, UARTEN | TXE), "%s UARTDR is written while the UART is off", name);
    if (self->transmit.count == FIFO_SIZE) {
        violation("%s UARTDR is written while the FIFO is full, so the byte is lost", name);
        return;
    }
    push(&self->transmit, (uint8_t)REG(self->registers, DR));
    REG(self->registers, RIS) &= self->transmit.count > THRESHOLD ? ~(uint32_t)ON_TRANSMIT : ~0U;
    shift_next(self);
}

static void write_control(uart *self, uint32_t before)
{
    if (has_control(self, UARTEN)) {
        require(self->divisor >= 64, "%s is enabled with no divisor; a store to LCR_H latches it",
                self->registers->name);
        require(REG(self->registers, LCR_H) == FORMAT_8N1_WITH_FIFOS,
                "%s is not set to 8N1 with FIFOs, which is all that the model knows",
                self->registers->name);
    }
    /* An input that has no pin is low. */
    const bool starts = has_control(self, UARTEN | RXE) && ~before & (UARTEN | RXE);
    if (starts && !has_control(self, LBE) && !(self == states && pins_carry_uart(WIRE_RX_PIN))) {
        receive(self, DATA_BREAK);
    }
    uart_nudge_wire();
}

static void written(block *registers, uint32_t offset, uint32_t before)
{
    uart *self = state_of(registers);
    require_clock(registers);
    if (offset == DR) {
        write_data(self);
    } else if (offset == CR) {
        write_control(self, before);
    } else if (offset == LCR_H) {
        require(!has_control(self, UARTEN), "%s has its format changed while it is enabled",
                registers->name);
        self->divisor = REG(registers, IBRD) * 64 + REG(registers, FBRD);
    } else if (offset == ICR) {
        REG(registers, RIS) &= ~REG(registers, ICR);
    }
    update(self);
}

static const register_spec uart_registers[] = {
    {"UARTFR", FR, READ_ONLY},
    {"UARTDR", DR, STROBE, 0xFF},
    {"UARTIMSC", IMSC, READ_WRITE, ALL_INTERRUPTS},
    {"UARTCR", CR, READ_WRITE, UARTEN | LBE | TXE | RXE, TXE | RXE},
    {"UARTIBRD", IBRD, READ_WRITE, 0xFFFF},
    {"UARTFBRD", FBRD, READ_WRITE, 0x3F},
    {"UARTLCR_H", LCR_H, READ_WRITE, 0xFF},
    {"UARTRIS", RIS, READ_ONLY},
    {"UARTICR", ICR, STROBE, 0x7FF},
    {"UARTDMACR", DMACR, READ_WRITE, 3},
    {0},
};

#define UART(its_name, its_base, its_bit)                                                          \
    {                                                                                              \
        .name = its_name, .base = its_base, .reset_bit = its_bit, .has_aliases = true,             \
        .registers = uart_registers, .reset = reset, .read = read_register, .written = written     \
    }

block uarts[2] = {UART("UART0", 0x40070000, RESET_UART0), UART("UART1", 0x40078000, RESET_UART1)};
