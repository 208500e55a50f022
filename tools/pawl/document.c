#include "document.h"

#include "quantity.h"
#include "text.h"

#include <inttypes.h>
#include <sys/stat.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)

static void fail_at_line(document *doc, size_t line, const char *cause)
{
    if (!doc->error) {
        g_autofree char *printable = text_printable(cause, strlen(cause), false);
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
    fail_at_line(doc, node_line(at), cause);
}

/* Text that is copied from a web page has them, and YAML takes them for letters. */
static bool has_no_break_space(const char *bytes, size_t line)
{
    for (; line > 1 && strchr(bytes, '\n'); line--) {
        bytes = strchr(bytes, '\n') + 1;
    }
    return g_strstr_len(bytes, (gssize)strcspn(bytes, "\n"), "\u00a0") != NULL;
}

static void fail_to_parse(document *doc, const yaml_parser_t *parser, const char *bytes)
{
    size_t line = parser->problem_mark.line + 1;
    g_autoptr(GString) cause = g_string_new(parser->problem);
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++) {
            line += bytes[i] == '\n';
        }
        g_string_append(cause, "; save the file as UTF-8 text");
    } else if (parser->buffer.pointer[0] == '\t') {
        g_string_append(cause, ": YAML is indented with spaces, not tabs");
    } else if (has_no_break_space(bytes, line) || has_no_break_space(bytes, line - 1)) {
        g_string_append(cause, "; replace the no-break spaces here or just above with plain ones");
    } else if (parser->context) {
        g_string_append_printf(cause, ", %s from line %zu", parser->context,
                               parser->context_mark.line + 1);
    }
    fail_at_line(doc, line, cause->str);
}

/* A pass of its own, as libyaml's loader has no limit and takes quadratic time on deep input. */
static void check_shape(document *doc, const char *bytes, size_t size)
{
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
    unsigned depth = 0;
    unsigned roots = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT && !doc->error;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            fail_to_parse(doc, &parser, bytes);
            return;
        }
        type = event.type;
        const bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
        const bool has_text = type == YAML_SCALAR_EVENT && event.data.scalar.length;
        if (depth == 0 && (opens || has_text) && ++roots > 1) {
            fail_at_line(doc, event.start_mark.line + 1,
                         "a second document starts here; a file holds one scenario");
        }
        depth += opens;
        depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
        if (depth > DOCUMENT_DEPTH_MAX) {
            fail_at_line(doc, event.start_mark.line + 1, "nested more than the limit of 64 deep");
        }
        yaml_event_delete(&event);
    }
    if (!roots) {
        fail_at_line(doc, 1, "the file is empty; a scenario needs `firmware` and `steps`");
    }
}

static node *load(document *doc, const char *bytes, size_t size)
{
    check_shape(doc, bytes, size);

    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
    if (!doc->error && !yaml_parser_load(&parser, &doc->yaml)) {
        fail_to_parse(doc, &parser, bytes);
    }
    return doc->error ? NULL : yaml_document_get_root_node(&doc->yaml);
}

node *document_open(document *doc, const char *path)
{
    *doc = (document){.path = path};
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > DOCUMENT_SIZE_MAX) {
        fail_at_line(doc, 1, "the file is larger than the limit of 32 MiB; use `repeat`");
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
    yaml_document_delete(&doc->yaml);
    g_clear_error(&doc->error);
}

unsigned node_line(node *at)
{
    return at ? (unsigned)at->start_mark.line + 1 : 1;
}

bool node_is_mapping(node *at)
{
    return at && at->type == YAML_MAPPING_NODE;
}

bool node_is_list(node *at)
{
    return at && at->type == YAML_SEQUENCE_NODE;
}

static const char *scalar_text(node *at)
{
    return at && at->type == YAML_SCALAR_NODE ? (const char *)at->data.scalar.value : "";
}

static char fold(char character)
{
    return (char)(character == '_' || character == ' ' ? '-' : g_ascii_tolower(character));
}

/* YAML can spell one, and it would hide the rest of a C string. */
static bool has_null_byte(node *at)
{
    return at && at->type == YAML_SCALAR_NODE && strlen(scalar_text(at)) < at->data.scalar.length;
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
    return mapping && !doc->error
               ? (size_t)(mapping->data.mapping.pairs.top - mapping->data.mapping.pairs.start)
               : 0;
}

node *document_key(document *doc, node *mapping, size_t index)
{
    return yaml_document_get_node(&doc->yaml, mapping->data.mapping.pairs.start[index].key);
}

node *document_value(document *doc, node *mapping, size_t index)
{
    return yaml_document_get_node(&doc->yaml, mapping->data.mapping.pairs.start[index].value);
}

void document_keys(document *doc, node *mapping, const char *const *keys)
{
    if (mapping && !node_is_mapping(mapping)) {
        g_autofree char *all = g_strjoinv(", ", (char **)keys);
        document_fail(doc, mapping, "expected `key: value` pairs, with keys from: %s", all);
    }
    uint32_t seen = 0;
    for (size_t i = 0; i < document_pairs(doc, mapping, ""); i++) {
        node *key = document_key(doc, mapping, i);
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
        if (document_match(document_key(doc, mapping, i), WORDS(key)) == 0) {
            return document_value(doc, mapping, i);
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

size_t document_items(document *doc, node *list, const char *what)
{
    const size_t count =
        node_is_list(list)
            ? (size_t)(list->data.sequence.items.top - list->data.sequence.items.start)
            : 0;
    if (list && !count) {
        document_fail(doc, list, "expected a list of one or more %s", what);
    }
    return doc->error ? 0 : count;
}

node *document_item(document *doc, node *list, size_t index)
{
    return yaml_document_get_node(&doc->yaml, list->data.sequence.items.start[index]);
}

const char *document_text(document *doc, node *scalar, size_t *length)
{
    const size_t size = scalar && scalar->type == YAML_SCALAR_NODE ? scalar->data.scalar.length : 0;
    if (scalar && !size) {
        document_fail(
            doc, scalar, "%s",
            scalar->type == YAML_SCALAR_NODE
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
    const bool is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    uint64_t number = least;
    if (scalar && !g_ascii_string_to_unsigned(is_hex ? text + 2 : text, is_hex ? 16 : 10, least,
                                              most, &number, NULL)) {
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

uint64_t document_percent(document *doc, node *scalar)
{
    return read_quantity(doc, scalar, "share", quantity_percent);
}
