/* A YAML document as a tree. libyaml's own loader has no limit on depth, takes quadratic time on
   deep input and on anchors, and needs a kilobyte for a step. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAPPING } node_kind;

typedef const struct node {
    union {
        const char *text;            /* Of a scalar, with a null byte after it. */
        const struct node *children; /* A mapping's are a key, its value, a key, and so on. */
    };
    uint32_t size; /* In bytes, or in children. */
    uint32_t line;
    uint32_t end; /* Of a scalar: the characters of the file up to its end. */
    node_kind kind : 8;
    bool is_plain; /* A scalar without quotes. */
} node;

typedef struct {
    struct node root;
    GStringChunk *texts;
    GPtrArray *families;
} yaml_tree;

/* Returns null, or else what is wrong and in which line. Clear the tree in either case. */
char *yaml_tree_parse(yaml_tree *tree, const char *bytes, size_t size, size_t *line);
void yaml_tree_clear(yaml_tree *tree);
