/* Output becomes a step at the next hook: see link.c. Two calls in a row have no hook between them,
   so each first completes the one before. */
#include "library.h"

#include <stdarg.h>

/* Not from <stdio.h>, which may define some of these inline. */
typedef struct stream FILE;
extern FILE *stdout;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

#define WRAP_WRITER(type, name, arguments, ...)                                                    \
    PAWL_WRAP(type, name, __VA_ARGS__)                                                             \
    {                                                                                              \
        pawl_access_settle();                                                                      \
        return __real_##name arguments;                                                            \
    }

WRAP_WRITER(int, putchar, (character), int character)
WRAP_WRITER(int, putc, (character, file), int character, FILE *file)
WRAP_WRITER(int, fputc, (character, file), int character, FILE *file)
WRAP_WRITER(int, vfprintf, (file, format, values), FILE *file, const char *format, va_list values)

/* These cannot pass a call on, so they are weak, and give way to the firmware's own. */

__attribute__((weak)) int vprintf(const char *format, va_list values)
{
    return __wrap_vfprintf(stdout, format, values);
}

__attribute__((weak)) int printf(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = __wrap_vfprintf(stdout, format, values);
    va_end(values);
    return length;
}

__attribute__((weak)) int fprintf(FILE *file, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int length = __wrap_vfprintf(file, format, values);
    va_end(values);
    return length;
}

PAWL_WRAP(size_t, fwrite, const void *bytes, size_t size, size_t count, FILE *file)
{
    if (!PAWL_CALLED_BY_HARNESS) {
        pawl_access_before(bytes, size * count, false);
    }
    return __real_fwrite(bytes, size, count, file);
}

/* NOLINTEND(bugprone-reserved-identifier) */
