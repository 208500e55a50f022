/* The firmware's ELF file. */
#pragma once

#include "memory.h"
#include "search/job.h"

#include <elfutils/libdw.h>
#include <glib.h>

/* Maps the flash, with the image in it. Refuses a file that is no image for that flash. */
void image_load(const char *path, memory_range flash);

/* For an image that is loaded in another way. */
void image_open(const char *path);

/* Maps and loads the models that run beside it. The second sets their variables anew. */
void image_load_models(const char *path);
void image_reload_models(void);

/* Once the board has mapped its RAM. */
void image_add_ram_functions(void);

/* Its code. Empty if there is none. */
memory_range image_function(const char *name);

/* The addresses of those whose names begin so. */
GArray *image_functions_named(const char *prefix);

/* For a look at a file before it is loaded. False if it is no ELF file. */
bool image_file_defines(const char *path, const char *name);

/* 0 if there is none. */
uint32_t image_symbol(const char *name);

/* The name of the function that starts there, or null. */
const char *image_function_at(uint32_t address);

/* For the code at that address. Null without debug information. */
Dwarf_CFI *image_unwind_tables(uint32_t address);

/* Null if it has none. */
Dwarf *image_debug_info(void);

code_owner image_code_owner(uint32_t address);
