/* What is special in an image from the user's own build. */
#pragma once

#include "image.h"

/* Marks it as one, and looks for FreeRTOS in it. */
void foreign_adopt(image *built);

/* Whether that is one of FreeRTOS's files. Like Pawl's own, reports leave them out. */
bool foreign_is_kernel_source(const image *built, const char *absolute_path);

/* For an image with no debug information. Its file is the address, and its line 0. */
location foreign_locate_by_symbol(const image *built, uint64_t address);
