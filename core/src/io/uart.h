/* What the console's UART and the second one share. */
#pragma once

#include <pawl/driver/claim.h>
#include <pawl/driver/wait.h>
#include <pawl/uart.h>

/* As the console's functions of <pawl/port/port.h>. */
typedef struct {
    bool (*get)(uint8_t *byte);
    bool (*put)(uint8_t byte);
    void (*listen)(pawl_uart_direction direction);
} pawl_uart_driver;

/* One direction. A transfer that has begun keeps its turn, whoever comes later. */
typedef struct {
    pawl_watched_queue current; /* Of one at most. */
    pawl_queue waiters;
    const pawl_uart_driver *driver;
    pawl_uart_direction direction;
} pawl_uart_lane;

struct pawl_uart {
    pawl_uart_lane lanes[2];
    pawl_claim claim;
};

void pawl_uart_take(pawl_uart *uart, const pawl_uart_driver *driver, const char *if_claimed,
                    const pawl_site *site);

/* Moves what bytes it can. Call it from a handler. */
void pawl_uart_serve(pawl_uart_lane *lane);
