#include "unaided.h"

#include "../link/model_calls.h"
#include "cable.h"
#include "core.h"
#include "machine/board.h"
#include "machine/exceptions.h"
#include "machine/gdb.h"
#include "machine/nvic.h"

#include <setjmp.h>

enum { CALL_NUMBER = 12 };

uint64_t unaided_slept_ps;

static bool wants_fault, wants_reset;
static jmp_buf out_of_access;

void unaided_request_fault(void)
{
    cpu_fault = (cpu_fault_record){0};
    wants_fault = true;
}

void unaided_request_reset(void)
{
    wants_reset = true;
}

static void plan_look(void)
{
    machine_plan_board_look(core_step_at(events_next_ps()));
}

/* ---- Accesses ---- */

static void before_access(uint32_t address G_GNUC_UNUSED, bool writes G_GNUC_UNUSED)
{
    core_catch_up();
}

static void after_access(void)
{
    if (wants_fault || wants_reset) {
        _longjmp(out_of_access, 1);
    }
    plan_look();
}

static void fault_in_access(void)
{
    wants_fault = true;
    after_access();
}

/* ---- Traps ---- */

static void sleep_until_event(void)
{
    if (events_next_ps() == NEVER) {
        cable_halt("the core sleeps, and nothing is left to wake it");
    }
    unaided_slept_ps += events_next_ps() - chip.now_ps;
    time_pass_until(events_next_ps());
}

static void sleep_in(cpu_trap hint)
{
    while (!wants_fault && !wants_reset &&
           !(hint == CPU_WFI ? nvic_wakes() : cpu.has_event || nvic_is_due())) {
        sleep_until_event();
    }
    cpu.has_event &= hint != CPU_WFE;
}

static void pass_host_call(void)
{
    const uint32_t number = cpu_get(CALL_NUMBER);
    cpu_skip();
    if (number >= PAWL_MODEL_ROM_LOOKUP) {
        cpu_set(0, rom_serve_call(number, cpu_get(0), cpu_get(1)));
    }
}

/* Returns false at a fault. */
static bool serve(cpu_trap trap)
{
    switch (trap) {
    case CPU_LOOK:
        gdb_look();
        return true;
    case CPU_EXCEPTION_DUE:
        return exception_enter(nvic.next_vector);
    case CPU_EXCEPTION_RETURN:
        return exception_return();
    case CPU_WFI:
    case CPU_WFE:
        sleep_in(trap);
        return true;
    case CPU_HOST_CALL:
        pass_host_call();
        return true;
    case CPU_HASTY_SVC:
        violation(CPU_HASTY_SVC_WORDS);
        return false;
    case CPU_RESET:
        wants_reset = true;
        return true;
    case CPU_BREAKPOINT:
        cpu_fault = (cpu_fault_record){.status = PAWL_CFSR_UNDEFINED};
        return false;
    default:
        return false;
    }
}

static void enter_hard_fault(void)
{
    if (nvic_running_priority() < 0) {
        cable_halt("the core locks up: a fault inside the handler of a fault or of the NMI");
    }
    nvic_note_fault();
    exception_enter(VECTOR_HARD_FAULT);
}

static void grant_requests(void)
{
    if (wants_reset) {
        core_reset_chip();
        cpu_reset(board.flash.start);
    } else if (wants_fault) {
        enter_hard_fault();
    }
    wants_reset = wants_fault = false;
}

void unaided_run(int gdb_listener)
{
    static const core_runner unaided = {before_access, after_access, fault_in_access};
    runner = &unaided;
    cpu_reset(board.flash.start);
    gdb_expect(gdb_listener);
    gdb_attach();
    _setjmp(out_of_access);
    for (;;) {
        grant_requests();
        plan_look();
        const cpu_trap trap = cpu_run();
        core_catch_up();
        const bool is_served = serve(trap);
        wants_fault |= !is_served;
        core_catch_up();
    }
}
