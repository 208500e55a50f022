/* Assertions, and the one way out when firmware is wrong. */
#pragma once

#include <pawl/detail/compiler.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

PAWL_BEGIN_DECLS

/* A checked build catches misuse and records what tasks do. Define PAWL_RELEASE, for the firmware
   and the core alike, to leave both out. The flags of a checked library define PAWL_CHECKED. */
#if defined(PAWL_RELEASE) && defined(PAWL_CHECKED)
#error "this library is a checked build; PAWL_RELEASE needs a core that is compiled with it"
#elif defined(PAWL_RELEASE)
#define PAWL_CHECKED 0
#else
#define PAWL_CHECKED 1
#endif

/* A place in the source, and what stands there. */
typedef struct {
    const char *file;
    const char *text;
    uint32_t line;
} pawl_site;

#define PAWL_SITE(text) PAWL_CONSTANT(pawl_site, __FILE__, text, __LINE__)

/* The caller's site, for a message about misuse. A release build does not pay for it. */
#if PAWL_CHECKED
#define PAWL_CALLER(text) PAWL_SITE(text)
#else
#define PAWL_CALLER(text) ((const pawl_site *)NULL)
#endif

typedef enum {
    PAWL_FAULT_ASSERT = 1,
    PAWL_FAULT_MISUSE,
    PAWL_FAULT_CRASH,
    PAWL_FAULT_DEADLOCK,
    PAWL_FAULT_LIVELOCK,
} pawl_fault;

/* Stops the firmware; the port supplies it. `site` is where the fault is and `earlier` what it
   conflicts with. Either may be null. */
PAWL_NORETURN void pawl_fail(pawl_fault fault, const char *message, const pawl_site *site,
                             const pawl_site *earlier);

/* Fails the test. It stays in release builds. */
#define PAWL_ASSERT(condition)                                                                     \
    ((condition) ? (void)0                                                                         \
                 : pawl_fail(PAWL_FAULT_ASSERT, "assertion failed", PAWL_SITE(#condition), NULL))

/* A rule that the caller of a Pawl function must keep. Only checked builds test it. */
#define PAWL_REQUIRE(condition, message) PAWL_REQUIRE_AT(condition, message, NULL, NULL)

/* The same, with the sites of pawl_fail. */
#define PAWL_REQUIRE_AT(condition, message, site, earlier)                                         \
    (!PAWL_CHECKED || (condition) ? (void)0 : pawl_fail(PAWL_FAULT_MISUSE, message, site, earlier))

/* For a broken rule that stops a release build too, which does not pay for the message. */
#define PAWL_MISUSE(message, site)                                                                 \
    pawl_fail(PAWL_FAULT_MISUSE, PAWL_CHECKED ? (message) : NULL, site, NULL)

PAWL_END_DECLS
