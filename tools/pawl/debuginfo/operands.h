/* gcc gives an access to a plain variable the place of the operator or the call that uses it. In an
   expression of several lines, that may be another line than the variable's. */
#pragma once

#include "image.h"

/* The line of the source on which the access at `code` names the variable. It is 0 if that is
   unknown, as for no variable or in an optimised build. */
unsigned operand_line(const image *built, uint64_t code, const char *variable, bool is_write);
