#include "part_guard.h"

#include "machine/board.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <glib.h>
#include <pawl/harness/parts.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

/* Ticks are of processor time. */
enum { FRAMES_MAX = 64, TICK_US = 100000, HANG_TICKS = 10 };

static const pawl_part_kind *kinds[PAWL_PARTS_MAX];
static size_t kind_count;

static const void *library_at(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) ? found.dli_fbase : NULL;
}

/* The innermost that has code on the stack; or null. */
static const pawl_part_kind *running_kind(void)
{
    void *frames[FRAMES_MAX];
    const int depth = backtrace(frames, FRAMES_MAX);
    for (int frame = 0; frame < depth; frame++) {
        for (size_t i = 0; i < kind_count; i++) {
            if (library_at(frames[frame]) == library_at(kinds[i])) {
                return kinds[i];
            }
        }
    }
    return NULL;
}

static void blame(const pawl_part_kind *kind, pawl_fault fault, const char *deed)
{
    static char message[256];
    g_snprintf(message, sizeof message, "a part of the kind `%s` %s; `--target sim` may show where",
               kind->name, deed);
    pawl_fail(fault, message, NULL, NULL);
}

static void see_crash(int number)
{
    const pawl_part_kind *kind = running_kind();
    if (kind) {
        blame(kind, PAWL_FAULT_CRASH, "has crashed");
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void tick(int number G_GNUC_UNUSED)
{
    static uint64_t former_us;
    static unsigned ticks_in_part;
    const pawl_part_kind *kind = board_now_us() == former_us ? running_kind() : NULL;
    former_us = board_now_us();
    ticks_in_part = kind ? ticks_in_part + 1 : 0;
    if (kind && ticks_in_part >= HANG_TICKS) {
        ticks_in_part = 0;
        blame(kind, PAWL_FAULT_LIVELOCK, "does not return");
    }
}

static void start_ticks(void)
{
    const struct timeval period = {.tv_usec = TICK_US};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}

/* A failure leaves the handler by a jump, so the signal must not be blocked in it. */
static void handle(int number, void (*handler)(int number))
{
    sigaction(number,
              &(struct sigaction){.sa_handler = handler, .sa_flags = SA_NODEFER | SA_RESTART},
              NULL);
}

static void start(void)
{
    running_kind(); /* The first backtrace loads a library, which no handler may. */
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++) {
        handle(crashes[i], see_crash);
    }
    handle(SIGVTALRM, tick);
    start_ticks();
    pthread_atfork(NULL, NULL, start_ticks); /* A search's workers inherit no timer. */
}

void part_guard_add(const pawl_part_kind *kind)
{
    if (!kind_count) {
        start();
    }
    kinds[kind_count++] = kind;
}
