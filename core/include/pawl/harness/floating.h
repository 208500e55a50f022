/* An input that has no pull, and that a button or a step leaves open, may read either level. It
   reads low, and a search makes one run in which it reads high. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>

PAWL_BEGIN_DECLS

typedef struct {
    bool read_high;
    bool exist;
} pawl_floating;

extern pawl_floating pawl_floating_inputs;

PAWL_END_DECLS
