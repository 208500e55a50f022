/* Explains those errors of gcc and clang that do not name their cause. */
#pragma once

#include "target/target.h"

/* A line to put behind the logs; or an empty text. */
const char *hint_for(const char *logs, const target *chip);
