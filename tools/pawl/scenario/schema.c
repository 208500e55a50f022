#include "schema.h"

#include "steps.h"
#include "target/target.h"

/* Returns a new object, and adds the named types that it refers to to the definitions. */
static json_t *schema_of(const value_type *type, json_t *definitions);

/* Takes `more`. */
static json_t *merge(json_t *schema, json_t *more)
{
    json_object_update(schema, more);
    json_decref(more);
    return schema;
}

static json_t *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    json_t *schema = json_loads(json, 0, NULL);
    g_assert(schema);
    return schema;
}

/* Draft 7 ignores whatever stands beside a reference. */
static json_t *with_summary(json_t *schema, const char *summary)
{
    if (!summary) {
        return schema;
    }
    const bool is_reference = json_object_get(schema, "$ref");
    return merge(json_pack("{s:s}", "description", summary),
                 is_reference ? json_pack("{s:[o]}", "allOf", schema) : schema);
}

static void append_to(json_t *schema, const char *keyword, json_t *item)
{
    if (!json_object_get(schema, keyword)) {
        json_object_set_new(schema, keyword, json_array());
    }
    json_array_append_new(json_object_get(schema, keyword), item);
}

static void require(json_t *mapping, const value_key *key)
{
    if (!key->alias && !key->unless) {
        append_to(mapping, "required", json_string(key->name));
        return;
    }
    json_t *choice = json_object();
    const char *const names[] = {key->name, key->alias, key->unless};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i]) {
            append_to(choice, "anyOf", json_pack("{s:[s]}", "required", names[i]));
        }
    }
    append_to(mapping, "allOf", choice);
}

static json_t *mapping_of(const value_key *keys, json_t *definitions)
{
    json_t *properties = json_object();
    json_t *mapping = json_pack("{s:s, s:o, s:b}", "type", "object", "properties", properties,
                                "additionalProperties", false);
    json_t *alone = NULL;
    for (const value_key *key = keys; key->name; key++) {
        json_t *value = with_summary(key->type ? schema_of(key->type, definitions) : json_object(),
                                     key->summary);
        json_object_set_new(properties, key->name, value);
        if (key->alias) {
            json_object_set(properties, key->alias, value);
        }
        if (key->is_required) {
            require(mapping, key);
        }
        alone = key->stands_alone ? value : alone;
    }
    return alone ? json_pack("{s:[O, o]}", "anyOf", alone, mapping) : mapping;
}

/* To an editor's YAML, a word such as `1` or `true` is a number or a boolean unless in quotes. */
static json_t *choice_of(const char *const *words)
{
    json_t *schema = json_object();
    for (; *words; words++) {
        json_t *unquoted = json_loads(*words, JSON_DECODE_ANY, NULL);
        if (unquoted) {
            append_to(schema, "enum", unquoted);
        }
        append_to(schema, "enum", json_string(*words));
    }
    return schema;
}

static json_t *shape_of(const value_type *type, json_t *definitions)
{
    if (type->keys) {
        return mapping_of(type->keys, definitions);
    }
    if (type->values) {
        return json_pack("{s:s, s:o}", "type", "object", "additionalProperties",
                         schema_of(type->values, definitions));
    }
    if (type->items) {
        return json_pack("{s:s, s:i, s:o}", "type", "array", "minItems", 1, "items",
                         schema_of(type->items, definitions));
    }
    if (type->words) {
        return choice_of(type->words);
    }
    if (type->most) {
        return json_pack("{s:s, s:I, s:I}", "type", "integer", "minimum", (json_int_t)type->least,
                         "maximum", (json_int_t)type->most);
    }
    json_t *schema = json_object();
    for (const value_type *const *each = type->any_of; each && *each; each++) {
        append_to(schema, "anyOf", schema_of(*each, definitions));
    }
    return schema;
}

static json_t *schema_of(const value_type *type, json_t *definitions)
{
    json_t *schema = merge(shape_of(type, definitions), parse(type->schema ?: "{}"));
    if (!type->name) {
        return schema;
    }
    const json_t *namesake = json_object_get(definitions, type->name);
    g_assert(!namesake || json_equal(namesake, schema));
    json_object_set_new(definitions, type->name, schema);
    return json_pack("{s:s+}", "$ref", "#/definitions/", type->name);
}

/* One action, and perhaps a label. */
static json_t *step_schema(json_t *definitions)
{
    json_t *actions = parse("{'name': {'description': 'A label.'}}");
    const step_descriptor *step;
    for (size_t i = 0; (step = steps_at(i)); i++) {
        json_object_set_new(actions, step->name,
                            with_summary(schema_of(&step->takes, definitions), step->summary));
    }
    return merge(json_pack("{s:s, s:o}", "type", "object", "properties", actions),
                 parse("{'additionalProperties': false, 'if': {'required': ['name']}, "
                       "'then': {'minProperties': 2, 'maxProperties': 2}, "
                       "'else': {'minProperties': 1, 'maxProperties': 1}}"));
}

json_t *schema_generate(GError **error)
{
    g_auto(GStrv) targets = target_names(TARGETS_SEARCHABLE, error);
    g_auto(GStrv) all_targets = targets ? target_names(TARGETS_ALL, error) : NULL;
    if (!all_targets) {
        return NULL;
    }
    json_t *definitions = json_object();
    json_t *schema =
        merge(parse("{'$schema': 'http://json-schema.org/draft-07/schema#', "
                    "'$comment': 'Written by `pawl schema`.', 'title': 'Pawl scenario'}"),
              schema_of(&scenario_type, definitions));
    json_object_set_new(definitions, "search", settings_schema(targets));
    json_object_set_new(definitions, "targets", settings_targets_schema(all_targets));
    json_object_set_new(definitions, "step", step_schema(definitions));
    json_object_set_new(schema, "definitions", definitions);
    return schema;
}
