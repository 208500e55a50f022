/* The two PL011s at 8N1, with bytes that take their time. UART0's pins may have a wire on
   them, and UART1's a part. */
#include "fifo.h"
#include "model.h"

enum {
    DR = 0,
    RSR = 4,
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
enum { DATA_BREAK = 1 << 10 | 1 << 8, DATA_OVERRUN = 1 << 11, STATUS_OVERRUN = 1 << 3 };
enum { THRESHOLD = 16, BITS_PER_BYTE = 10, TIMEOUT_BITS = 32 };
enum { WIRE_BAUD = 115200, WIRE_TX_PIN = 0, WIRE_RX_PIN = 1 };
enum { FUNCTION_UART = 2, UART1_TX_PINS = 0x1100110, UART1_RX_PINS = UART1_TX_PINS << 1 };

#define WIRE_BYTE_PS (BITS_PER_BYTE * PS_PER_SECOND / WIRE_BAUD)

static uart_state *state_of(block *registers)
{
    return &chip.uarts[registers - uarts];
}

static unsigned index_of(const uart_state *self)
{
    return (unsigned)(self - chip.uarts);
}

static block *block_of(const uart_state *self)
{
    return &uarts[index_of(self)];
}

static bool has_control(const uart_state *self, uint32_t bits)
{
    return (REG(block_of(self), CR) & bits) == bits;
}

static uint64_t baud(const uart_state *self)
{
    return MAX(4 * chip.rates.peri / MAX(self->divisor, 1), 1);
}

static void update(uart_state *self)
{
    irq_set_level(IRQ_UART0 + index_of(self), REG(block_of(self), RIS) & REG(block_of(self), IMSC));
    dma_nudge();
}

void uart_time_out(unsigned index)
{
    uart_state *self = &chip.uarts[index];
    if (self->receive.count && has_control(self, UARTEN | RXE)) {
        REG(block_of(self), RIS) |= ON_TIMEOUT;
        update(self);
    }
}

static uint64_t timeout_ps(const uart_state *self)
{
    return TIMEOUT_BITS * PS_PER_SECOND / baud(self);
}

static void receive(uart_state *self, uint16_t data)
{
    if (!has_control(self, UARTEN | RXE)) {
        return;
    }
    if (self->receive.count == UART_FIFO_SIZE) {
        self->has_overrun = true;
        REG(block_of(self), RSR) |= STATUS_OVERRUN;
        return;
    }
    fifo_push(&self->receive, data | (self->has_overrun ? DATA_OVERRUN : 0));
    self->has_overrun = false;
    REG(block_of(self), RIS) |= self->receive.count >= THRESHOLD ? ON_RECEIVE : 0;
    event_schedule(EVENT_UART_TIMEOUT + index_of(self), timeout_ps(self));
    update(self);
}

static bool is_on_wire(const uart_state *self, unsigned pin)
{
    if (self != &chip.uarts[0] || !pins_carry_uart(pin) || !chip.cable.has_wire) {
        return false;
    }
    require(baud(self) * 100 > WIRE_BAUD * 98 && baud(self) * 100 < WIRE_BAUD * 102,
            "UART0 runs at %u baud, and the wire at 115200", (unsigned)baud(self));
    return true;
}

static uint64_t byte_ps(const uart_state *self)
{
    return self == chip.uarts && chip.cable.is_paced ? chip.cable.paced_byte_ps
                                                     : BITS_PER_BYTE * PS_PER_SECOND / baud(self);
}

/* The interrupt comes as the FIFO drains through its threshold, not from its being empty. */
static void shift_next(uart_state *self)
{
    if (self->transmit.count && !event_is_scheduled(EVENT_UART_SENT + index_of(self))) {
        self->shifting = fifo_pop(&self->transmit);
        REG(block_of(self), RIS) |= self->transmit.count == THRESHOLD ? ON_TRANSMIT : 0;
        event_schedule(EVENT_UART_SENT + index_of(self), byte_ps(self));
    }
    update(self);
}

void uart_finish_byte(unsigned index)
{
    uart_state *self = &chip.uarts[index];
    const uint8_t byte = (uint8_t)self->shifting;
    self->shifting = 0;
    if (has_control(self, LBE)) {
        receive(self, byte);
    }
    if (is_on_wire(self, WIRE_TX_PIN) && outside->deliver) {
        outside->deliver(&byte, 1);
    }
    const int pin =
        index && outside->uart1_sent ? pins_serving(FUNCTION_UART, UART1_TX_PINS, false) : -1;
    if (pin >= 0) {
        outside->uart1_sent((unsigned)pin, (uint32_t)baud(self), byte);
    }
    shift_next(self);
}

uint32_t uart1_receive(unsigned pin, uint8_t byte)
{
    uart_state *self = &chip.uarts[1];
    if (!has_control(self, UARTEN | RXE) ||
        pins_serving(FUNCTION_UART, UART1_RX_PINS, true) != (int)pin) {
        return 0;
    }
    receive(self, byte);
    return (uint32_t)baud(self);
}

/* The far end waits for the receiver to be on, but never for room. */
void uart_take_from_wire(unsigned index G_GNUC_UNUSED)
{
    uint8_t byte;
    if (outside->peek(&byte, 1) && has_control(&chip.uarts[0], UARTEN | RXE) &&
        is_on_wire(&chip.uarts[0], WIRE_RX_PIN)) {
        receive(&chip.uarts[0], byte);
        outside->consume(1);
        uart_nudge_wire();
    }
}

void uart_nudge_wire(void)
{
    uint8_t byte;
    if (chip.cable.has_wire && !event_is_scheduled(EVENT_WIRE_BYTE) && outside->peek(&byte, 1)) {
        event_schedule(EVENT_WIRE_BYTE, WIRE_BYTE_PS);
    }
}

uint64_t uart_input_ps(size_t size)
{
    return size * WIRE_BYTE_PS + timeout_ps(&chip.uarts[0]);
}

void uart_pace(uint32_t rate)
{
    chip.cable.is_paced = true;
    chip.cable.paced_byte_ps = rate ? BITS_PER_BYTE * PS_PER_SECOND / rate : 0;
}

bool uart0_is_full(void)
{
    return chip.uarts[0].transmit.count == UART_FIFO_SIZE;
}

void uart_attach_wire(void)
{
    chip.cable.has_wire = true;
}

bool uart_requests_dma(unsigned index, bool receives)
{
    const uart_state *self = &chip.uarts[index];
    return REG(block_of(self), DMACR) & (receives ? 1 : 2) &&
           (receives ? self->receive.count > 0 : self->transmit.count < UART_FIFO_SIZE);
}

static void reset(block *registers)
{
    uart_state *self = state_of(registers);
    event_cancel(EVENT_UART_SENT + index_of(self));
    event_cancel(EVENT_UART_TIMEOUT + index_of(self));
    *self = (uart_state){0};
    update(self);
}

static void require_clock(block *registers)
{
    require(chip.rates.peri, "an unclocked UART: %s is touched while clk_peri is stopped",
            registers->name);
}

static uint32_t read_data(uart_state *self)
{
    if (!self->receive.count) {
        violation("%s UARTDR is read while nothing has been received", block_of(self)->name);
        return 0;
    }
    const uint16_t data = fifo_pop(&self->receive);
    if (!self->receive.count) {
        event_cancel(EVENT_UART_TIMEOUT + index_of(self));
    }
    REG(block_of(self), RIS) &= ~(uint32_t)((self->receive.count < THRESHOLD ? ON_RECEIVE : 0) |
                                            (self->receive.count ? 0 : ON_TIMEOUT));
    update(self);
    return data;
}

static uint32_t read_register(block *registers, uint32_t offset)
{
    uart_state *self = state_of(registers);
    require_clock(registers);
    if (offset == FR) {
        return (event_is_scheduled(EVENT_UART_SENT + index_of(self)) ? BUSY : 0) |
               (self->receive.count == 0 ? RXFE : 0) |
               (self->receive.count == UART_FIFO_SIZE ? RXFF : 0) |
               (self->transmit.count == 0 ? TXFE : 0) |
               (self->transmit.count == UART_FIFO_SIZE ? TXFF : 0);
    }
    return offset == DR ? read_data(self) : REG(registers, offset);
}

static void write_data(uart_state *self)
{
    const char *name = block_of(self)->name;
    require(has_control(self, UARTEN | TXE), "%s UARTDR is written while the UART is off", name);
    if (self->transmit.count == UART_FIFO_SIZE) {
        violation("%s UARTDR is written while the FIFO is full, so the byte is lost", name);
        return;
    }
    const uint8_t byte = (uint8_t)REG(block_of(self), DR);
    REG(block_of(self), DR) = 0; /* Equal states should have equal bytes. */
    fifo_push(&self->transmit, byte);
    REG(block_of(self), RIS) &= self->transmit.count > THRESHOLD ? ~(uint32_t)ON_TRANSMIT : ~0U;
    shift_next(self);
    if (!byte_ps(self)) {
        event_hasten(EVENT_UART_SENT + index_of(self));
    }
    if (self == chip.uarts && outside->uart0_took) {
        outside->uart0_took(byte);
    }
}

static void write_control(uart_state *self, uint32_t before)
{
    if (has_control(self, UARTEN)) {
        require(self->divisor >= 64, "%s is enabled with no divisor; a store to LCR_H latches it",
                block_of(self)->name);
        require(REG(block_of(self), LCR_H) == FORMAT_8N1_WITH_FIFOS,
                "%s is not set to 8N1 with FIFOs, which is all that the model knows",
                block_of(self)->name);
    }
    /* An input that has no pin is low. */
    const bool starts = has_control(self, UARTEN | RXE) && ~before & (UARTEN | RXE);
    if (starts && !has_control(self, LBE) &&
        pins_serving(FUNCTION_UART, self == chip.uarts ? 1U << WIRE_RX_PIN : UART1_RX_PINS, true) <
            0) {
        receive(self, DATA_BREAK);
    }
    uart_nudge_wire();
}

static void written(block *registers, uint32_t offset, uint32_t before)
{
    uart_state *self = state_of(registers);
    require_clock(registers);
    if (offset == DR) {
        write_data(self);
    } else if (offset == CR) {
        write_control(self, before);
    } else if (offset == LCR_H) {
        require(!has_control(self, UARTEN), "%s has its format changed while it is enabled",
                registers->name);
        self->divisor = REG(registers, IBRD) * 64 + REG(registers, FBRD);
    } else if (offset == RSR) {
        REG(registers, RSR) = 0;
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
    {"UARTRSR", RSR, READ_WRITE, 0xF},
    {"UARTDMACR", DMACR, READ_WRITE, 3},
    {0},
};

#define UART(its_name, its_base, its_bit, words)                                                   \
    {                                                                                              \
        .name = its_name, .base = its_base, .reset_bit = its_bit, .has_aliases = true,             \
        STORED_IN(words), .registers = uart_registers, .reset = reset, .read = read_register,      \
        .written = written                                                                         \
    }

block uarts[2] = {UART("UART0", 0x40070000, RESET_UART0, chip.registers.uarts[0]),
                  UART("UART1", 0x40078000, RESET_UART1, chip.registers.uarts[1])};
