/* The two PL022s, as controllers of 8-bit Motorola frames, joined to the scenario's parts. */
#include "fifo.h"
#include "model.h"

#include <pawl/harness/parts.h>

enum {
    CR0 = 0,
    CR1 = 4,
    DR = 8,
    SR = 0xC,
    CPSR = 0x10,
    IMSC = 0x14,
    RIS = 0x18,
    ICR = 0x20,
    DMACR = 0x24
};
enum {
    FRAME_FIELDS = 0x3F,
    EIGHT_BITS = 7,
    SPO = 1 << 6,
    SPH = 1 << 7,
    SCR_SHIFT = 8,
    SSE = 1 << 1
};
enum { TFE = 1 << 0, TNF = 1 << 1, RNE = 1 << 2, RFF = 1 << 3, BSY = 1 << 4 };
enum { ON_OVERRUN = 1 << 0, ON_TIMEOUT = 1 << 1, ON_RECEIVE = 1 << 2, ON_TRANSMIT = 1 << 3 };
enum { DEPTH = 8, TIMEOUT_BITS = 32, FUNCTION_SPI = 1, MISO_PINS = 0x110011 };

static unsigned index_of(block *self)
{
    return (unsigned)(self - spis);
}

static spi_state *state_of(block *self)
{
    return &chip.spis[index_of(self)];
}

static uint32_t raised(block *self)
{
    const spi_state *state = state_of(self);
    return REG(self, RIS) | (state->received.count >= DEPTH / 2 ? ON_RECEIVE : 0) |
           (state->sent.count <= DEPTH / 2 ? ON_TRANSMIT : 0);
}

static void plan(block *self, unsigned bits)
{
    const uint64_t cycles = (uint64_t)REG(self, CPSR) * ((REG(self, CR0) >> SCR_SHIFT) + 1);
    event_schedule(EVENT_SPI + index_of(self),
                   bits * cycles * PS_PER_SECOND / MAX(chip.rates.peri, 1));
}

/* Its one event is the end of a byte; or while none is shifted, the timeout. */
static void update(block *self)
{
    spi_state *state = state_of(self);
    if (!state->is_shifting && state->sent.count && REG(self, CR1) & SSE) {
        state->shifting = fifo_pop(&state->sent);
        state->is_shifting = true;
        plan(self, 8);
    } else if (!state->is_shifting && !state->received.count) {
        event_cancel(EVENT_SPI + index_of(self));
        REG(self, RIS) &= ~(uint32_t)ON_TIMEOUT;
    }
    irq_set_level(IRQ_SPI0 + index_of(self), raised(self) & REG(self, IMSC));
}

/* An input that has no pin is low. */
static uint8_t exchange(block *self, uint8_t byte)
{
    const uint32_t miso_pins = (uint32_t)MISO_PINS << 8 * index_of(self);
    const int miso = pins_serving(FUNCTION_SPI, miso_pins, true);
    const uint8_t pins[] = {[PAWL_SCK] = (uint8_t)pins_serving(FUNCTION_SPI, miso_pins << 2, false),
                            [PAWL_MOSI] =
                                (uint8_t)pins_serving(FUNCTION_SPI, miso_pins << 3, false),
                            [PAWL_MISO] = (uint8_t)miso};
    const unsigned mode = (REG(self, CR0) & SPO ? 2 : 0) | (REG(self, CR0) & SPH ? 1 : 0);
    return miso < 0 ? 0 : pawl_spi_wire_exchange(pins, mode, byte);
}

void spi_step(unsigned index)
{
    block *self = &spis[index];
    spi_state *state = state_of(self);
    if (!state->is_shifting) {
        REG(self, RIS) |= ON_TIMEOUT;
    } else {
        const uint8_t answer = exchange(self, (uint8_t)state->shifting);
        state->shifting = state->is_shifting = 0;
        if (state->received.count == DEPTH) {
            REG(self, RIS) |= ON_OVERRUN;
        } else {
            fifo_push(&state->received, answer);
        }
        plan(self, TIMEOUT_BITS);
    }
    update(self);
}

static void reset(block *self)
{
    *state_of(self) = (spi_state){0};
    update(self);
}

static uint32_t read_register(block *self, uint32_t offset)
{
    spi_state *state = state_of(self);
    if (offset == SR) {
        return (state->sent.count == 0 ? TFE : 0) | (state->sent.count < DEPTH ? TNF : 0) |
               (state->received.count ? RNE : 0) | (state->received.count == DEPTH ? RFF : 0) |
               (state->is_shifting || state->sent.count ? BSY : 0);
    }
    if (offset != DR) {
        return offset == RIS ? raised(self) : REG(self, offset);
    }
    require(state->received.count, "%s SSPDR is read while nothing has been received", self->name);
    const uint16_t byte = state->received.count ? fifo_pop(&state->received) : 0;
    update(self);
    return byte;
}

static void write_control(block *self)
{
    if (!(REG(self, CR1) & SSE)) {
        require(!state_of(self)->is_shifting, "%s is turned off while a byte is on the wire",
                self->name);
        return;
    }
    require(chip.rates.peri, "an unclocked SPI: %s is turned on while clk_peri is stopped",
            self->name);
    require(REG(self, CPSR), "%s is turned on with no prescaler", self->name);
    require((REG(self, CR0) & FRAME_FIELDS) == EIGHT_BITS,
            "%s is not set to Motorola frames of 8 bits, which is all that the model knows",
            self->name);
}

static void written(block *self, uint32_t offset, uint32_t before G_GNUC_UNUSED)
{
    fifo *sent = &state_of(self)->sent;
    if (offset == DR && sent->count == DEPTH) {
        violation("%s SSPDR is written while the FIFO is full, so the byte is lost", self->name);
    } else if (offset == DR) {
        fifo_push(sent, (uint16_t)REG(self, DR));
    } else if (offset == CR1) {
        write_control(self);
    } else if (offset == ICR) {
        REG(self, RIS) &= ~REG(self, ICR);
    } else if (offset == CR0 || offset == CPSR) {
        require(!(REG(self, CR1) & SSE), "%s has its format changed while it is on", self->name);
    }
    REG(self, DR) = 0;
    update(self);
}

static const register_spec spi_registers[] = {
    {"SSPSR", SR, READ_ONLY},
    {"SSPDR", DR, STROBE, 0xFF},
    {"SSPICR", ICR, STROBE, ON_OVERRUN | ON_TIMEOUT},
    {"SSPCR0", CR0, READ_WRITE, 0xFFFF},
    {"SSPCR1", CR1, READ_WRITE, SSE},
    {"SSPCPSR", CPSR, READ_WRITE, 0xFE},
    {"SSPIMSC", IMSC, READ_WRITE, 0xF},
    {"SSPRIS", RIS, READ_ONLY},
    {"SSPDMACR", DMACR, READ_WRITE, 3},
    {0},
};

#define SPI(its_name, its_base, its_bit, words)                                                    \
    {                                                                                              \
        .name = its_name, .base = its_base, .reset_bit = its_bit, .has_aliases = true,             \
        STORED_IN(words), .registers = spi_registers, .reset = reset, .read = read_register,       \
        .written = written                                                                         \
    }

block spis[2] = {SPI("SPI0", 0x40080000, RESET_SPI0, chip.registers.spis[0]),
                 SPI("SPI1", 0x40088000, RESET_SPI1, chip.registers.spis[1])};
