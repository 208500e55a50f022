#include <pawl/io.h>

const char *pawl_io_describe(unsigned result)
{
    static const char *const words[] = {
        [PAWL_IO_UNFINISHED] = "unfinished", [PAWL_IO_OK] = "ok",
        [PAWL_IO_NO_DEVICE] = "no device",   [PAWL_IO_REFUSED] = "refused",
        [PAWL_IO_STUCK] = "stuck",           [PAWL_IO_MISMATCH] = "mismatch",
    };
    return result < sizeof words / sizeof *words ? words[result] : "unknown";
}
