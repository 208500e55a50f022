/* Tokens of format 1, whose steps are those of a search that Pawl no longer has. */
#pragma once

#include "explorer.h"

/* Searches again as that token's search did, and gives the token of what it finds. */
token *migration_renew(const scenario *test, const token *old, GError **error);
