/* Pins, the same on every target. A pin has one owner: a second claim fails the firmware and names
   both places. Everything but the await is safe in handlers. Cancelling a wait leaves no trace. */
#pragma once

#include <pawl/driver/waiter.h>

PAWL_BEGIN_DECLS

enum { PAWL_PIN_COUNT = 30 };

typedef struct {
    uint8_t pin;
} pawl_input;

typedef struct {
    uint8_t pin;
} pawl_output;

/* A line that several may pull low. Read it, wait on it and release it through its `input`. */
typedef struct {
    pawl_input input;
} pawl_open_drain;

typedef enum { PAWL_PULL_NONE, PAWL_PULL_UP, PAWL_PULL_DOWN } pawl_pull;

typedef enum {
    PAWL_FALLING = 1,
    PAWL_RISING = 2,
    PAWL_ANY_EDGE = PAWL_FALLING | PAWL_RISING,
} pawl_edges;

/* Claim a pin. */
#define pawl_gpio_input(pin, pull) pawl_gpio_claim_input(pin, pull, PAWL_CALLER("pawl_gpio_input"))
#define pawl_gpio_output(pin, level)                                                               \
    pawl_gpio_claim_output(pin, level, PAWL_CALLER("pawl_gpio_output"))
#define pawl_gpio_open_drain(pin, pull)                                                            \
    pawl_gpio_claim_open_drain(pin, pull, PAWL_CALLER("pawl_gpio_open_drain"))

/* Gives up an input or an output, and lets the pin float. No task may be waiting on it. */
#define pawl_gpio_release(handle) pawl_gpio_release_pin((handle).pin)

/* The level on an input or an output. */
#define pawl_gpio_read(handle) pawl_gpio_read_pin((handle).pin)

void pawl_gpio_write(pawl_output output, bool level);
void pawl_gpio_toggle(pawl_output output);

/* Pulls an open drain low, or lets go of it, as it starts. It never drives the line high. */
void pawl_gpio_hold_low(pawl_open_drain line, bool holds);

/* Awaitable: the next of these edges. Edges from before the await do not count. */
#define pawl_gpio_wait_edge(input, edges) pawl_gpio_wait_edge_start(PAWL_WAITER, input, edges)

/* Awaitable: ends at once if the pin has this level, or else when it gets it. */
#define pawl_gpio_wait_level(input, level) pawl_gpio_wait_level_start(PAWL_WAITER, input, level)

/* From now on each of these edges pends `line`, for firmware with a handler of its own. */
void pawl_gpio_route(pawl_input input, pawl_edges edges, unsigned line);

pawl_input pawl_gpio_claim_input(unsigned pin, pawl_pull pull, const pawl_site *site);
pawl_output pawl_gpio_claim_output(unsigned pin, bool level, const pawl_site *site);
pawl_open_drain pawl_gpio_claim_open_drain(unsigned pin, pawl_pull pull, const pawl_site *site);
void pawl_gpio_release_pin(unsigned pin);
bool pawl_gpio_read_pin(unsigned pin);
pawl_status pawl_gpio_wait_edge_start(pawl_waiter *waiter, pawl_input input, pawl_edges edges);
pawl_status pawl_gpio_wait_level_start(pawl_waiter *waiter, pawl_input input, bool level);

PAWL_END_DECLS
