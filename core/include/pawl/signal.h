/* A signal holds at most one value, and a newer one replaces it: for state, not for a stream.

       static PAWL_SIGNAL(uint16_t) temperature;

   Zero is an empty signal. Any number of tasks may wait; each value goes to the first of them. */
#pragma once

#include <pawl/element.h>
#include <pawl/waiter.h>

#define PAWL_SIGNAL(type)                                                                          \
    union {                                                                                        \
        pawl_signal signal;                                                                        \
        struct { /* A small value goes into the padding. */                                        \
            char head[offsetof(pawl_signal, full) + sizeof(bool)];                                 \
            __typeof__(type) value;                                                                \
        };                                                                                         \
    }

/* Hands a value to the first waiter, or else keeps it. Never waits; safe in handlers. */
#define pawl_signal_set(signal_, value_)                                                           \
    pawl_signal_put(PAWL_SIGNAL_PARTS(signal_), PAWL_ELEMENT_COPY((signal_)->value, value_))

/* Awaitable: takes the value into `destination`, or drops it if that is NULL. */
#define pawl_signal_wait(signal_, destination)                                                     \
    pawl_signal_wait_start(PAWL_WAITER, PAWL_SIGNAL_PARTS(signal_),                                \
                           PAWL_ELEMENT_DESTINATION((signal_)->value, destination))

/* Likewise, or returns false if there is no value. Safe in handlers. */
#define pawl_signal_try_take(signal_, destination)                                                 \
    pawl_signal_take(PAWL_SIGNAL_PARTS(signal_),                                                   \
                     PAWL_ELEMENT_DESTINATION((signal_)->value, destination))

/* ---- The untyped signal behind the macros ---- */

typedef struct {
    pawl_queue waiters;
    bool full;
} pawl_signal;

/* The layout is passed as constants, so that it takes no RAM and a signal needs no initialiser. */
#define PAWL_SIGNAL_PARTS(signal_)                                                                 \
    &(signal_)->signal, offsetof(__typeof__(*(signal_)), value), sizeof(signal_)->value

void pawl_signal_put(pawl_signal *signal, size_t offset, size_t size, const void *source);
bool pawl_signal_take(pawl_signal *signal, size_t offset, size_t size, void *destination);
pawl_status pawl_signal_wait_start(pawl_waiter *waiter, pawl_signal *signal, size_t offset,
                                   size_t size, void *destination);
