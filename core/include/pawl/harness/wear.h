/* A search makes one run in which flash takes as long as its datasheet allows. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>

PAWL_BEGIN_DECLS

typedef struct {
    bool is_worn;
    bool matters; /* Something has been written or erased. */
} pawl_wear;

extern pawl_wear pawl_flash_wear;

PAWL_END_DECLS
