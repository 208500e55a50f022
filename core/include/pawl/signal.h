/* A signal holds at most one value, and a newer one replaces it: for state, not for a stream.

       static PAWL_SIGNAL(uint16_t) temperature;

   Zero is an empty signal. Any number of tasks may wait; each value goes to the first of them.
   A cancelled wait takes nothing. */
#pragma once

#include <pawl/driver/element.h>
#include <pawl/driver/scope.h>

PAWL_BEGIN_DECLS

#define PAWL_SIGNAL(type) PAWL_SCOPED_SIGNAL(type, pawl_shared)

/* A signal for the tasks of one executor; see <pawl/driver/scope.h>. */
#define PAWL_LOCAL_SIGNAL(type) PAWL_SCOPED_SIGNAL(type, pawl_local)

/* Hands a value to the first waiter, or else keeps it. Never waits; safe in handlers. */
#define pawl_signal_set(signal_, value_)                                                           \
    PAWL_IN_SCOPE(signal_, pawl_signal_put)                                                        \
    (PAWL_SIGNAL_PARTS(signal_), PAWL_ELEMENT_COPY((signal_)->value, value_))

/* Awaitable: takes the value into `destination`, or drops it if that is NULL. */
#define pawl_signal_wait(signal_, destination)                                                     \
    PAWL_IN_SCOPE(signal_, pawl_signal_wait_start)                                                 \
    (PAWL_WAITER, PAWL_SIGNAL_PARTS(signal_),                                                      \
     PAWL_ELEMENT_DESTINATION((signal_)->value, destination))

/* Likewise, or returns false if there is no value. Safe in handlers. */
#define pawl_signal_try_take(signal_, destination)                                                 \
    PAWL_IN_SCOPE(signal_, pawl_signal_take)                                                       \
    (PAWL_SIGNAL_PARTS(signal_), PAWL_ELEMENT_DESTINATION((signal_)->value, destination))

/* ---- The untyped signal behind the macros ---- */

typedef struct {
    pawl_queue waiters;
    bool full;
} pawl_signal;

#define PAWL_SCOPED_SIGNAL(type, scope_)                                                           \
    struct {                                                                                       \
        union {                                                                                    \
            pawl_signal signal;                                                                    \
            struct { /* A small value goes into the padding. */                                    \
                char head[offsetof(pawl_signal, full) + sizeof(bool)];                             \
                PAWL_RAW(type) value;                                                              \
            };                                                                                     \
        };                                                                                         \
        scope_ scope;                                                                              \
    }

/* The layout is passed as constants, so that it takes no RAM and a signal needs no initialiser. */
#define PAWL_SIGNAL_PARTS(signal_)                                                                 \
    PAWL_HEAD(pawl_signal, signal_, signal), offsetof(__typeof__(*(signal_)), value),              \
        sizeof(signal_)->value

typedef void pawl_signal_putter(pawl_signal *signal, size_t offset, size_t size,
                                const void *source);
typedef bool pawl_signal_taker(pawl_signal *signal, size_t offset, size_t size, void *destination);
typedef pawl_status pawl_signal_awaiter(pawl_waiter *waiter, pawl_signal *signal, size_t offset,
                                        size_t size, void *destination);

pawl_signal_putter pawl_signal_put, pawl_signal_put_local;
pawl_signal_taker pawl_signal_take, pawl_signal_take_local;
pawl_signal_awaiter pawl_signal_wait_start, pawl_signal_wait_start_local;

PAWL_END_DECLS
