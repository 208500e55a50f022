/* A search makes runs in which flash takes as long as its datasheet allows. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>
#include <stdint.h>

PAWL_BEGIN_DECLS

/* Unless it is null, it is asked as each write or erase begins. It is told how long a worn
   erase would take, or 0; and whether no code can run meanwhile. */
extern bool (*pawl_flash_is_worn)(uint32_t erase_us, bool blocks);

PAWL_END_DECLS
