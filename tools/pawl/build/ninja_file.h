/* The build.ninja of some firmware. It compiles the Nth file to N.o, and links `linked`. */
#pragma once

#include "target/firmware.h"
#include "target/target.h"

/* What a tool prints goes to OUTPUT.log, so that a warning shows on every run, not just the first.
 */
GString *ninja_file_of(const firmware *code, const target *chip);

bool ninja_file_can_hold(const firmware *code, GError **error);
