#pragma once

void pawl_console_start(void);
void pawl_console_usb_interrupt(void);
