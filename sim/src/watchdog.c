/* Catches the loops that the block hook cannot see, on a tick of processor time. */
#include "sim.h"

#include "host_registers.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>

enum {
    TICK_US = 10000,
    TICKS_PER_PROGRESS = 25,
    /* Several times slower than any host runs blocks, so this limit is met only in library code. */
    BLOCKS_PER_TICK = 1000000,
    BLOCKS_PER_WAIT =
        1024, /* As for a loop with a hook, so that no tick decides when a run ends. */
};

/* gcc puts no hook into an empty loop. */
static bool jumps_to_itself(const ucontext_t *context)
{
#if HOST_IS_X86
    static const uint8_t jump[] = {0xEB, 0xFE};
#else
    static const uint8_t jump[] = {0x00, 0x00, 0x00, 0x14};
#endif
    const uint8_t *code = (const uint8_t *)HOST_PC(&context->uc_mcontext);
    return code[0] == jump[0] && !memcmp(code, jump, sizeof jump);
}

/* The state in such a loop never changes, so it does not matter when the tick finds it. */
#if HOST_IS_X86
__attribute__((force_align_arg_pointer)) /* The loop's function may never have meant to call. */
#endif
static _Noreturn void
wait_for_good(void)
{
    for (;;) {
        if (!pawl_spin.has_steps) {
            pawl_spin.blocks += BLOCKS_PER_WAIT;
            if (pawl_spin.blocks >= pawl_spin.work_limit) {
                pawl_sim_give_up();
            }
        }
        pawl_sim_forget_involvement();
        pawl_sim_wait_in_loop();
        pawl_sim_admit_interrupts();
    }
}

/* Makes the loop call it, once the signal's handler has returned. */
static void call_wait_for_good(mcontext_t *registers)
{
#if HOST_IS_X86
    HOST_SP(registers) -= (greg_t)sizeof(greg_t);
    *(greg_t *)HOST_SP(registers) = HOST_PC(registers) + 1;
    HOST_PC(registers) = (greg_t)wait_for_good;
#else
    HOST_LR(registers) = HOST_PC(registers) + sizeof(uint32_t);
    HOST_PC(registers) = (uintptr_t)wait_for_good;
#endif
}

static void tick(int signal PAWL_UNUSED, siginfo_t *info PAWL_UNUSED, void *context)
{
    if (jumps_to_itself(context)) {
        call_wait_for_good(&((ucontext_t *)context)->uc_mcontext);
        return;
    }
    const uint64_t ticks = ++pawl_spin.watchdog.ticks;
    if (ticks % TICKS_PER_PROGRESS == 0) {
        pawl_spin.watchdog.progress_due = true;
    }
    /* A scenario ends by itself as long as its time, or its steps, move on. */
    if (pawl_spin.has_steps &&
        pawl_spin.watchdog.progress != pawl_virtual.now_us + pawl_spin.steps) {
        pawl_spin.watchdog.progress = pawl_virtual.now_us + pawl_spin.steps;
        pawl_spin.watchdog.progress_tick = ticks;
    }
    if (ticks - pawl_spin.watchdog.progress_tick > 100 + pawl_spin.work_limit / BLOCKS_PER_TICK) {
        pawl_sim_give_up();
    }
}

void pawl_sim_watchdog_start(void)
{
    const struct sigaction action = {.sa_sigaction = tick,
                                     .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER | SA_ONSTACK};
    sigaction(SIGVTALRM, &action, NULL);
    const struct timeval period = {.tv_usec = TICK_US};
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){period, period}, NULL);
}
