/* What is special in an image from the user's own build. */
#pragma once

#include "image.h"

/* Marks it as one, and looks for FreeRTOS in it. */
void foreign_adopt(image *built);

/* Whether that is one of FreeRTOS's files. Like Pawl's own, reports leave them out. */
bool foreign_is_kernel_source(const image *built, const char *absolute_path);

/* By its symbols; or null. */
const char *foreign_function_around(const image *built, uint64_t address);

/* For an image with no debug information. Its file is the address, and its line 0. */
location foreign_locate_by_symbol(const image *built, uint64_t address);

/* Which of all a thread's frames has called on the kernel. Where the kernel's code is not known, it
   is the thread's own function, or `outermost`. There must be some. */
unsigned foreign_own_frame(const image *built, const GArray *frames, const char *outermost);

/* That place in words: " at app.c:12, in `xQueueReceive`". Null if there is no frame. */
char *foreign_describe_place(const image *built, const GArray *frames, const char *outermost,
                             bool adds_kernels_line);
