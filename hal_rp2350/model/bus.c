/* Takes each access to its block, and makes the checks that hold for every register. */
#include "usb.h"

enum { BLOCK_SIZE = 0x1000, ALIAS_COUNT = 4 };
enum { PLAIN, TOGGLE, SET, CLEAR };

rp2350_state chip;

/* The busiest come first. */
static block *const blocks[] = {
    &timers[0], &timers[1], &usb,      &uarts[1],     &mpu,       &sio,       &io_bank,
    &pads,      &uarts[0],  &dma,      &ticks,        &crystal,   &pll_sys,   &pll_usb,
    &clocks,    &resets,    &watchdog, &power_states, &nmi_masks, &i2cs[0],   &i2cs[1],
    &spis[0],   &spis[1],   &adc,      &pwm,          &boot_ram,  &qspi_pads, &qmi,
};

static void reset_registers(block *self, bool is_power_on)
{
    for (const register_spec *spec = self->registers; spec->name; spec++) {
        const uint32_t kept = is_power_on ? 0 : spec->lasting_bits;
        for (unsigned n = 0; n < MAX(spec->count, 1); n++) {
            const uint32_t offset = spec->offset + n * spec->stride;
            g_assert(offset < self->values_size);
            uint32_t *value = &REG(self, offset);
            *value = (*value & kept) | (spec->reset_value & ~kept);
        }
    }
}

void bus_power_on(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        reset_registers(blocks[i], true);
    }
}

void bus_reset(uint32_t reset_bits)
{
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        if (reset_bits == ALL_BLOCKS || blocks[i]->reset_bit & reset_bits) {
            reset_registers(blocks[i], false);
        }
    }
    /* Only now, as a block's reset may look at another's registers. */
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        if (blocks[i]->reset && (reset_bits == ALL_BLOCKS || blocks[i]->reset_bit & reset_bits)) {
            blocks[i]->reset(blocks[i]);
        }
    }
}

typedef struct {
    block *owner;
    const register_spec *spec;
    uint32_t offset;
    unsigned alias;
} destination;

static const register_spec *find_register(block *owner, uint32_t offset)
{
    for (const register_spec *spec = owner->registers; spec->name; spec++) {
        const uint32_t distance = offset - spec->offset;
        if (!distance || (distance < spec->count * spec->stride && !(distance % spec->stride))) {
            return spec;
        }
    }
    return NULL;
}

static bool decode(uint32_t address, unsigned size, destination *found)
{
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        block *owner = blocks[i];
        const uint32_t distance = address - owner->base;
        if (distance >= (owner->has_aliases ? ALIAS_COUNT * BLOCK_SIZE : owner->values_size)) {
            continue;
        }
        const uint32_t offset = distance % BLOCK_SIZE & ~3U;
        *found = (destination){owner, find_register(owner, offset), offset, distance / BLOCK_SIZE};
        if (!found->spec) {
            violation("unknown register: %s has none at offset 0x%x that the model knows",
                      owner->name, offset);
            return false;
        }
        require(resets_are_done(owner->reset_bit), "%s %s is touched while its block is in reset",
                owner->name, found->spec->name);
        require(size == 4, "%s %s is touched with an access of %u bits, not 32", owner->name,
                found->spec->name, size * 8);
        return true;
    }
    violation("unknown register: the model has no block at 0x%08x", address);
    return false;
}

uint32_t bus_read(uint32_t address, unsigned size)
{
    if (address - USB_MEMORY_START < USB_MEMORY_SIZE) {
        return usb_memory_read(address - USB_MEMORY_START, size);
    }
    destination at;
    if (!decode(address, size, &at)) {
        return 0;
    }
    return at.owner->read ? at.owner->read(at.owner, at.offset) : REG(at.owner, at.offset);
}

static uint32_t value_after(const destination *at, uint32_t before, uint32_t value)
{
    if (at->spec->kind == STROBE) {
        return value;
    }
    switch (at->spec->kind == ONE_CLEARS ? CLEAR : at->alias) {
    case TOGGLE:
        return before ^ value;
    case SET:
        return before | value;
    case CLEAR:
        return before & ~value;
    default:
        return value;
    }
}

void bus_write(uint32_t address, unsigned size, uint32_t value)
{
    if (address - USB_MEMORY_START < USB_MEMORY_SIZE) {
        usb_memory_write(address - USB_MEMORY_START, size, value);
        return;
    }
    destination at;
    if (!decode(address, size, &at)) {
        return;
    }
    const uint32_t before = REG(at.owner, at.offset);
    const uint32_t after = value_after(&at, before, value);
    if (at.spec->kind == READ_ONLY) {
        violation("%s %s is written, but is read-only", at.owner->name, at.spec->name);
    } else if (at.spec->kind != ONE_CLEARS && after & ~at.spec->known_bits) {
        violation(UNKNOWN_BITS, at.owner->name, at.spec->name, after & ~at.spec->known_bits);
    } else {
        REG(at.owner, at.offset) = after;
        if (at.owner->written) {
            at.owner->written(at.owner, at.offset, before);
        }
    }
}
