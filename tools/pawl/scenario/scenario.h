/* One test: firmware, and the steps to play against it if there are any. */
#pragma once

#include "document.h"
#include "part.h"
#include "script.h"
#include "search_settings.h"
#include "target/firmware.h"

enum { SCENARIO_DEFAULT_BAUD = 115200 }; /* The Pico 2's. */

/* The code of an error whose message already starts with its place. */
enum { SCENARIO_ERROR_PLACED = 1 };

struct scenario {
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
    char **targets; /* That it is for; null for any. */
    uint32_t power_cuts;
    unsigned power_cuts_line; /* 0 unless the scenario's own file has that key. */
    bool asks_to_explore;
    settings explore;
    GStringChunk *texts;
    GError *error; /* Why it cannot run. */
};

extern const value_type scenario_type, pin_number_type, power_cuts_type;

/* None returns null: bad input is in the scenario's `error`. */
scenario *scenario_new(const char *path);
scenario *scenario_read(const char *path);
scenario *scenario_read_open(const char *path); /* It needs no `steps`. */
scenario *scenario_of_firmware(const GPtrArray *paths);

/* In place of the firmware that it names. */
void scenario_use_image(scenario *test, const char *path);

void scenario_free(scenario *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scenario, scenario_free)

/* Puts the test's place in front of an error from building or running it, unless that has one. */
void scenario_blame(const scenario *test, GError **error);

/* Whether the file is a header for scenarios to extend, and so no test. */
bool scenario_is_header(const char *path);

/* A path that the document gives, made absolute. */
char *scenario_resolve(const document *doc, const char *path);

/* "16", "GPIO16" or "GP16". */
unsigned scenario_read_pin_number(document *doc, node *pin);
