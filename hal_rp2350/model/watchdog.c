/* WATCHDOG, and the register of PSM that says what it resets. */
#include "model.h"

enum { CTRL = 0, LOAD = 4, REASON = 8, SCRATCH = 0xC, SCRATCH_COUNT = 8, WDSEL = 8 };
enum { ENABLE = 1 << 30, PAUSE_UNDER_DEBUG = 7 << 24, ALL_BUT_THE_OSCILLATORS = 0x01FFFFF3 };

void watchdog_bite(unsigned index G_GNUC_UNUSED)
{
    model_log("the watchdog resets the chip");
    outside->watchdog_bit();
}

static void reset(block *self G_GNUC_UNUSED)
{
    event_cancel(EVENT_WATCHDOG);
}

static void written(block *self, uint32_t offset, uint32_t before)
{
    if (!(REG(self, CTRL) & ENABLE)) {
        event_cancel(EVENT_WATCHDOG);
    } else if (offset == LOAD || (offset == CTRL && !(before & ENABLE))) {
        require_tick(TICK_WATCHDOG, "WATCHDOG");
        require((REG(&power_states, WDSEL) & ALL_BUT_THE_OSCILLATORS) == ALL_BUT_THE_OSCILLATORS,
                "WATCHDOG is enabled, but PSM WDSEL does not let it reset the whole chip");
        event_schedule(EVENT_WATCHDOG, REG(self, LOAD) * PS_PER_US);
    }
}

block watchdog = {
    .name = "WATCHDOG",
    .base = 0x400D8000,
    STORED_IN(chip.registers.watchdog),
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"CTRL", CTRL, READ_WRITE, ENABLE | PAUSE_UNDER_DEBUG, PAUSE_UNDER_DEBUG},
            {"LOAD", LOAD, STROBE, 0xFFFFFF},
            /* Flashing ends in a watchdog reset, so this starts as a timeout. */
            {"REASON", REASON, READ_ONLY, 0, 1},
            {"SCRATCH", SCRATCH, READ_WRITE, UINT32_MAX, 0, SCRATCH_COUNT, 4, UINT32_MAX},
            {0},
        },
    .reset = reset,
    .written = written,
};

block power_states = {
    .name = "PSM",
    .base = 0x40018000,
    STORED_IN(chip.registers.power_states),
    .has_aliases = true,
    .registers = (const register_spec[]){{"WDSEL", WDSEL, READ_WRITE, 0x01FFFFFF}, {0}},
};
