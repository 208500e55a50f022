/* DMA: single runs between memory and the UARTs, at about a transfer a cycle. */
#include "model.h"

enum { READ_ADDR = 0, WRITE_ADDR = 4, TRANS_COUNT = 8, CTRL_TRIG = 0xC, CTRL = 0x10 };
enum { INTR = 0x400, INTE0 = 0x404, INTS0 = 0x40C, CHAN_ABORT = 0x464 };
enum { STRIDE = 0x40, ALL_CHANNELS = 0xFFFF, BURST = 8 };
enum { EN = 1, INCR_READ = 1 << 4, INCR_WRITE = 1 << 6, BUSY = 1 << 26, CTRL_KNOWN = 0x007FE05D };
enum { FIRST_UART_REQUEST = 28, UART_REQUESTS = 4, UNPACED = 63 };

#define READ_ERROR (3U << 30)
#define WRITE_ERROR (5U << 29)
#define CHANNEL(number, offset) REG(&dma, (number)*STRIDE + (offset))

static uint32_t status(void)
{
    return REG(&dma, INTR) & REG(&dma, INTE0);
}

static unsigned transfer_size(unsigned channel)
{
    return 1U << (CHANNEL(channel, CTRL) >> 2 & 3);
}

static unsigned request_of(unsigned channel)
{
    return CHANNEL(channel, CTRL) >> 17 & 0x3F;
}

static bool may_transfer(unsigned channel)
{
    const unsigned request = request_of(channel) - FIRST_UART_REQUEST;
    return chip.dma.busy >> channel & 1 && CHANNEL(channel, CTRL) & EN &&
           (request >= UART_REQUESTS || uart_requests_dma(request / 2, request % 2));
}

static bool is_peripheral(uint32_t address)
{
    return address >> 28 == 4;
}

static uint32_t transfer(unsigned channel)
{
    const unsigned size = transfer_size(channel);
    const uint32_t from = CHANNEL(channel, READ_ADDR);
    const uint32_t to = CHANNEL(channel, WRITE_ADDR);
    uint32_t value = 0;
    if (is_peripheral(from)) {
        value = bus_read(from, 4);
    } else if (!core_share_memory(from, &value, size, false)) {
        return READ_ERROR;
    }
    if (is_peripheral(to)) {
        bus_write(to, 4, value);
    } else if (!core_share_memory(to, &value, size, true)) {
        return WRITE_ERROR;
    }
    CHANNEL(channel, READ_ADDR) += CHANNEL(channel, CTRL) & INCR_READ ? size : 0;
    CHANNEL(channel, WRITE_ADDR) += CHANNEL(channel, CTRL) & INCR_WRITE ? size : 0;
    CHANNEL(channel, TRANS_COUNT)--;
    return 0;
}

void dma_run_burst(unsigned index G_GNUC_UNUSED)
{
    for (unsigned channel = 0; channel < DMA_CHANNEL_COUNT; channel++) {
        for (unsigned i = 0; i < BURST && may_transfer(channel); i++) {
            chip.dma.errors[channel] = transfer(channel);
            if (chip.dma.errors[channel] || !CHANNEL(channel, TRANS_COUNT)) {
                chip.dma.busy &= ~(1U << channel);
                REG(&dma, INTR) |= 1U << channel;
            }
        }
    }
    irq_set_level(IRQ_DMA, status());
    dma_nudge();
}

void dma_nudge(void)
{
    for (uint32_t rest = chip.dma.busy; rest && !event_is_scheduled(EVENT_DMA_BURST);
         rest &= rest - 1) {
        if (may_transfer((unsigned)__builtin_ctz(rest))) {
            event_schedule(EVENT_DMA_BURST, BURST * chip.cycle_ps);
        }
    }
}

static void start(unsigned channel)
{
    const unsigned request = request_of(channel);
    require((CHANNEL(channel, CTRL) >> 13 & 0xF) == channel,
            "DMA channel %u would start another as it ends: CHAIN_TO is not its own number",
            channel);
    require(request == UNPACED || request - FIRST_UART_REQUEST < UART_REQUESTS,
            "DMA channel %u is paced by request %u, which the model does not know", channel,
            request);
    require(
        !((CHANNEL(channel, READ_ADDR) | CHANNEL(channel, WRITE_ADDR)) % transfer_size(channel)),
        "DMA channel %u has an address that is not aligned to its transfers", channel);
    require(CHANNEL(channel, TRANS_COUNT), "DMA channel %u is started with a count of 0", channel);
    require(!(chip.dma.aborting >> channel & 1),
            "DMA channel %u is started before CHAN_ABORT has shown that its abort is over",
            channel);
    chip.dma.busy |= 1U << channel;
}

/* The worst case: an aborted channel loses its count, and raises its interrupt. */
static void abort_channels(uint32_t channels)
{
    for (channels &= chip.dma.busy; channels; channels &= channels - 1) {
        const unsigned channel = (unsigned)__builtin_ctz(channels);
        require(!(CHANNEL(channel, CTRL) & EN),
                "DMA channel %u is aborted while enabled, and may start again (erratum E5)",
                channel);
        chip.dma.busy &= ~(1U << channel);
        chip.dma.flushing |= 1U << channel;
        chip.dma.aborting |= 1U << channel;
        CHANNEL(channel, TRANS_COUNT) = 0;
        REG(&dma, INTR) |= 1U << channel;
    }
}

static uint32_t read_register(block *self, uint32_t offset)
{
    const unsigned channel = offset / STRIDE;
    if (channel < DMA_CHANNEL_COUNT && offset % STRIDE >= CTRL_TRIG) {
        return CHANNEL(channel, CTRL) | chip.dma.errors[channel] |
               (chip.dma.busy >> channel & 1 ? BUSY : 0);
    }
    if (offset == CHAN_ABORT) {
        chip.dma.aborting = chip.dma.flushing;
        chip.dma.flushing = 0;
        return chip.dma.aborting;
    }
    return offset == INTS0 ? status() : REG(self, offset);
}

static void written(block *self, uint32_t offset, uint32_t before G_GNUC_UNUSED)
{
    const unsigned channel = offset / STRIDE;
    if (channel < DMA_CHANNEL_COUNT && offset % STRIDE != CTRL) {
        require(!(chip.dma.busy >> channel & 1), "DMA channel %u is set up while it is busy",
                channel);
    }
    if (channel < DMA_CHANNEL_COUNT && offset % STRIDE == CTRL_TRIG) {
        CHANNEL(channel, CTRL) = REG(self, offset);
        if (REG(self, offset) & EN) {
            start(channel);
        }
    } else if (offset == INTS0) {
        REG(self, INTR) &= ~REG(self, INTS0);
    } else if (offset == CHAN_ABORT) {
        abort_channels(REG(self, CHAN_ABORT));
    }
    irq_set_level(IRQ_DMA, status());
    dma_nudge();
}

static void reset(block *self G_GNUC_UNUSED)
{
    chip.dma = (dma_state){0};
    irq_set_level(IRQ_DMA, false);
}

block dma = {
    .name = "DMA",
    .base = 0x50000000,
    STORED_IN(chip.registers.dma),
    .reset_bit = RESET_DMA,
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"AL1_CTRL", CTRL, READ_WRITE, CTRL_KNOWN, 0, DMA_CHANNEL_COUNT, STRIDE},
            {"READ_ADDR", READ_ADDR, READ_WRITE, UINT32_MAX, 0, DMA_CHANNEL_COUNT, STRIDE},
            {"WRITE_ADDR", WRITE_ADDR, READ_WRITE, UINT32_MAX, 0, DMA_CHANNEL_COUNT, STRIDE},
            {"TRANS_COUNT", TRANS_COUNT, READ_WRITE, 0x0FFFFFFF, 0, DMA_CHANNEL_COUNT, STRIDE},
            {"CTRL_TRIG", CTRL_TRIG, STROBE, CTRL_KNOWN, 0, DMA_CHANNEL_COUNT, STRIDE},
            {"INTR", INTR, ONE_CLEARS},
            {"INTE0", INTE0, READ_WRITE, ALL_CHANNELS},
            {"INTS0", INTS0, STROBE, ALL_CHANNELS},
            {"CHAN_ABORT", CHAN_ABORT, STROBE, ALL_CHANNELS},
            {0},
        },
    .reset = reset,
    .read = read_register,
    .written = written,
};
