/* Comes before all code with the explorer's hooks. Compilers expand these builtins without a hook,
   so they become the library's functions, which the explorer replaces. */
#pragma once

void *pawl_hooked_memmove(void *, const void *, __SIZE_TYPE__) __asm__("__tsan_memmove");
void *pawl_hooked_memset(void *, int, __SIZE_TYPE__) __asm__("__tsan_memset");

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __builtin_memcpy pawl_hooked_memmove
#define __builtin_memmove pawl_hooked_memmove
#define __builtin_memset pawl_hooked_memset
/* NOLINTEND(bugprone-reserved-identifier) */
