/* A YAML file, read with errors that name the line.

   The first error sticks, and every function takes a null node and then returns nothing. So a
   reader is straight-line code that checks for an error once, at its end. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "yaml_tree.h"

enum { DOCUMENT_SIZE_MAX = 32 << 20, DOCUMENT_KEYS_MAX = 32 };

typedef struct {
    const char *path;
    yaml_tree tree;
    GError *error;
} document;

/* Returns the root. Close the document even if that is null. */
node *document_open(document *doc, const char *path);
node *document_open_text(document *doc, const char *text); /* Its errors name no place. */
void document_close(document *doc);

void document_fail(document *doc, node *at, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for a cause of several lines, such as a compiler's. */
void document_fail_at_length(document *doc, node *at, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fails with "unknown <what> ...", and the near choice or else all of them. */
void document_fail_unknown(document *doc, node *at, const char *what, const char *const *choices);

unsigned node_line(node *at);
bool node_is_mapping(node *at);
bool node_is_list(node *at);

/* Keys and words match whatever their letter case, with `_` or a space for `-`. Returns the index
   of the match, or -1. */
int document_match(node *at, const char *const *choices);

/* Requires a mapping with none but these keys, each at most once. */
void document_keys(document *doc, node *mapping, const char *const *keys);
node *document_optional(document *doc, node *mapping, const char *key);
node *document_required(document *doc, node *mapping, const char *key);

/* The value of a key that has a second name. A mapping may have both, if they agree. */
node *document_either(document *doc, node *mapping, const char *key, const char *alias);

/* The number of a mapping's pairs; and of a list's items, of which there must be some. */
size_t document_pairs(document *doc, node *mapping, const char *what);
node *node_key(node *mapping, size_t index);
node *node_value(node *mapping, size_t index);
size_t document_items(document *doc, node *list, const char *what);

/* The same where one value may stand for a list of it. node_item takes either. */
size_t document_one_or_more(document *doc, node *value, const char *what);
node *node_item(node *list, size_t index);

/* Never null, and never empty unless there is an error. With a null `length`, the text may
   hold no null byte. */
const char *document_text(document *doc, node *scalar, size_t *length);
int document_word(document *doc, node *scalar, const char *what, const char *const *choices);
uint64_t document_number(document *doc, node *scalar, uint64_t least, uint64_t most);
uint64_t document_duration(document *doc, node *scalar);
uint64_t document_delay(document *doc, node *scalar);
uint64_t document_percent(document *doc, node *scalar);
