/* The temperature to keep, which outlives the power. */
#pragma once

#include <pawl/pawl.h>

enum { SETTINGS_LEAST = 5, SETTINGS_DEFAULT = 22, SETTINGS_MOST = 35 };

void settings_load(void);

/* In degrees Celsius. */
uint8_t settings_target(void);

PAWL_ASYNC_DECLARE(settings_save, {
    uint8_t target;
    bool is_saved;
});
