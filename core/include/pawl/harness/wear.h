/* A search makes runs in which flash takes as long as its datasheet allows. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>

PAWL_BEGIN_DECLS

/* Unless it is null, it is asked as each write or erase begins. */
extern bool (*pawl_flash_is_worn)(bool erases);

PAWL_END_DECLS
