/* Reads the options that every command with a TEST takes. */
#pragma once

#include "base/error.h"
#include "base/run_options.h"

/* `arguments` starts with the command's name. `own` are the command's further options. If only
   some common options make sense for it, `listed` names those, for its help. */
bool options_parse(options *common, char **arguments, const char *summary, const GOptionEntry *own,
                   const char *const *listed, GError **error);

/* For a command that takes nothing but --help. */
bool options_parse_none(char **arguments, const char *summary, GError **error);

void options_clear(options *common);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(options, options_clear)
