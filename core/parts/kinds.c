#include <pawl/harness/part_kinds.h>

const pawl_part_kind *const pawl_part_kinds[] = {
    &pawl_led_kind,           &pawl_button_kind,    &pawl_analog_kind, &pawl_pulses_kind,
    &pawl_i2c_registers_kind, &pawl_spi_flash_kind, &pawl_serial_kind, NULL,
};

/* Its line does all that it needs. */
const pawl_part_kind pawl_serial_kind = {.name = "serial", .bus = PAWL_ON_SERIAL};
