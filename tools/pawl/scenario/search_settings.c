#include "search_settings.h"

#include "base/quantity.h"

/* A BOUND is a duration, or the word `any`. */
typedef enum { SWITCH, NUMBER, DURATION, BOUND } setting_type;

enum {
    /* As when other handlers pile up, or a page of flash is written. */
    STALL_US = 1000,
    /* About 15,000 cycles. A scenario's steps judge times, and must allow for this. */
    SCENARIO_STALL_US = 100,
    JOBS_MAX = 256,
};

static const struct {
    const char *key;
    setting_type type;
    uint64_t least, most, usual;
    const char *help;
} rules[SETTING_COUNT] = {
    [SETTING_TIME] = {"time", DURATION, 1, 0, 2 * G_TIME_SPAN_MINUTE,
                      "Stop a search that is not complete after so long (default: 2min)"},
    [SETTING_EFFORT] = {"effort", NUMBER, 0, 1000000000, 200,
                        "Millions of instructions for widening a complete search (default: 200)"},
    [SETTING_RANDOM] = {"random", SWITCH,
                        .help = "Sample schedules, for a space too large to exhaust"},
    [SETTING_SCHEDULES] = {"schedules", NUMBER, 1, INT64_MAX, SETTING_UNBOUNDED,
                           "Stop each search after so many schedules"},
    [SETTING_ATOMICITY] = {"atomicity", SWITCH,
                           .help = "List accesses that a handler or a thread can come between"},
    [SETTING_INTERRUPTIONS] = {"interruptions", NUMBER, 0, INT32_MAX, SETTING_UNBOUNDED,
                               "Search only schedules with at most so many"},
    [SETTING_PREEMPTIONS] = {"preemptions", NUMBER, 0, INT32_MAX, 2,
                             "Preempt at most so often (default: as often as the effort allows)"},
    [SETTING_STALL] = {"stall", BOUND, 0, 0, STALL_US,
                       "Time that may pass while code runs, or `any` (default: 1ms; with steps, "
                       "100us)"},
    [SETTING_ON_TIME] = {"on-time", SWITCH, .help = "Move no stimulus further than --stall"},
    [SETTING_UPTIME] = {"uptime", BOUND, 0, 0, SETTING_UNBOUNDED,
                        "The longest that the firmware runs without a reset (default: any)"},
    [SETTING_TYPICAL_FLASH] = {"typical-flash", SWITCH,
                               .help = "Do not try flash that is as slow as its datasheet allows"},
    [SETTING_PATIENCE] = {"patience", NUMBER, 1, 10000, 16,
                          "The least horizon, in sleeps or turns of a loop (default: 16)"},
    [SETTING_UNTIL] = {"until", DURATION, 1, 0, 0,
                       "End each schedule of plain firmware at this virtual time"},
    [SETTING_JOBS] = {"jobs", NUMBER, 1, JOBS_MAX, 0,
                      "Search in so many processes (default: one for each core)"},
    [SETTING_NO_REDUCTIONS] = {"no-reductions", SWITCH,
                               .help = "Run every schedule, even those that must end alike"},
    [SETTING_AS_SHIPPED] = {"as-shipped", SWITCH,
                            .help = "Search only the build that ships, and no unoptimised one"},
};

void settings_add_options(GArray *entries, settings_words *words)
{
    for (setting i = 0; i < SETTING_COUNT; i++) {
        const bool is_switch = rules[i].type == SWITCH;
        const GOptionEntry entry = {
            .long_name = rules[i].key,
            .arg = is_switch ? G_OPTION_ARG_NONE : G_OPTION_ARG_STRING,
            .arg_data = is_switch ? (void *)&words->switches[i] : (void *)&words->texts[i],
            .description = rules[i].help,
            .arg_description = (const char *[]){NULL, "N", "DURATION", "DURATION"}[rules[i].type],
        };
        g_array_append_val(entries, entry);
    }
}

static bool read_text(setting which, const char *text, uint64_t *value, GError **error)
{
    if (rules[which].type == NUMBER) {
        return g_ascii_string_to_unsigned(text, 10, rules[which].least, rules[which].most, value,
                                          error);
    }
    if (rules[which].type == BOUND && !g_ascii_strcasecmp(text, "any")) {
        *value = SETTING_UNBOUNDED;
        return true;
    }
    const char *problem = quantity_duration(text, value);
    if (!problem && *value < rules[which].least) {
        problem = "it must be more than 0";
    }
    return !problem || fail(error, "`%s` will not do as %sa duration: %s", text,
                            rules[which].type == BOUND ? "`any` or " : "", problem);
}

bool settings_from_words(settings *given, settings_words *words, GError **error)
{
    bool is_good = true;
    for (setting i = 0; i < SETTING_COUNT; i++) {
        g_autofree char *text = g_steal_pointer(&words->texts[i]);
        given->is_given[i] = text || words->switches[i];
        given->values[i] = (uint64_t)words->switches[i];
        if (is_good && text && !read_text(i, text, &given->values[i], error)) {
            g_prefix_error(error, "%s: --%s: ", g_get_prgname(), rules[i].key);
            is_good = false;
        }
    }
    return is_good;
}

static bool read_switch(document *doc, node *value)
{
    return document_word(doc, value, "value", WORDS("false", "true")) == 1;
}

char **settings_read_targets(document *doc, node *value, target_choice choice)
{
    if (!value) {
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) known = target_names(choice, &error);
    if (!known) {
        document_fail(doc, value, "%s", error->message);
        return NULL;
    }
    g_autoptr(GStrvBuilder) named = g_strv_builder_new();
    const char *what = choice == TARGETS_ALL ? "target" : "target to search on";
    for (size_t i = 0; i < document_one_or_more(doc, value, "targets"); i++) {
        const int index = document_word(doc, node_item(value, i), what, (const char **)known);
        g_strv_builder_add(named, known[index]);
    }
    return g_strv_builder_end(named);
}

bool settings_has_target(const settings *own, const char *target_name)
{
    return !own->targets || g_strv_contains((const char **)own->targets, target_name);
}

const value_type settings_type = {
    .schema = "{'anyOf': [{'type': 'boolean'}, {'$ref': '#/definitions/search'}]}",
};

static json_t *schema_of(setting which)
{
    if (rules[which].type == NUMBER) {
        return json_pack("{s:s, s:I, s:I}", "type", "integer", "minimum",
                         (json_int_t)rules[which].least, "maximum", (json_int_t)rules[which].most);
    }
    if (rules[which].type == BOUND) {
        return json_pack("{s:[{s:s}, {s:s}]}", "anyOf", "$ref", "#/definitions/duration", "const",
                         "any");
    }
    return rules[which].type == SWITCH ? json_pack("{s:s}", "type", "boolean")
                                       : json_pack("{s:s}", "$ref", "#/definitions/duration");
}

json_t *settings_targets_schema(char **targets)
{
    json_t *names = json_array();
    for (char **name = targets; *name; name++) {
        json_array_append_new(names, json_string(*name));
    }
    return json_pack("{s:[{s:O}, {s:s, s:i, s:{s:o}}]}", "anyOf", "enum", names, "type", "array",
                     "minItems", 1, "items", "enum", names);
}

json_t *settings_schema(char **searchable_targets)
{
    json_t *keys = json_object();
    for (setting i = 0; i < SETTING_COUNT; i++) {
        json_object_set_new(keys, rules[i].key, schema_of(i));
    }
    json_object_set_new(keys, "targets", settings_targets_schema(searchable_targets));
    return json_pack("{s:s, s:o, s:b}", "type", "object", "properties", keys,
                     "additionalProperties", false);
}

bool settings_read(settings *given, document *doc, node *value)
{
    if (!node_is_mapping(value)) {
        return value && read_switch(doc, value);
    }
    const char *keys[SETTING_COUNT + 2] = {[SETTING_COUNT] = "targets"};
    for (setting i = 0; i < SETTING_COUNT; i++) {
        keys[i] = rules[i].key;
    }
    document_keys(doc, value, keys);
    given->targets =
        settings_read_targets(doc, document_optional(doc, value, "targets"), TARGETS_SEARCHABLE);
    for (setting i = 0; i < SETTING_COUNT; i++) {
        node *field = document_optional(doc, value, rules[i].key);
        g_autoptr(GError) error = NULL;
        given->is_given[i] = field;
        if (field && rules[i].type == SWITCH) {
            given->values[i] = read_switch(doc, field);
        } else if (field &&
                   !read_text(i, document_text(doc, field, NULL), &given->values[i], &error)) {
            document_fail(doc, field, "%s: %s", rules[i].key, error->message);
        }
    }
    return true;
}

settings settings_resolve(const settings *command, const settings *own, bool has_steps)
{
    settings all = {0};
    for (setting i = 0; i < SETTING_COUNT; i++) {
        const uint64_t usual = i == SETTING_STALL && has_steps ? SCENARIO_STALL_US
                               : i == SETTING_JOBS ? MIN(g_get_num_processors(), JOBS_MAX)
                                                   : rules[i].usual;
        all.is_given[i] = command->is_given[i] || own->is_given[i];
        all.values[i] = command->is_given[i] ? command->values[i]
                        : own->is_given[i]   ? own->values[i]
                                             : usual;
    }
    return all;
}
