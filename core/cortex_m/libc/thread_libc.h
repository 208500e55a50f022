/* A thread's copy of errno and of all other thread-local variables. */
#pragma once

#include <stddef.h>

size_t pawl_thread_locals_size(void);
void pawl_thread_locals_prepare(char *memory);
