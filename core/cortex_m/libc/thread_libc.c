/* What the C library needs once there are threads. Only threads.c draws this file into an image, so
   firmware without any keeps the library's own locks, which do nothing. */
#include "thread_libc.h"

#include <pawl/port/scheduler.h>

#include <string.h>
#include <sys/lock.h>

#if PAWL_PORT_IS_GUEST

/* Another runtime's thread-local variables are shared by all threads. */
size_t pawl_thread_locals_size(void)
{
    return 0;
}

void pawl_thread_locals_prepare(char *memory PAWL_UNUSED)
{
}

#else

/* The linker script gives these as addresses. */
extern const char pawl_tls_image[], pawl_tls_image_size[], pawl_tls_size[], pawl_tls_alignment[];

size_t pawl_thread_locals_size(void)
{
    PAWL_REQUIRE((size_t)pawl_tls_alignment <= sizeof(uint64_t),
                 "a thread-local variable may be aligned to at most 8 bytes");
    return (size_t)pawl_tls_size;
}

void pawl_thread_locals_prepare(char *memory)
{
    memset(memory, 0, (size_t)pawl_tls_size);
    memcpy(memory, pawl_tls_image, (size_t)pawl_tls_image_size);
}

#endif

/* Any lock, malloc's among them, holds back all switches and leaves interrupts open. */
static struct __lock { /* NOLINT(bugprone-reserved-identifier) */
    unsigned depth;
    bool was_held;
} lock;

static bool is_in_thread(void)
{
    return pawl_cpu.threads && !pawl_port_in_handler();
}

static void acquire(struct __lock *any PAWL_UNUSED)
{
    const uint32_t state = pawl_critical_enter();
    if (is_in_thread() && lock.depth++ == 0) {
        lock.was_held = pawl_cpu.threads->is_held;
        pawl_threads_hold();
    }
    pawl_critical_exit(state);
}

static void release(struct __lock *any PAWL_UNUSED)
{
    const uint32_t state = pawl_critical_enter();
    if (is_in_thread() && --lock.depth == 0 && !lock.was_held) {
        pawl_threads_release();
    }
    pawl_critical_exit(state);
}

#ifdef __PICOLIBC__

static void create(_LOCK_T *created)
{
    *created = &lock;
}

static void destroy(_LOCK_T any PAWL_UNUSED)
{
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the C library names these. */
PAWL_FOR_LIBRARIES extern struct __lock __lock___libc_recursive_mutex
    __attribute__((alias("lock")));

#define LOCK_FUNCTION(name, function)                                                              \
    PAWL_FOR_LIBRARIES __typeof__(function) __retarget_lock_##name                                 \
        __attribute__((alias(#function))),                                                         \
        __retarget_lock_##name##_recursive __attribute__((alias(#function)))

LOCK_FUNCTION(init, create);
LOCK_FUNCTION(close, destroy);
LOCK_FUNCTION(acquire, acquire);
LOCK_FUNCTION(release, release);
/* NOLINTEND(bugprone-reserved-identifier) */

#else

/* newlib is often built with no locks but these, of its heap. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
PAWL_FOR_LIBRARIES void __malloc_lock(struct _reent *any PAWL_UNUSED)
{
    acquire(&lock);
}

PAWL_FOR_LIBRARIES void __malloc_unlock(struct _reent *any PAWL_UNUSED)
{
    release(&lock);
}
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
