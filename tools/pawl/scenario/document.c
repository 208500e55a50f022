#include "document.h"

#include "base/quantity.h"
#include "base/text.h"

#include <inttypes.h>
#include <sys/stat.h>

static void fail_at_line(document *doc, size_t line, const char *cause, bool keeps_lines)
{
    if (!doc->error) {
        g_autofree char *printable = text_printable(cause, strlen(cause), keeps_lines);
        g_set_error_literal(&doc->error, PAWL_ERROR, 0, printable);
        if (doc->path) {
            g_prefix_error(&doc->error, "%s:%zu: ", doc->path, line);
        }
    }
}

void document_fail(document *doc, node *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at_line(doc, node_line(at), cause, false);
}

void document_fail_at_length(document *doc, node *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at_line(doc, node_line(at), cause, true);
}

static node *load(document *doc, const char *bytes, size_t size)
{
    size_t line;
    g_autofree char *problem = yaml_tree_parse(&doc->tree, bytes, size, &line);
    if (problem) {
        fail_at_line(doc, line, problem, false);
    }
    return problem ? NULL : &doc->tree.root;
}

node *document_open(document *doc, const char *path)
{
    *doc = (document){.path = path};
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > DOCUMENT_SIZE_MAX) {
        fail_at_line(doc, 1, "the file is larger than the limit of 32 MiB; use `repeat`", false);
        return NULL;
    }
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, &doc->error)) {
        return NULL;
    }
    return load(doc, bytes, size);
}

node *document_open_text(document *doc, const char *text)
{
    *doc = (document){0};
    return load(doc, text, strlen(text));
}

void document_close(document *doc)
{
    yaml_tree_clear(&doc->tree);
    g_clear_error(&doc->error);
}

unsigned node_line(node *at)
{
    return at ? at->line : 1;
}

bool node_is_mapping(node *at)
{
    return at && at->kind == NODE_MAPPING;
}

bool node_is_list(node *at)
{
    return at && at->kind == NODE_LIST;
}

static const char *scalar_text(node *at)
{
    return at && at->kind == NODE_SCALAR ? at->text : "";
}

static char fold(char character)
{
    return (char)(character == '_' || character == ' ' ? '-' : g_ascii_tolower(character));
}

/* YAML can spell one, and it would hide the rest of a C string. */
static bool has_null_byte(node *at)
{
    return at && at->kind == NODE_SCALAR && strlen(scalar_text(at)) < at->size;
}

int document_match(node *at, const char *const *choices)
{
    for (int index = 0; choices[index]; index++) {
        const char *text = scalar_text(at);
        const char *choice = choices[index];
        for (; *choice && fold(*text) == fold(*choice); text++) {
            choice++;
        }
        if (!*text && !*choice && !has_null_byte(at)) {
            return index;
        }
    }
    return -1;
}

void document_fail_unknown(document *doc, node *at, const char *what, const char *const *choices)
{
    const char *text = has_null_byte(at) ? document_text(doc, at, NULL) : scalar_text(at);
    const char *nearest = text_nearest(text, choices);
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    if (strchr(text, ':')) {
        document_fail(doc, at, "unknown %s `%.60s`; put a space after the colon", what, text);
    } else if (nearest) {
        document_fail(doc, at, "unknown %s `%.60s`; did you mean `%s`?", what, text, nearest);
    } else {
        document_fail(doc, at, "unknown %s `%.60s`; %s%s", what, text,
                      *all ? "the choices are " : "there are none", all);
    }
}

size_t document_pairs(document *doc, node *mapping, const char *what)
{
    if (mapping && !node_is_mapping(mapping)) {
        document_fail(doc, mapping, "expected %s", what);
    }
    return mapping && !doc->error ? mapping->size / 2 : 0;
}

node *node_key(node *mapping, size_t index)
{
    return &mapping->children[2 * index];
}

node *node_value(node *mapping, size_t index)
{
    return &mapping->children[2 * index + 1];
}

void document_keys(document *doc, node *mapping, const char *const *keys)
{
    if (mapping && !node_is_mapping(mapping)) {
        g_autofree char *all = g_strjoinv(", ", (char **)keys);
        document_fail(doc, mapping, "expected `key: value` pairs, with keys from: %s", all);
    }
    uint32_t seen = 0;
    for (size_t i = 0; i < document_pairs(doc, mapping, ""); i++) {
        node *key = node_key(mapping, i);
        const int index = document_match(key, keys);
        if (index < 0) {
            document_fail_unknown(doc, key, "key", keys);
        } else if (seen & 1U << index) {
            document_fail(doc, key, "`%s` is given twice", keys[index]);
        } else {
            seen |= 1U << index;
        }
    }
}

node *document_optional(document *doc, node *mapping, const char *key)
{
    for (size_t i = 0; node_is_mapping(mapping) && i < document_pairs(doc, mapping, ""); i++) {
        if (document_match(node_key(mapping, i), WORDS(key)) == 0) {
            return node_value(mapping, i);
        }
    }
    return NULL;
}

node *document_required(document *doc, node *mapping, const char *key)
{
    node *value = document_optional(doc, mapping, key);
    if (mapping && !value) {
        document_fail(doc, mapping, "`%s` is missing", key);
    }
    return value;
}

node *document_either(document *doc, node *mapping, const char *key, const char *alias)
{
    node *value = document_optional(doc, mapping, key);
    node *other = document_optional(doc, mapping, alias);
    if (value && other &&
        g_ascii_strcasecmp(document_text(doc, value, NULL), document_text(doc, other, NULL)) != 0) {
        document_fail(doc, other, "`%s` is another name for `%s`, but they differ; keep one", alias,
                      key);
    }
    return value ? value : other;
}

size_t document_items(document *doc, node *list, const char *what)
{
    const size_t count = node_is_list(list) ? list->size : 0;
    if (list && !count) {
        document_fail(doc, list, "expected a list of one or more %s", what);
    }
    return doc->error ? 0 : count;
}

size_t document_one_or_more(document *doc, node *value, const char *what)
{
    return node_is_list(value) ? document_items(doc, value, what) : value != NULL;
}

node *node_item(node *list, size_t index)
{
    return node_is_list(list) ? &list->children[index] : list;
}

const char *document_text(document *doc, node *scalar, size_t *length)
{
    const size_t size = scalar && scalar->kind == NODE_SCALAR ? scalar->size : 0;
    if (scalar && !size) {
        document_fail(
            doc, scalar, "%s",
            scalar->kind == NODE_SCALAR
                ? "the value is missing"
                : "expected a single value; put quotes around text with `: `, `[` or `{`");
    }
    if (length) {
        *length = size;
    } else if (has_null_byte(scalar)) {
        document_fail(doc, scalar, "a null byte follows `%.60s`; only serial text may hold one",
                      scalar_text(scalar));
    }
    return scalar_text(scalar);
}

int document_word(document *doc, node *scalar, const char *what, const char *const *choices)
{
    document_text(doc, scalar, NULL);
    const int index = document_match(scalar, choices);
    if (scalar && index < 0) {
        document_fail_unknown(doc, scalar, what, choices);
    }
    return MAX(index, 0);
}

uint64_t document_number(document *doc, node *scalar, uint64_t least, uint64_t most)
{
    const char *text = document_text(doc, scalar, NULL);
    uint64_t number = least;
    if (scalar && !quantity_whole(text, least, most, &number)) {
        document_fail(doc, scalar, "`%.60s` is not a whole number from %" PRIu64 " to %" PRIu64,
                      text, least, most);
    }
    return number;
}

static uint64_t read_quantity(document *doc, node *scalar, const char *what,
                              const char *(*parse)(const char *, uint64_t *))
{
    g_autofree char *text = g_strstrip(g_strdup(document_text(doc, scalar, NULL)));
    uint64_t value = 0;
    const char *problem = scalar ? parse(text, &value) : NULL;
    if (problem) {
        document_fail(doc, scalar, "the %s `%.60s` %s", what, text, problem);
    }
    return value;
}

uint64_t document_duration(document *doc, node *scalar)
{
    return read_quantity(doc, scalar, "duration", quantity_duration);
}

uint64_t document_delay(document *doc, node *scalar)
{
    return read_quantity(doc, scalar, "duration", quantity_delay);
}

uint64_t document_percent(document *doc, node *scalar)
{
    return read_quantity(doc, scalar, "share", quantity_percent);
}
