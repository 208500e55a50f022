/* Refuses firmware for what compilers catch only in part: a local in scope at an await (they miss
   arrays, structs, and locals whose address is taken), and a value too wide for the chip to send.
 */
#pragma once

#include "image.h"

bool locals_check(const image *built, GError **error);
