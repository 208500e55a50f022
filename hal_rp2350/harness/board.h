/* What the parts of the Pico 2's harness share. */
#pragma once

#include "hooks.h"

void pawl_board_clock_start(void);
void pawl_board_console_start(void);

/* Waits until a host connects, over USB or UART0. */
void pawl_board_link_start(void);

/* Answers USB and the host's wish for the boot loader. */
void pawl_board_link_serve(void);

/* Refuses the test if the link needs that pin. */
void pawl_board_link_spare_pin(unsigned pin);
