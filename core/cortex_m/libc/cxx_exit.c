/* How C++ for Arm registers the destructor of a static object. */
#include <pawl_port.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the ABI names these. */
int __cxa_atexit(void (*destructor)(void *), void *object, void *library);

PAWL_FOR_LIBRARIES __attribute__((weak)) void *__dso_handle;

PAWL_FOR_LIBRARIES __attribute__((weak)) int
__aeabi_atexit(void *object, void (*destructor)(void *), void *library)
{
    return __cxa_atexit(destructor, object, library);
}
/* NOLINTEND(bugprone-reserved-identifier) */
