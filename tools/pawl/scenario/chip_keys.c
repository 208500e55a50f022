#include "chip_keys.h"

#include "elf/layout.h"
#include "target/declarations.h"

static const value_type firing_type = {
    "firing",
    .keys =
        KEYS({"line", TYPE(.most = DECLARED_LINES - 1), .is_required = true, .stands_alone = true},
             {"times", .type = TYPE(.least = 1, .most = DECLARED_TIMES_MAX)}),
};
const value_type irqs_type = {.any_of = ANY_OF(&firing_type, TYPE(.items = &firing_type))};

#define NUMBER "(0[xX][0-9a-fA-F]+|[0-9]+)"

static const value_type start_type = {
    .any_of = ANY_OF(TYPE(.most = LAYOUT_END - 1),
                     TYPE(.schema = "{'type': 'string', 'pattern': '^" NUMBER "$'}")),
};
static const value_type size_type = {
    .any_of =
        ANY_OF(TYPE(.least = 1, .most = DECLARED_MEMORY_MAX),
               TYPE(.schema = "{'type': 'string', 'pattern': '^" NUMBER " *([kKmM](i?[bB])?)?$'}")),
};
static const value_type region_type = {
    "region",
    .keys = KEYS({"start", &start_type, .is_required = true},
                 {"size", &size_type, .is_required = true}),
};
const value_type memory_type = {.any_of = ANY_OF(&region_type, TYPE(.items = &region_type))};

const value_type core_type = {.words = WORDS("m0+", "m3", "m4", "m23", "m33")};
const value_type priority_bits_type = {.least = 2, .most = 8};
const value_type clock_hz_type = {.least = 1, .most = DECLARED_HZ_MAX};

static const struct {
    const char *name;
    const value_type *pair; /* Its two values are joined as on the command line. */
} keys[DECLARED_KINDS] = {
    [DECLARED_IRQ] = {"irqs", &firing_type},  [DECLARED_MEMORY] = {"memory", &region_type},
    [DECLARED_FAIL_AT] = {"fail-at", NULL},   [DECLARED_MODEL] = {"models", NULL},
    [DECLARED_CORE] = {"core", NULL},         [DECLARED_PRIORITY_BITS] = {"priority-bits", NULL},
    [DECLARED_CLOCK_HZ] = {"clock-hz", NULL},
};

static char *text_of(document *doc, node *value, const value_type *pair)
{
    if (!pair) {
        return g_strdup(document_text(doc, value, NULL));
    }
    const fields parts = fields_read(doc, value, pair->keys);
    const char *first = document_text(doc, fields_get(&parts, pair->keys[0].name), NULL);
    node *second = node_is_mapping(value) ? fields_get(&parts, pair->keys[1].name) : NULL;
    return g_strconcat(first, second ? ":" : NULL, document_text(doc, second, NULL), NULL);
}

void chip_keys_read(GPtrArray *declarations, const fields *given, const char *folder)
{
    document *doc = given->doc;
    for (declared_kind kind = 0; kind < DECLARED_KINDS; kind++) {
        node *value = fields_get(given, keys[kind].name);
        const bool is_list = kind <= DECLARED_MODEL && node_is_list(value);
        for (size_t i = 0; i < (is_list ? document_items(doc, value, "values") : !!value); i++) {
            node *item = is_list ? node_item(value, i) : value;
            g_autofree char *text = text_of(doc, item, keys[kind].pair);
            g_autoptr(GError) error = NULL;
            if (!doc->error && !declarations_add(declarations, kind, text, folder, &error)) {
                document_fail(doc, item, "%s: %s", keys[kind].name, error->message);
            }
        }
    }
}
