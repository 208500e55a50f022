/* What the harness adds to the C library's streams. */
#pragma once

#include <pawl/detail/compiler.h>

PAWL_BEGIN_DECLS

/* The console has refused a byte. This may let time pass until it is worth trying again. */
void pawl_libc_await_transmitter(void);

PAWL_END_DECLS
