/* Builds firmware with ninja, in the user's cache folder. */
#pragma once

#include "target/firmware.h"
#include "target/target.h"

/* The same for firmware that builds to the same image. */
char *build_key(const firmware *code, const target *chip);

/* Returns the image's path. The compiler's warnings are added to `warnings`, and its errors go into
   `error`. */
char *build_firmware(const firmware *code, const target *chip, GString *warnings, GError **error);
