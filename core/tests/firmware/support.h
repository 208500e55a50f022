/* What the firmware tests share. They run unchanged on every target, also where code takes time. */
#pragma once

#include <pawl/pawl.h>
#include <pawl/test.h>

#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static struct {
    size_t length;
    char marks[64];
} journal;

/* Records that something happened. Safe in handlers. */
static inline void note(int mark)
{
    const uint32_t state = pawl_critical_enter();
    PAWL_ASSERT(journal.length + 1 < sizeof journal.marks);
    journal.marks[journal.length++] = (char)mark;
    pawl_critical_exit(state);
}

/* Whether exactly these marks were noted since the last call. */
static inline bool noted(const char *expected)
{
    const uint32_t state = pawl_critical_enter();
    journal.marks[journal.length] = '\0';
    journal.length = 0;
    const bool matches = strcmp(journal.marks, expected) == 0;
    if (!matches) {
        printf("noted \"%s\"\n", journal.marks);
    }
    pawl_critical_exit(state);
    return matches;
}

static inline pawl_instant in_ms(uint64_t count)
{
    return pawl_after(pawl_now(), pawl_ms(count));
}

/* Not early, and at most 1 ms late. */
static inline bool on_time(pawl_instant deadline)
{
    return pawl_reached(deadline) && pawl_elapsed(deadline).us <= 1000;
}

static inline void start_line(unsigned line, void (*handler)(void), unsigned priority)
{
    pawl_irq_attach(line, handler, priority);
    pawl_irq_enable(line);
}
