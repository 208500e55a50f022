#include "yaml_tree.h"

#include <yaml.h>

enum { DEPTH_MAX = 64 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)

typedef struct {
    yaml_tree *tree;
    bool has_root;
    GArray *orphans;     /* The children so far of the collections that are open. */
    GHashTable *anchors; /* From a name to a node. */
    unsigned depth;
    struct {
        yaml_event_t start;
        unsigned first_child;
    } open[DEPTH_MAX];
} composer;

/* Text that is copied from a web page has them, and YAML takes them for letters. */
static bool has_no_break_space(const char *bytes, size_t line)
{
    for (; line > 1 && strchr(bytes, '\n'); line--) {
        bytes = strchr(bytes, '\n') + 1;
    }
    return g_strstr_len(bytes, (gssize)strcspn(bytes, "\n"), "\u00a0") != NULL;
}

static char *explain(const yaml_parser_t *parser, const char *bytes, size_t *line)
{
    *line = parser->problem_mark.line + 1;
    GString *cause = g_string_new(parser->problem);
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset; i++) {
            *line += bytes[i] == '\n';
        }
        g_string_append(cause, "; save the file as UTF-8 text");
    } else if (parser->buffer.pointer[0] == '\t') {
        g_string_append(cause, ": YAML is indented with spaces, not tabs");
    } else if (has_no_break_space(bytes, *line) || has_no_break_space(bytes, *line - 1)) {
        g_string_append(cause, "; replace the no-break spaces here or just above with plain ones");
    } else if (parser->context) {
        g_string_append_printf(cause, ", %s from line %zu", parser->context,
                               parser->context_mark.line + 1);
    }
    return g_string_free(cause, false);
}

static void add(composer *self, node *complete, const yaml_char_t *anchor)
{
    if (anchor) {
        g_hash_table_insert(self->anchors, g_strdup((const char *)anchor),
                            g_memdup2(complete, sizeof *complete));
    }
    if (self->depth) {
        g_array_append_vals(self->orphans, complete, 1);
    } else if (complete->kind != NODE_SCALAR || complete->size) {
        self->tree->root = *complete;
        self->has_root = true;
    }
}

static void add_scalar(composer *self, const yaml_event_t *event)
{
    node scalar = {
        .kind = NODE_SCALAR,
        .text = g_string_chunk_insert_len(self->tree->texts, (const char *)event->data.scalar.value,
                                          (gssize)event->data.scalar.length),
        .size = (uint32_t)event->data.scalar.length,
        .line = (uint32_t)event->start_mark.line + 1,
        .end = (uint32_t)event->end_mark.index,
        .is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE,
    };
    add(self, &scalar, event->data.scalar.anchor);
}

static void close_collection(composer *self)
{
    yaml_event_t *start = &self->open[--self->depth].start;
    const unsigned first = self->open[self->depth].first_child;
    const unsigned count = self->orphans->len - first;
    void *children =
        count ? g_memdup2(&g_array_index(self->orphans, node, first), count * sizeof(node)) : NULL;
    g_ptr_array_add(self->tree->families, children);
    g_array_set_size(self->orphans, first);

    const bool is_list = start->type == YAML_SEQUENCE_START_EVENT;
    node collection = {.kind = is_list ? NODE_LIST : NODE_MAPPING,
                       .children = children,
                       .size = count,
                       .line = (uint32_t)start->start_mark.line + 1};
    add(self, &collection,
        is_list ? start->data.sequence_start.anchor : start->data.mapping_start.anchor);
    yaml_event_delete(start);
}

/* Returns null, or else what is wrong. It may take the event, and leave an empty one. */
static const char *compose(composer *self, yaml_event_t *event)
{
    const bool opens =
        event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT;
    const bool has_content = opens || event->type == YAML_ALIAS_EVENT ||
                             (event->type == YAML_SCALAR_EVENT && event->data.scalar.length);
    if (has_content && self->has_root) {
        return "a second document starts here; a file holds one scenario";
    }
    if (opens) {
        if (self->depth == DEPTH_MAX) {
            return "nested more than the limit of 64 deep";
        }
        self->open[self->depth].start = *event;
        self->open[self->depth++].first_child = self->orphans->len;
        *event = (yaml_event_t){0};
    } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
        close_collection(self);
    } else if (event->type == YAML_SCALAR_EVENT) {
        add_scalar(self, event);
    } else if (event->type == YAML_ALIAS_EVENT) {
        node *named = g_hash_table_lookup(self->anchors, event->data.alias.anchor);
        if (!named) {
            return "found undefined alias; what it names must have ended before it";
        }
        add(self, named, NULL);
    }
    return NULL;
}

static char *compose_all(composer *self, const char *bytes, size_t size, size_t *line)
{
    g_auto(yaml_parser_t) parser;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
    for (bool has_ended = false; !has_ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event)) {
            return explain(&parser, bytes, line);
        }
        has_ended = event.type == YAML_STREAM_END_EVENT;
        *line = event.start_mark.line + 1;
        const char *problem = compose(self, &event);
        yaml_event_delete(&event);
        if (problem) {
            return g_strdup(problem);
        }
    }
    *line = 1;
    return self->has_root ? NULL
                          : g_strdup("the file is empty; a scenario needs `firmware` and `steps`");
}

char *yaml_tree_parse(yaml_tree *tree, const char *bytes, size_t size, size_t *line)
{
    *tree = (yaml_tree){.texts = g_string_chunk_new(4096),
                        .families = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GArray) orphans = g_array_new(false, false, sizeof(node));
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    composer self = {.tree = tree, .orphans = orphans, .anchors = anchors};
    char *problem = compose_all(&self, bytes, size, line);
    while (self.depth) {
        yaml_event_delete(&self.open[--self.depth].start);
    }
    return problem;
}

void yaml_tree_clear(yaml_tree *tree)
{
    g_clear_pointer(&tree->texts, g_string_chunk_free);
    g_clear_pointer(&tree->families, g_ptr_array_unref);
}
