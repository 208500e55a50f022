/* The C library's list of loaded objects. Its structs keep their own alignment, which in 32 bits is
   not the chip's that the simulator is built with. */
#pragma once

#ifdef __i386__
#pragma pack(push, 4)
#endif
#include <link.h>
#ifdef __i386__
#pragma pack(pop)
#endif
