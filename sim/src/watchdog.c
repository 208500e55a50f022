/* Catches the loops that the block hook cannot see, on a tick of processor time. */
#include "sim.h"

#include <pawl/trace.h>

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <ucontext.h>

enum {
    TICK_US = 10000,
    TICKS_PER_PROGRESS = 25,
    /* Several times slower than any host runs blocks, so this limit is met only in library code. */
    BLOCKS_PER_TICK = 1000000,
};

/* gcc puts no hook into an empty loop. */
static bool jumps_to_itself(const ucontext_t *context)
{
#if defined(__x86_64__)
    static const uint8_t jump[] = {0xEB, 0xFE};
    const uint8_t *code = (const uint8_t *)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    static const uint8_t jump[] = {0x00, 0x00, 0x00, 0x14};
    const uint8_t *code = (const uint8_t *)context->uc_mcontext.pc;
#else
#error "the simulator runs on x86-64 and AArch64"
#endif
    return code[0] == jump[0] && !memcmp(code, jump, sizeof jump);
}

/* The state in such a loop never changes, so it does not matter when the tick finds it. */
static _Noreturn void wait_for_good(void)
{
    for (;;) {
        pawl_spin.polled_input = false;
        pawl_spin.events_seen = pawl_trace.count;
        pawl_sim_wait_in_loop();
        pawl_critical_exit(pawl_sim.masked);
    }
}

static void tick(int signal __attribute__((unused)), siginfo_t *info __attribute__((unused)),
                 void *context)
{
    if (jumps_to_itself(context)) {
        wait_for_good();
    }
    const uint64_t ticks = ++pawl_spin.watchdog.ticks;
    if (ticks % TICKS_PER_PROGRESS == 0) {
        pawl_spin.progress_due = true;
    }
    /* A scenario ends by itself as long as its time, or its steps, move on. */
    if (pawl_spin.has_steps && pawl_spin.watchdog.progress != pawl_sim.now_us + pawl_spin.steps) {
        pawl_spin.watchdog.progress = pawl_sim.now_us + pawl_spin.steps;
        pawl_spin.watchdog.progress_tick = ticks;
    }
    if (ticks - pawl_spin.watchdog.progress_tick > 100 + pawl_spin.work_limit / BLOCKS_PER_TICK) {
        pawl_sim_give_up();
    }
}

void pawl_sim_watchdog_start(void)
{
    const struct sigaction action = {.sa_sigaction = tick,
                                     .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER};
    sigaction(SIGVTALRM, &action, NULL);
    const struct timeval period = {.tv_usec = TICK_US};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}
