/* How a host knows a board that runs Pawl. The ids are those that pid.codes keeps for testing, and
   others share them, so the product's name counts too. A product needs ids of its own. */
#pragma once

enum { PAWL_USB_VENDOR = 0x1209, PAWL_USB_PRODUCT = 0x0001 };
#define PAWL_USB_PRODUCT_NAME "Pawl on Pico 2"

/* Setting this rate on the port restarts the board into its boot loader. */
enum { PAWL_BOOT_LOADER_BAUD = 1200 };
