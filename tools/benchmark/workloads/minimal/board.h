#pragma once

#include <pawl/port/port.h>

enum { BUTTON_IRQ };

#define LED PAWL_REGISTER(0x50302000)

void button_handler(void);
