/* The word that replays a finding. docs/architecture.md defines the format. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { TOKEN_VERSION = 2 };

typedef struct {
    unsigned version;
    char *target;    /* With its variant, as in targets.ini. */
    GArray *numbers; /* Of uint64_t. */
} token;

token *token_new(const char *target_name);
void token_add(token *word, uint64_t number);
char *token_write(const token *word);
token *token_read(const char *text, GError **error);

/* For numbers that make no sense to their target, and for a schedule that now ends otherwise. */
void token_set_foreign(GError **error);
void token_set_misfit(GError **error);

void token_free(token *word);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(token, token_free)
