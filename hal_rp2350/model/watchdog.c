/* WATCHDOG, and the register of PSM that says what it resets. */
#include "model.h"

enum { CTRL = 0, LOAD = 4, REASON = 8, SCRATCH = 0xC, SCRATCH_COUNT = 8, WDSEL = 8 };
enum { ENABLE = 1 << 30, PAUSE_UNDER_DEBUG = 7 << 24, ALL_BUT_THE_OSCILLATORS = 0x01FFFFF3 };

/* What outlasts a reset. Flashing ends in a watchdog reset, so the reason starts as a timeout. */
static uint32_t scratch[SCRATCH_COUNT];

static void bite(void *unused G_GNUC_UNUSED)
{
    memcpy(scratch, &REG(&watchdog, SCRATCH), sizeof scratch);
    model_log("the watchdog resets the chip");
    cpu_request_chip_reset();
}

static event timeout = {.fire = bite};

static void reset(block *self)
{
    event_cancel(&timeout);
    memcpy(&REG(self, SCRATCH), scratch, sizeof scratch);
}

static void written(block *self, uint32_t offset, uint32_t before)
{
    if (!(REG(self, CTRL) & ENABLE)) {
        event_cancel(&timeout);
    } else if (offset == LOAD || (offset == CTRL && !(before & ENABLE))) {
        require_tick(TICK_WATCHDOG, "WATCHDOG");
        require((REG(&power_states, WDSEL) & ALL_BUT_THE_OSCILLATORS) == ALL_BUT_THE_OSCILLATORS,
                "WATCHDOG is enabled, but PSM WDSEL does not let it reset the whole chip");
        event_schedule(&timeout, REG(self, LOAD) * PS_PER_US);
    }
}

block watchdog = {
    .name = "WATCHDOG",
    .base = 0x400D8000,
    .has_aliases = true,
    .registers =
        (const register_spec[]){
            {"CTRL", CTRL, READ_WRITE, ENABLE | PAUSE_UNDER_DEBUG, PAUSE_UNDER_DEBUG},
            {"LOAD", LOAD, STROBE, 0xFFFFFF},
            {"REASON", REASON, READ_ONLY, 0, 1},
            {"SCRATCH", SCRATCH, READ_WRITE, UINT32_MAX, 0, SCRATCH_COUNT, 4},
            {0},
        },
    .reset = reset,
    .written = written,
};

block power_states = {
    .name = "PSM",
    .base = 0x40018000,
    .has_aliases = true,
    .registers = (const register_spec[]){{"WDSEL", WDSEL, READ_WRITE, 0x01FFFFFF}, {0}},
};
