/* One test: firmware, and the steps to play against it if there are any. */
#pragma once

#include "document.h"
#include "script.h"
#include "search_settings.h"
#include "target/firmware.h"

enum { SCENARIO_DEFAULT_BAUD = 115200 }; /* The Pico 2's. */

typedef struct {
    char *name;
    unsigned pin;
    bool is_button;
    bool active_level;
} part;

typedef struct {
    char *name;
    char *path; /* Of the scenario, or of the first file of plain firmware. */
    firmware firmware;
    unsigned firmware_line; /* 0 for plain firmware. */
    GArray *parts;
    uint64_t start_us;
    uint32_t baud; /* 0 if output takes no time. */
    GArray *limits;
    GArray *script; /* Empty for plain firmware. */
    bool is_open;   /* More steps may come while it runs. */
    bool asks_to_explore;
    settings explore;
    GStringChunk *texts;
    GError *error; /* Why it cannot run. */
} scenario;

extern const value_type scenario_type, pin_number_type;

/* None returns null: bad input is in the scenario's `error`. */
scenario *scenario_new(const char *path);
scenario *scenario_read(const char *path);
scenario *scenario_read_open(const char *path); /* It needs no `steps`. */
scenario *scenario_of_firmware(const GPtrArray *paths);

/* In place of the firmware that it names. */
void scenario_use_image(scenario *test, const char *path);

void scenario_free(scenario *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scenario, scenario_free)

/* Puts the test's place in front of an error from building or running it. */
void scenario_blame(const scenario *test, GError **error);

/* The part with that name, whatever its letter case, or on that pin; or NULL. */
const part *scenario_part_named(const scenario *test, node *name);
const part *scenario_part_on(const scenario *test, uint64_t pin);

/* "16", "GPIO16" or "GP16". */
unsigned scenario_read_pin_number(document *doc, node *pin);
