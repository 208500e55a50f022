#include "limit.h"

const char *const measure_names[] = {[PAWL_MEASURE_LATENCY] = "latency",
                                     [PAWL_MEASURE_MASKED] = "masked",
                                     [PAWL_MEASURE_STACK] = "stack",
                                     NULL};

static const value_type limit_type = {"limit", .most = UINT32_MAX};
static const value_type latency_type = {.any_of = ANY_OF(&limit_type, TYPE(.values = &limit_type))};

const value_type limits_type = {
    .keys = KEYS({"latency", .type = &latency_type}, {"masked", .type = &limit_type},
                 {"stack", .type = &limit_type}),
};

static void add_limit(scenario *test, document *doc, pawl_measure_kind kind, const char *task,
                      node *most)
{
    const limit_entry limit = {kind, task ? g_string_chunk_insert(test->texts, task) : NULL,
                               value_number(doc, most, &limit_type), node_line(most)};
    g_array_append_val(test->limits, limit);
}

void limits_read(scenario *test, document *doc, node *limits)
{
    const fields given = fields_read(doc, limits, limits_type.keys);
    for (pawl_measure_kind kind = 0; measure_names[kind]; kind++) {
        node *value = fields_get(&given, measure_names[kind]);
        if (kind == PAWL_MEASURE_LATENCY && node_is_mapping(value)) {
            for (size_t i = 0; i < document_pairs(doc, value, ""); i++) {
                add_limit(test, doc, kind, document_text(doc, node_key(value, i), NULL),
                          node_value(value, i));
            }
        } else if (value) {
            add_limit(test, doc, kind, NULL, value);
        }
    }
}
