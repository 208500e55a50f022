/* The C library has no hooks, so its functions on the firmware's memory are made here. */
#include "library.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

static unsigned char load(const void *address, const void *code)
{
    pawl_access_before(address, 1, false);
    pawl_access_after(address, 1, false, code);
    return *(const unsigned char *)address;
}

static void store(char *address, unsigned char byte, const void *code)
{
    pawl_access_before(address, 1, true);
    *address = (char)byte;
    pawl_access_after(address, 1, true, code);
}

size_t pawl_library_measure(const char *string, size_t limit, const void *code)
{
    size_t length = 0;
    while (length < limit && load(string + length, code)) {
        length++;
    }
    return length;
}

/* Returns the length, and does not end the copy unless the end lies within `limit`. */
static size_t copy_string(char *destination, const char *source, size_t limit, const void *code)
{
    for (size_t length = 0; length < limit; length++) {
        const unsigned char byte = load(source + length, code);
        store(destination + length, byte, code);
        if (!byte) {
            return length;
        }
    }
    return limit;
}

static int compare(const char *first, const char *second, size_t limit, bool ends_at_null,
                   const void *code)
{
    for (size_t i = 0; i < limit; i++) {
        const int byte = load(first + i, code);
        const int difference = byte - load(second + i, code);
        if (difference || (ends_at_null && !byte)) {
            return difference;
        }
    }
    return 0;
}

PAWL_WRAP(void *, memcpy, void *destination, const void *source, size_t size)
{
    if (PAWL_CALLED_BY_HARNESS) {
        return __real_memcpy(destination, source, size);
    }
    pawl_access_copy(destination, source, size, PAWL_CALLER_CODE);
    return destination;
}

PAWL_WRAP(void *, memmove, void *destination, const void *source, size_t size)
{
    if (PAWL_CALLED_BY_HARNESS) {
        return __real_memmove(destination, source, size);
    }
    pawl_access_copy(destination, source, size, PAWL_CALLER_CODE);
    return destination;
}

PAWL_WRAP(void *, memset, void *destination, int byte, size_t size)
{
    if (PAWL_CALLED_BY_HARNESS) {
        return __real_memset(destination, byte, size);
    }
    pawl_access_fill(destination, byte, size, PAWL_CALLER_CODE);
    return destination;
}

PAWL_WRAP(int, memcmp, const void *first, const void *second, size_t size)
{
    return PAWL_CALLED_BY_HARNESS ? __real_memcmp(first, second, size)
                                  : compare(first, second, size, false, PAWL_CALLER_CODE);
}

PAWL_WRAP(size_t, strlen, const char *string)
{
    return PAWL_CALLED_BY_HARNESS ? __real_strlen(string)
                                  : pawl_library_measure(string, SIZE_MAX, PAWL_CALLER_CODE);
}

size_t __wrap_strnlen(const char *string, size_t limit)
{
    return pawl_library_measure(string, limit, PAWL_CALLER_CODE);
}

void *__wrap_memchr(const void *bytes, int wanted, size_t size)
{
    for (const char *byte = bytes; size--; byte++) {
        if (load(byte, PAWL_CALLER_CODE) == (unsigned char)wanted) {
            return (void *)byte;
        }
    }
    return NULL;
}

int __wrap_strcmp(const char *first, const char *second)
{
    return compare(first, second, SIZE_MAX, true, PAWL_CALLER_CODE);
}

int __wrap_strncmp(const char *first, const char *second, size_t limit)
{
    return compare(first, second, limit, true, PAWL_CALLER_CODE);
}

char *__wrap_strcpy(char *destination, const char *source)
{
    copy_string(destination, source, SIZE_MAX, PAWL_CALLER_CODE);
    return destination;
}

char *__wrap_strncpy(char *destination, const char *source, size_t size)
{
    const size_t length = copy_string(destination, source, size, PAWL_CALLER_CODE);
    pawl_access_fill(destination + length, 0, size - length, PAWL_CALLER_CODE);
    return destination;
}

char *__wrap_strcat(char *destination, const char *source)
{
    char *end = destination + pawl_library_measure(destination, SIZE_MAX, PAWL_CALLER_CODE);
    copy_string(end, source, SIZE_MAX, PAWL_CALLER_CODE);
    return destination;
}

char *__wrap_strncat(char *destination, const char *source, size_t limit)
{
    char *end = destination + pawl_library_measure(destination, SIZE_MAX, PAWL_CALLER_CODE);
    store(end + copy_string(end, source, limit, PAWL_CALLER_CODE), 0, PAWL_CALLER_CODE);
    return destination;
}

/* ---- Functions that read a string in one step ---- */

/* Steps over the bytes first, so that whatever writes them is known to conflict. */
#define READS(string) pawl_library_measure(string, SIZE_MAX, PAWL_CALLER_CODE)

#define WRAP_READER(type, name, parameters, arguments)                                             \
    PAWL_WRAP(type, name, PAWL_UNWRAPPED parameters)                                               \
    {                                                                                              \
        READS(string);                                                                             \
        return __real_##name arguments;                                                            \
    }
#define PAWL_UNWRAPPED(...) __VA_ARGS__

WRAP_READER(char *, strchr, (const char *string, int wanted), (string, wanted))
WRAP_READER(char *, strrchr, (const char *string, int wanted), (string, wanted))
WRAP_READER(char *, strstr, (const char *string, const char *part), (string, part))
WRAP_READER(int, atoi, (const char *string), (string))
WRAP_READER(long, atol, (const char *string), (string))
WRAP_READER(long, strtol, (const char *string, char **end, int base), (string, end, base))
WRAP_READER(unsigned long, strtoul, (const char *string, char **end, int base), (string, end, base))
WRAP_READER(int, puts, (const char *string), (string))
WRAP_READER(int, fputs, (const char *string, FILE *file), (string, file))

/* ---- Formatting ---- */

/* Formats aside, and then stores a byte at a time. */
static int format_into(char *destination, size_t size, const char *format, va_list arguments,
                       const void *code)
{
    pawl_access_settle();
    va_list again;
    va_copy(again, arguments);
    int __real_vsnprintf(char *, size_t, const char *, va_list);
    const int length = __real_vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length >= 0 && size) {
        const size_t kept = (size_t)length < size ? (size_t)length + 1 : size;
        char *text = __builtin_alloca(kept);
        __real_vsnprintf(text, kept, format, arguments);
        for (size_t i = 0; i < kept; i++) {
            store(destination + i, (unsigned char)text[i], code);
        }
    }
    return length;
}

int __wrap_vsnprintf(char *destination, size_t size, const char *format, va_list arguments)
{
    return format_into(destination, size, format, arguments, PAWL_CALLER_CODE);
}

int __wrap_vsprintf(char *destination, const char *format, va_list arguments)
{
    return format_into(destination, SIZE_MAX, format, arguments, PAWL_CALLER_CODE);
}

int __wrap_snprintf(char *destination, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = format_into(destination, size, format, arguments, PAWL_CALLER_CODE);
    va_end(arguments);
    return length;
}

int __wrap_sprintf(char *destination, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = format_into(destination, SIZE_MAX, format, arguments, PAWL_CALLER_CODE);
    va_end(arguments);
    return length;
}

/* NOLINTEND(bugprone-reserved-identifier) */
