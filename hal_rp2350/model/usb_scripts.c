/* The requests of three systems, from plugging in to an open port. They follow each system's known
   habits, and are not captures. */
#include "../link/identity.h"
#include "usb.h"

enum { DEVICE = 1, CONFIGURATION = 2, STRING = 3, QUALIFIER = 6, ENGLISH = 0x409 };
enum { CLOSED = 0, OPEN = 3, BULK_IN = 0x82, BULK_OUT = 0x02, MICROSOFT_STRING = 0xEE };

/* clang-format off */
#define RESET {USB_RESET}
#define GET(kind, length) {USB_REQUEST, 0x80, USB_GET_DESCRIPTOR, (kind) << 8, 0, length}
#define GET_STRING(index, length)                                                                  \
    {USB_REQUEST, 0x80, USB_GET_DESCRIPTOR, STRING << 8 | (index), (index) ? ENGLISH : 0, length}
#define GET_ABSENT(kind, index, length)                                                            \
    {USB_REFUSED_REQUEST, 0x80, USB_GET_DESCRIPTOR, (kind) << 8 | (index), 0, length}
#define GET_STATUS {USB_REQUEST, 0x80, 0, 0, 0, 2}
#define GET_CONFIGURATION {USB_REQUEST, 0x80, 8, 0, 0, 1}
#define SET_ADDRESS(address) {USB_REQUEST, 0x00, USB_SET_ADDRESS, address}
#define CONFIGURE {USB_REQUEST, 0x00, USB_SET_CONFIGURATION, 1}
#define CLEAR_HALT(endpoint) {USB_REQUEST, 0x02, USB_CLEAR_FEATURE, 0, endpoint}
#define SET_BAUD(baud) {USB_REQUEST, 0x21, USB_SET_LINE_CODING, 0, 0, 7, baud}
#define GET_BAUD {USB_REQUEST, 0xA1, 0x21, 0, 0, 7}
#define SET_LINE(state) {USB_REQUEST, 0x21, USB_SET_LINE_STATE, state}

/* It asks for 64 bytes before it knows the packet size, and tries the qualifier three times. */
static const usb_step linux_script[] = {
    RESET, GET(DEVICE, 64), RESET, SET_ADDRESS(7), GET(DEVICE, 18),
    GET_ABSENT(QUALIFIER, 0, 10), GET_ABSENT(QUALIFIER, 0, 10), GET_ABSENT(QUALIFIER, 0, 10),
    GET(CONFIGURATION, 9), GET(CONFIGURATION, 67),
    GET_STRING(0, 255), GET_STRING(2, 255), GET_STRING(1, 255),
    CONFIGURE, SET_BAUD(9600),
    SET_LINE(OPEN), SET_BAUD(115200),
    {USB_END},
};

/* It gives the address first, reads each string's length apart, and suspends an unused device. */
static const usb_step macos_script[] = {
    RESET, SET_ADDRESS(20), GET(DEVICE, 8), GET(DEVICE, 18),
    GET_STRING(2, 2), GET_STRING(2, 30), GET_STRING(1, 2), GET_STRING(1, 10),
    GET(CONFIGURATION, 9), GET(CONFIGURATION, 67), CONFIGURE, GET_CONFIGURATION,
    {USB_SUSPEND}, {USB_RESUME}, GET_STATUS,
    SET_LINE(CLOSED), SET_BAUD(9600), SET_BAUD(115200), SET_LINE(OPEN),
    {USB_END},
};

/* It asks for more than there is and for its own string, and resets the pipes of an open port. */
static const usb_step windows_script[] = {
    RESET, GET(DEVICE, 64), RESET, SET_ADDRESS(127), GET(DEVICE, 18), GET(CONFIGURATION, 255),
    GET_ABSENT(STRING, MICROSOFT_STRING, 18), GET_STRING(0, 255), GET_STRING(2, 255),
    GET_ABSENT(QUALIFIER, 0, 10), GET(DEVICE, 18), GET(CONFIGURATION, 9), GET(CONFIGURATION, 265),
    GET_STATUS, CONFIGURE, GET_BAUD, SET_LINE(CLOSED), SET_BAUD(115200), GET_BAUD, SET_LINE(OPEN),
    {USB_AWAIT_DATA1}, CLEAR_HALT(BULK_IN), CLEAR_HALT(BULK_OUT),
    {USB_END},
};

static const usb_step boot_loader_script[] = {SET_BAUD(PAWL_BOOT_LOADER_BAUD), {USB_END}};
/* clang-format on */

const usb_step *const usb_scripts[] = {
    [USB_LINUX] = linux_script,
    [USB_MACOS] = macos_script,
    [USB_WINDOWS] = windows_script,
    [USB_TO_BOOT_LOADER] = boot_loader_script,
};

usb_script usb_script_of(const char *system)
{
    return g_str_equal(system, "linux")     ? USB_LINUX
           : g_str_equal(system, "macos")   ? USB_MACOS
           : g_str_equal(system, "windows") ? USB_WINDOWS
                                            : USB_NO_SCRIPT;
}
