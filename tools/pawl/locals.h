/* Refuses firmware that has a local in scope at an await. Compilers catch only some of these: not
   arrays, structs, or locals whose address is taken. */
#pragma once

#include "image.h"

bool locals_check(const image *built, GError **error);
