/* The kinds of part, and what the player and its client both know of them. */
#pragma once

#include <pawl/harness/protocol.h>
#include <pawl/part.h>

PAWL_BEGIN_DECLS

/* Parts count from 1, in the scenario's order. In a step, 0 is the console. */
enum { PAWL_PARTS_MAX = 63, PAWL_CONSOLE_PART = 0 };

/* Pawl's own, up to a null. */
extern const pawl_part_kind *const pawl_part_kinds[];

extern const pawl_part_kind pawl_button_kind, pawl_led_kind, pawl_analog_kind, pawl_pulses_kind,
    pawl_i2c_registers_kind, pawl_spi_flash_kind, pawl_serial_kind;

/* The places in a pawl_wiring's `pins`. */
enum { PAWL_SDA, PAWL_SCL };
enum { PAWL_SCK, PAWL_MOSI, PAWL_MISO, PAWL_CS };
enum { PAWL_TX, PAWL_RX }; /* The firmware's. */

static inline unsigned pawl_controls_count(const pawl_part_kind *kind)
{
    unsigned count = 0;
    while (kind->controls && kind->controls[count].name) {
        count++;
    }
    return count;
}

static inline bool pawl_control_is_list(const pawl_control *control)
{
    return control->count != 1;
}

static inline bool pawl_control_is_fixed(const pawl_control *control)
{
    return control->access == PAWL_FIXED || control->unit == PAWL_UNIT_PIN;
}

/* Unless it has a `get`. */
static inline int32_t *pawl_control_field(void *state, const pawl_control *control)
{
    return (int32_t *)((char *)state + control->offset);
}

/* Gives the controls of a state that is zero their initial values. */
static inline void pawl_part_initialise(const pawl_part_kind *kind, void *state)
{
    for (const pawl_control *each = kind->controls; each && each->name; each++) {
        for (uint32_t i = 0; !each->get && i < each->count; i++) {
            pawl_control_field(state, each)[i] = each->initial;
        }
    }
}

/* The text of a step on a control is made of these. */
static inline int32_t pawl_text_value(pawl_text text, size_t index)
{
    int32_t value;
    __builtin_memcpy(&value, text.bytes + index * sizeof value, sizeof value);
    return value;
}

/* ---- Transfers ---- */

enum { PAWL_TRANSFER_KEPT = 64 }; /* The first so many bytes each way are judged and shown. */

/* The subject of a PAWL_EVENT_TRANSFER. */
typedef union {
    uint64_t word;
    struct {
        uint8_t part;      /* 0 if there is none at the address. */
        uint8_t address;   /* 0 on SPI. */
        uint8_t result;    /* A pawl_io_result. */
        uint8_t unused;    /* So that the word has no padding. */
        uint16_t sizes[2]; /* Written, and read. */
    };
} pawl_transfer_summary;

/* Flags in the `level` of a PAWL_STEP_TRANSFER. The last two let more bytes follow those listed. */
enum { PAWL_TRANSFER_IS_NEXT = 1, PAWL_TRANSFER_WRITES_MORE = 2, PAWL_TRANSFER_READS_MORE = 4 };

PAWL_END_DECLS
