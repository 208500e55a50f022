/* A search makes runs in which flash takes as long as its datasheet allows. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>

PAWL_BEGIN_DECLS

/* A W25Q32JV's typical times, and its longest. */
enum { PAWL_NOR_PROGRAM_US = 400, PAWL_NOR_ERASE_US = 45000 };
enum { PAWL_NOR_WORN_PROGRAM_US = 3000, PAWL_NOR_WORN_ERASE_US = 400000 };

/* Unless it is null, it is asked as each write or erase begins. */
extern bool (*pawl_flash_is_worn)(bool erases);

PAWL_END_DECLS
