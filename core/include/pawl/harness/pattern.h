/* Patterns for a line of text. `?` is any byte, `*` any run of them, and `{LEAST..MOST}` a decimal
   number in that range, of which either end may be left out. `\` makes the next byte plain. */
#pragma once

#include <pawl/harness/protocol.h>

PAWL_BEGIN_DECLS

/* Says what is wrong with it, or gives null. */
const char *pawl_pattern_check(pawl_text pattern);

/* Whether a sound pattern matches the whole line. */
bool pawl_pattern_matches(pawl_text pattern, pawl_text line);

PAWL_END_DECLS
