/* A CDC-ACM serial port, which Linux, macOS and Windows drive without a driver to install. */
#include "../link/identity.h"
#include "usb.h"

#define LITTLE_16(value) (value) & 0xFF, (value) >> 8

enum { DEVICE = 1, CONFIGURATION, STRING, INTERFACE, ENDPOINT, CLASS_INTERFACE = 0x24 };
enum { CLASS_CDC = 2, SUBCLASS_ACM = 2, CLASS_CDC_DATA = 10 };
enum { LANGUAGES, MAKER, PRODUCT };
enum { CONFIGURATION_SIZE = 67, STRING_LENGTH_MAX = 30 };

/* clang-format off */
static const uint8_t device[] = {
    18, DEVICE, LITTLE_16(0x0200), CLASS_CDC, SUBCLASS_ACM, 0, USB_PACKET_MAX,
    LITTLE_16(PAWL_USB_VENDOR), LITTLE_16(PAWL_USB_PRODUCT), LITTLE_16(0x0100),
    MAKER, PRODUCT, 0, 1, /* No serial number; one configuration. */
};

static const uint8_t configuration[] = {
    /* Two interfaces, and 100 mA from the bus. */
    9, CONFIGURATION, LITTLE_16(CONFIGURATION_SIZE), 2, 1, 0, 0x80, 50,

    9, INTERFACE, 0, 0, 1, CLASS_CDC, SUBCLASS_ACM, 0, 0,
    5, CLASS_INTERFACE, 0, LITTLE_16(0x0120), /* CDC 1.2 */
    5, CLASS_INTERFACE, 1, 0, 1,              /* No call management. */
    4, CLASS_INTERFACE, 2, 2,                 /* Line coding and line state. */
    5, CLASS_INTERFACE, 6, 0, 1,              /* Interface 0 controls interface 1. */
    7, ENDPOINT, 0x81, USB_INTERRUPT, LITTLE_16(8), 16,

    9, INTERFACE, 1, 0, 2, CLASS_CDC_DATA, 0, 0, 0,
    7, ENDPOINT, 0x02, USB_BULK, LITTLE_16(USB_PACKET_MAX), 0,
    7, ENDPOINT, 0x82, USB_BULK, LITTLE_16(USB_PACKET_MAX), 0,
};
/* clang-format on */

_Static_assert(sizeof configuration == CONFIGURATION_SIZE, "its header gives its size");
_Static_assert(sizeof PAWL_USB_PRODUCT_NAME - 1 <= STRING_LENGTH_MAX, "it fits a short packet");

static usb_data describe_string(const char *text)
{
    static uint8_t descriptor[2 + 2 * STRING_LENGTH_MAX];
    size_t size = 2;
    for (; *text; text++, size += 2) {
        descriptor[size] = (uint8_t)*text; /* UTF-16, whose high bytes stay zero. */
    }
    descriptor[0] = (uint8_t)size;
    descriptor[1] = STRING;
    return (usb_data){.source = descriptor, .size = size};
}

bool pawl_usb_find_descriptor(unsigned type, unsigned index, usb_data *data)
{
    static const uint8_t english[] = {4, STRING, LITTLE_16(0x0409)};
    if (type == DEVICE) {
        *data = (usb_data){.source = device, .size = sizeof device};
    } else if (type == CONFIGURATION && index == 0) {
        *data = (usb_data){.source = configuration, .size = sizeof configuration};
    } else if (type == STRING && index == LANGUAGES) {
        *data = (usb_data){.source = english, .size = sizeof english};
    } else if (type == STRING && index <= PRODUCT) {
        *data = describe_string(index == MAKER ? "Pawl" : PAWL_USB_PRODUCT_NAME);
    } else {
        return false;
    }
    return true;
}
