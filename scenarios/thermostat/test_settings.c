/* Saves a few settings, while the power may fail at any moment. */
#include "src/settings.h"

#include <pawl/test.h>

enum { LAST = SETTINGS_DEFAULT + 3 };

/* What the user has been told is saved, and what was being saved. */
PAWL_TEST_PERSISTENT static volatile uint8_t saved = SETTINGS_DEFAULT, saving = SETTINGS_DEFAULT;

int main(void)
{
    pawl_test_power_cut(1);
    settings_load();
    PAWL_ASSERT(settings_target() == saved || settings_target() == saving);
    saved = settings_target();
    while (saved < LAST) {
        settings_save_frame frame;
        saving = saved + 1;
        PAWL_BLOCK(pawl_call(settings_save, &frame, .target = saving));
        PAWL_ASSERT(frame.fields.is_saved);
        saved = saving;
    }
}
