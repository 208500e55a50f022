#include "link.h"

#include "../../core/player/link.h"
#include "access.h"
#include "moves.h"

#include <string.h>
#include <unistd.h>

enum { SERIAL_MAX = 256 << 20 };

bool pawl_link_is_through = true;

static pawl_course *const course = &pawl_machine.course;

/* Of the present schedule. Its end is yet to be given to the player. */
static struct {
    char *bytes;
    size_t held;
} serial;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */

_Noreturn void __real_pawl_fail(pawl_fault fault, const char *message, const pawl_site *site,
                                const pawl_site *earlier);
_Noreturn void __real_pawl_conclude(pawl_verdict outcome, uint64_t seen, uint64_t seen_us,
                                    const char *text);
void __real_pawl_link_tell(const pawl_message *message);
size_t __real_pawl_link_ask(const pawl_message *question, uint8_t *reply);
void __real_pawl_console_write(const char *bytes, size_t size);

static bool is_through(void)
{
    return !pawl_machine.runs_firmware || (pawl_link_is_through && !pawl_machine.trial);
}

void pawl_link_keep_alive(void)
{
    pawl_spin.watchdog.progress_tick = pawl_spin.watchdog.ticks;
    if (pawl_spin.watchdog.progress_due) {
        pawl_spin.watchdog.progress_due = false;
        __real_pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_PROGRESS});
        pawl_link_flush();
    }
}

void pawl_link_conclude(pawl_verdict outcome, const char *text)
{
    __real_pawl_link_tell(&(pawl_message){.kind = PAWL_MESSAGE_VERDICT,
                                          .verdict = {.outcome = outcome},
                                          .text = {text, strlen(text)}});
    pawl_link_flush();
    pawl_harness_halt();
}

static _Noreturn void end_schedule(const pawl_message *verdict)
{
    const uint64_t outcome = verdict->verdict.outcome;
    pawl_machine.has_failed = outcome != PAWL_VERDICT_PASSED;
    pawl_machine.verdict = pawl_digest(outcome, verdict->verdict.seen);
    /* The step at which a loop is seen to be one is no part of the failure. */
    if (outcome != PAWL_VERDICT_FAULT || verdict->verdict.seen != PAWL_FAULT_LIVELOCK) {
        pawl_machine.verdict = pawl_digest(pawl_machine.verdict, course->steps);
    }
    pawl_machine_stop(PAWL_STOP_END);
    __builtin_unreachable();
}

void __wrap_pawl_link_tell(const pawl_message *message)
{
    const bool is_verdict = message->kind == PAWL_MESSAGE_VERDICT;
    if (is_verdict && message->verdict.outcome == PAWL_VERDICT_REFUSED) {
        pawl_host_refuse(message->text.bytes);
    }
    if (is_through()) {
        __real_pawl_link_tell(message);
    } else if (is_verdict) {
        end_schedule(message);
    }
}

/* A post-mortem calls on the core, whose hooks must do nothing more to this schedule. */
static void begin_verdict(void)
{
    course->is_over = course->in_hardware = true;
    pawl_spin.fuel = pawl_spin.fuel_given = INT32_MAX;
}

void __wrap_pawl_fail(pawl_fault fault, const char *message, const pawl_site *site,
                      const pawl_site *earlier)
{
    if (fault == PAWL_FAULT_CRASH) {
        pawl_access_forget();
    }
    pawl_access_settle();
    begin_verdict();
    __real_pawl_fail(fault, message, site, earlier);
}

void __wrap_pawl_conclude(pawl_verdict outcome, uint64_t seen, uint64_t seen_us, const char *text)
{
    const bool is_of_step = outcome == PAWL_VERDICT_MISMATCH || outcome == PAWL_VERDICT_TIMEOUT;
    begin_verdict();
    __real_pawl_conclude(is_of_step && pawl_moves_kept_step_waiting() ? PAWL_VERDICT_PASSED
                                                                      : outcome,
                         seen, seen_us, text);
}

static size_t next_steps(uint8_t *reply)
{
    const uint8_t *batch = pawl_job_in_hand->script + course->script_offset;
    const size_t size = batch[0] | (size_t)batch[1] << 8;
    course->script_offset += 2 + size;
    memcpy(reply, batch + 2, size);
    return size;
}

static size_t recall(uint64_t offset, uint8_t *reply)
{
    const size_t left = course->serial_size - offset;
    const size_t size = left < PAWL_REPLY_MAX ? left : PAWL_REPLY_MAX;
    memcpy(reply, serial.bytes + offset, size);
    return size;
}

/* `pawl` follows the steps by the questions that it is asked, so a replay asks them all. */
size_t __wrap_pawl_link_ask(const pawl_message *question, uint8_t *reply)
{
    const size_t size = question->kind == PAWL_MESSAGE_WANT_STEPS ? next_steps(reply)
                        : question->kind == PAWL_MESSAGE_RECALL   ? recall(question->offset, reply)
                                                                  : 0;
    return is_through() ? __real_pawl_link_ask(question, reply) : size;
}

static void keep_serial(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        course->serial_digest = pawl_digest(course->serial_digest, (uint8_t)bytes[i]);
    }
    memcpy(serial.bytes + course->serial_size, bytes, size);
    course->serial_size += size;
}

static void give_held_serial(void)
{
    const size_t size = serial.held;
    char *bytes = memcpy(__builtin_alloca(size), serial.bytes + course->serial_size, size);
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    keep_serial(bytes, size);
    __real_pawl_console_write(bytes, size);
}

/* Output that no step judges is no part of the state. Else its order matters, so it is a step; but
   that must wait for the next hook, as the caller is in the middle of the C library. */
void __wrap_pawl_console_write(const char *bytes, size_t size)
{
    if (!pawl_spin.has_steps) {
        if (is_through()) {
            __real_pawl_console_write(bytes, size);
        }
        return;
    }
    if (pawl_access_unfinished != give_held_serial) {
        pawl_access_settle();
        serial.held = 0;
    }
    if (!serial.bytes) {
        serial.bytes = pawl_host_reserve(SERIAL_MAX, false);
    }
    if (course->serial_size + serial.held + size > SERIAL_MAX) {
        pawl_host_refuse("one schedule prints more than 256 MiB");
    }
    memcpy(serial.bytes + course->serial_size + serial.held, bytes, size);
    serial.held += size;
    pawl_access_unfinished = give_held_serial;
}

/* NOLINTEND(bugprone-reserved-identifier) */
