/* How to search. The command line and a scenario's `explore` share these keys. */
#pragma once

#include "target/target.h"
#include "value_type.h"

#include <jansson.h>

typedef enum {
    SETTING_TIME,
    SETTING_EFFORT,
    SETTING_RANDOM,
    SETTING_SCHEDULES,
    SETTING_ATOMICITY,
    SETTING_INTERRUPTIONS,
    SETTING_PREEMPTIONS,
    SETTING_STALL,
    SETTING_ON_TIME,
    SETTING_UPTIME,
    SETTING_TYPICAL_FLASH,
    SETTING_PATIENCE,
    SETTING_UNTIL,
    SETTING_JOBS,
    SETTING_NO_REDUCTIONS,
    SETTING_AS_SHIPPED,
    SETTING_COUNT,
} setting;

#define SETTING_UNBOUNDED UINT64_MAX

/* Durations are in microseconds, and switches 0 or 1. Zero has nothing given. */
typedef struct {
    uint64_t values[SETTING_COUNT];
    bool is_given[SETTING_COUNT];
    char **targets; /* A scenario's alone: those that it names, or null. */
} settings;

/* What GLib's option parser fills in. */
typedef struct {
    char *texts[SETTING_COUNT];
    gboolean switches[SETTING_COUNT];
} settings_words;

void settings_add_options(GArray *entries, settings_words *words);

/* Frees the words. */
bool settings_from_words(settings *given, settings_words *words, GError **error);

/* Of `explore`. Its mapping is the schema's definition `search`, which the function returns. */
extern const value_type settings_type;
json_t *settings_schema(char **searchable_targets);

/* From `true`, `false` or a mapping. Returns whether the scenario asks to be explored. */
bool settings_read(settings *given, document *doc, node *value);

/* Whether `pawl run` must search on that target, as it must on all unless some are named. */
bool settings_has_target(const settings *own, const char *target_name);

/* Gives every setting its value: the command line's, or else the scenario's, or else the default.
 */
settings settings_resolve(const settings *command, const settings *own, bool has_steps);

/* One name, or a list of them. Null gives null. */
char **settings_read_targets(document *doc, node *value, target_choice choice);
json_t *settings_targets_schema(char **targets);
