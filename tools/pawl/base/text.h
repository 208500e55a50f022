/* Text for people. The caller frees what these return. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Valid UTF-8 with control characters and stray bytes written as escapes, so that it is safe in a
   terminal and in XML. */
char *text_printable(const char *bytes, size_t length, bool keep_lines);

/* The same for a string, on one line. */
char *text_one_line(const char *string);

/* On one line too, in double quotes, and with backslashes doubled. */
char *text_quoted(const char *bytes, size_t length);

/* `number / scale`, exactly, and then the unit. The scale is a power of ten. */
char *text_decimal(uint64_t number, uint64_t scale, const char *unit);

/* Exact, in the largest unit that suits: "250 us", "1.5 ms", "2 h 0 min 3.25 s". */
char *text_duration(uint64_t us);

/* Relative to the working directory if it lies below it. */
char *text_path(const char *path);

/* That line of a file without its indentation, or NULL. */
char *text_source_line(const char *path, unsigned line);

/* The choice nearest to a mistyped word, or NULL if none is near. Not to be freed. */
const char *text_nearest(const char *word, const char *const *choices);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
