/* A user's own flags for the compiler. */
#pragma once

#include "error.h"

/* Splits `text` as a shell would, and adds each flag as one word. The compiler runs in another
   folder, so a path is made absolute, from `folder` or else the current one. */
bool cflags_add(GPtrArray *flags, const char *text, const char *folder, GError **error);

/* A text that gives that one flag again. */
char *cflags_quote(const char *flag);

/* Whether the flag is a -D or a -I, which have keys and options of their own. */
bool cflags_is_plain(const char *flag);

/* False for a flag that only the other of C and C++ knows. */
bool cflags_suits(const char *flag, bool is_cxx);
