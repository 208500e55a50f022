#include "value_type.h"

#define DECIMAL "([0-9]+[.]?[0-9]*|[.][0-9]+)"

/* Zero needs no unit. */
#define QUANTITY(sign, units)                                                                      \
    ANY_OF(TYPE(.schema = "{'type': 'string', 'pattern': '^" sign "(" DECIMAL " *(" units          \
                          ")|0+[.]?0*)$'}"),                                                       \
           TYPE(.schema = "{'const': 0}"))

const value_type word_type = {
    "word",
    .schema = "{'type': ['string', 'number', 'boolean'], 'minLength': 1}",
};

const value_type duration_type = {"duration", .any_of = QUANTITY("", "ns|us|µs|μs|ms|s|min|h")};
const value_type rate_type = {"rate", .any_of = QUANTITY("", "Hz|kHz|MHz")};
const value_type voltage_type = {"voltage", .any_of = QUANTITY("-?", "V|mV|uV")};

const value_type percentage_type = {
    "percentage",
    .schema = "{'type': 'string', 'pattern': '^" DECIMAL " *%$'}",
};

fields fields_read(document *doc, node *value, const value_key *keys)
{
    const char *names[DOCUMENT_KEYS_MAX + 1] = {NULL};
    size_t count = 0;
    bool may_stand_alone = false;
    for (const value_key *key = keys; key->name; key++) {
        g_assert(count + 2 <= DOCUMENT_KEYS_MAX);
        names[count++] = key->name;
        if (key->alias) {
            names[count++] = key->alias;
        }
        may_stand_alone |= key->stands_alone;
    }
    if (node_is_mapping(value) || !may_stand_alone) {
        document_keys(doc, value, names);
    }
    return (fields){doc, value, keys};
}

node *fields_get(const fields *from, const char *name)
{
    const value_key *key = from->keys;
    while (key->name && !g_str_equal(key->name, name)) {
        key++;
    }
    g_assert(key->name);

    document *doc = from->doc;
    if (key->stands_alone && !node_is_mapping(from->value)) {
        return from->value;
    }
    node *value = key->alias ? document_either(doc, from->value, name, key->alias)
                             : document_optional(doc, from->value, name);
    if (value || !key->is_required ||
        (key->unless && document_optional(doc, from->value, key->unless))) {
        return value;
    }
    return document_required(doc, from->value, name);
}

uint64_t value_number(document *doc, node *scalar, const value_type *type)
{
    return document_number(doc, scalar, type->least, type->most);
}
