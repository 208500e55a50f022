/* For the targets whose player runs beside the firmware, and so sees none of its accesses. */
#include <pawl/harness/harness.h>
#include <pawl/test.h>

void pawl_test_registers(uintptr_t base PAWL_UNUSED, size_t size PAWL_UNUSED,
                         uint32_t (*read)(uintptr_t address) PAWL_UNUSED,
                         void (*write)(uintptr_t address, uint32_t value) PAWL_UNUSED)
{
    pawl_player_refuse("pawl_test_registers needs the target `m33`");
}

void pawl_test_line(unsigned line PAWL_UNUSED, bool high PAWL_UNUSED)
{
    pawl_player_refuse("pawl_test_line needs the target `m33`");
}
