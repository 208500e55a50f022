/* Type checks for primitives that are laid out like a channel: an untyped head named `channel`,
   and an array of `slots`. A pointer to the wrong struct would otherwise draw only a warning. */
#pragma once

#include <pawl/channel.h>

/* `pointer`, which compiles only if it points to that type. */
#define PAWL_EXACTLY(type, pointer) _Generic((pointer), type * : (pointer))

/* The head, which must have that type, and the layout. */
#define PAWL_CHANNEL_PARTS_OF(type, object)                                                        \
    (__typeof__(PAWL_EXACTLY(type, &(object)->channel)))PAWL_CHANNEL_PARTS(object)
