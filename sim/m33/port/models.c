/* What models need beside a foreign image, where there is no port. */
#include <pawl/check.h>
#include <pawl_host.h>

#include <assert.h>

void pawl_fail(pawl_fault fault, const char *message, const pawl_site *site,
               const pawl_site *earlier)
{
    for (;;) {
        pawl_host_tell(PAWL_HOST_FAIL, fault, (uintptr_t)message, (uintptr_t)site,
                       (uintptr_t)earlier);
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C library names it. */
void __assert_func(const char *file, int line, const char *function PAWL_UNUSED,
                   const char *condition)
{
    pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", &(pawl_site){file, condition, (uint32_t)line},
              NULL);
}
