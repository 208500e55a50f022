/* The firmware's host calls. */
#include "census.h"
#include "commute.h"
#include "coverage.h"
#include "hangs.h"
#include "link.h"
#include "loops.h"
#include "machine.h"
#include "machine/models.h"
#include "machine/nvic.h"
#include "parts.h"
#include "restart.h"
#include "rotation.h"
#include "story.h"
#include "tasks.h"

#include <glib.h>
#include <pawl/harness/host_call.h>
#include <pawl/harness/trace.h>
#include <pawl/test.h>

enum { CALL_NUMBER = 12 };

static void set_result(uint64_t result)
{
    cpu_set(0, (uint32_t)result);
    cpu_set(1, (uint32_t)(result >> 32));
}

bool calls_begin_run(void)
{
    machine_given.has_booted = true;
    board_begin(machine_given.setup);
    if (machine_given.is_searched) {
        pawl_player_leave_ranges_open();
        pawl_parts_leave_faults_open();
    }
    pawl_player_start(board_slack_us(), pawl_player_take_event);
    pawl_parts_start();
    loops_begin();
    return machine_stop(STOP_POINT);
}

static bool begin_main(void)
{
    if (machine_given.has_booted) {
        restart_finish();
        return false;
    }
    tasks_start(cpu_get(0));
    return calls_begin_run();
}

static bool is_observed(uint32_t kind)
{
    return subject.has_steps && pawl_player_observes((pawl_event_kind)kind);
}

static void record_event(void)
{
    const pawl_event_kind kind = cpu_get(0) & 0x1F;
    loops_note_involvement();
    if (kind == PAWL_EVENT_TASK && link_is_trial()) {
        census_note_run(cpu_get(1));
    }
    if (link_is_live() || is_observed(kind)) {
        const uint32_t named = cpu_get(1);
        machine_record(kind, kind == PAWL_EVENT_TASK ? (uintptr_t)tasks_stand_in(named) : named,
                       cpu_get(2));
    }
}

void machine_output(const char *bytes, size_t size)
{
    loops_note_involvement();
    if (subject.has_steps) {
        link_keep_output(bytes, size);
    }
    if (subject.has_steps || link_is_live()) {
        machine_touch_player();
        pawl_console_write(bytes, size);
    }
}

static _Noreturn void fail_on_request(void)
{
    char message[PAWL_TEXT_MAX];
    memory_string(cpu_get(1), message, sizeof message);
    tasks_site sites[2];
    pawl_fail((pawl_fault)cpu_get(0), *message ? message : "a rule of Pawl's interface is broken",
              tasks_read_site(cpu_get(2), &sites[0]), tasks_read_site(cpu_get(3), &sites[1]));
}

/* The next step is then a stop, at which the first of them can come. */
void calls_expect(pawl_firing firing, unsigned times)
{
    PAWL_REQUIRE(firing.line < board.line_count, "this target has no such interrupt line");
    machine_touch_injection();
    pawl_injection_add(firing, times);
    machine_given.job->progress.has_firings |= times;
    if (times && !firing.event) {
        coverage_note_declared(firing.line);
    }
    cpu_stops.forced = cpu_history.step;
}

static bool choose(uint32_t count)
{
    PAWL_REQUIRE(count > 0, "pawl_test_choose needs at least one choice");
    if (count == 1 || machine.ignores_choices) {
        cpu_set(0, 0);
        return false;
    }
    machine.choices = count;
    return machine_stop(STOP_CHOICE);
}

void calls_answer_choice(uint32_t value)
{
    cpu_disturb();
    story_choice(machine.choices, value);
    machine.choices = 0;
    loops_doubt();
    cpu_set(0, value);
}

static void print_outcome(uint32_t words, uint32_t count)
{
    g_autoptr(GString) line = g_string_new("outcome");
    for (uint32_t i = 0; i < count; i++) {
        g_string_append_printf(line, " %x", memory_word(words + 4 * i));
    }
    g_printerr("%s\n", line->str);
}

static void call_board(uint32_t number)
{
    const nvic_vectors pending = nvic.pending;
    set_result(board_call(number, cpu_get(0) | (uint64_t)cpu_get(1) << 32));
    if (memcmp(&pending, &nvic.pending, sizeof pending) != 0) {
        commute_note_side_effect();
    }
}

static void record_ending(uint32_t task, pawl_wait_ending how)
{
    if (how == PAWL_ENDING_RETURN) {
        hangs_note_return(task);
    } else {
        story_cut(task, how);
    }
}

void calls_exit(int status)
{
    if (status == 0) {
        hangs_note_exit();
    }
    machine.activity = MACHINE_EXITED;
    subject.has_exited = true;
    pawl_player_exited(status);
}

/* Only a step of a scenario can tell when an event came. */
static bool is_point(uint32_t number)
{
    return number != PAWL_HOST_START && number != PAWL_HOST_ENDING &&
           (number != PAWL_HOST_EVENT || is_observed(cpu_get(0)));
}

bool calls_serve(void)
{
    const uint32_t number = cpu_get(CALL_NUMBER);
    if (is_point(number) && cpu_stops_here()) {
        machine.sees_pending = false;
        cpu_repeat();
        return machine_stop(STOP_POINT);
    }
    cpu_skip();
    if (is_point(number)) {
        number >= PAWL_HOST_BOARD || number == PAWL_HOST_EVENT ? commute_note_io()
                                                               : commute_note_side_effect();
    }
    switch (number) {
    case PAWL_HOST_START:
        return begin_main();
    case PAWL_HOST_THREADS:
        tasks_start_threads(cpu_get(0));
        rotation_begin();
        return false;
    case PAWL_HOST_EVENT:
        record_event();
        return false;
    case PAWL_HOST_FAIL:
        fail_on_request();
    case PAWL_HOST_EXIT:
        calls_exit((int)cpu_get(0));
        return false;
    case PAWL_HOST_ENDING:
        record_ending(cpu_get(0), (pawl_wait_ending)cpu_get(1));
        return false;
    case PAWL_HOST_TEST_IRQ:
        calls_expect((pawl_firing){.line = cpu_get(0)}, cpu_get(1));
        return false;
    case PAWL_HOST_TEST_EVENT:
        PAWL_REQUIRE(cpu_get(0), "pawl_test_event needs a function");
        calls_expect((pawl_firing){.event = (void (*)(void))(uintptr_t)cpu_get(0)}, cpu_get(1));
        return false;
    case PAWL_HOST_TEST_CHOOSE:
        return choose(cpu_get(0));
    case PAWL_HOST_TEST_POWER_CUT:
        restart_allow_cuts(cpu_get(0));
        return false;
    case PAWL_HOST_TEST_EXPECT_RESET:
        restart_expect();
        return false;
    case PAWL_HOST_TEST_REGISTERS:
        models_add((register_model){cpu_get(0), cpu_get(1), cpu_get(2), cpu_get(3)});
        return false;
    case PAWL_HOST_TEST_LINE:
        PAWL_REQUIRE(cpu_get(0) < board.line_count, "this target has no such interrupt line");
        nvic_set_level(board.first_line + cpu_get(0), cpu_get(1));
        return false;
    case PAWL_HOST_WORK:
        return idle_work();
    case PAWL_HOST_OUTCOME:
        print_outcome(cpu_get(0), cpu_get(1));
        return false;
    case PAWL_HOST_OUTPUT:
        board_call(number, cpu_get(0));
        return false;
    default:
        call_board(number);
        return false;
    }
}
