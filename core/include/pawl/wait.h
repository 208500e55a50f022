/* The short name of a header that is not for firmware. */
#pragma once

#include <pawl/driver/wait.h>
