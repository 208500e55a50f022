#include "link.h"

#include "machine.h"
#include "machine/gdb.h"
#include "support/hash.h"
#include "support/process.h"
#include "wear.h"

#include <glib.h>
#include <pawl/harness/player_link.h>
#include <stdio.h>

enum { FROM_CLIENT_FD = 3, TO_CLIENT_FD = 4, EXIT_NO_LINK = 2 };
enum { OUTPUT_MAX = 256 << 20, KEEP_ALIVE_US = 250000 };

static struct {
    FILE *from_client, *to_client;
    bool is_silent, is_trial;
    int64_t spoken_us;
    GByteArray *output; /* Of the present schedule, up to `output_size`. */
} self;

bool link_is_live(void)
{
    return !self.is_silent && !self.is_trial;
}

void link_go_live(void)
{
    self.is_silent = false;
}

void link_fall_silent(void)
{
    self.is_silent = true;
}

bool link_is_trial(void)
{
    return self.is_trial;
}

void link_set_trial(bool is_trial)
{
    self.is_trial = is_trial;
}

/* ---- The client ---- */

static void require_link(bool is_there)
{
    if (!is_there) {
        fprintf(stderr, "%s: `pawl` has gone; it is what starts this program\n", g_get_prgname());
        _exit(EXIT_NO_LINK);
    }
}

static void send_message(const pawl_message *message)
{
    if (!self.to_client) {
        self.from_client = fdopen(FROM_CLIENT_FD, "r");
        self.to_client = fdopen(TO_CLIENT_FD, "w");
        require_link(self.from_client && self.to_client);
    }
    uint8_t bytes[PAWL_MESSAGE_MAX];
    fwrite_unlocked(bytes, 1, pawl_message_encode(message, bytes), self.to_client);
}

void pawl_link_flush(void)
{
    require_link(!link_is_live() || fflush(self.to_client) == 0);
}

static void send_at_once(const pawl_message *message)
{
    send_message(message);
    require_link(fflush(self.to_client) == 0);
}

static size_t ask_client(const pawl_message *question, uint8_t *reply)
{
    send_at_once(question);
    uint8_t header[2];
    require_link(fread(header, 1, sizeof header, self.from_client) == sizeof header);
    const size_t size = header[0] | (size_t)header[1] << 8;
    require_link(size <= PAWL_REPLY_MAX && fread(reply, 1, size, self.from_client) == size);
    return size;
}

void link_keep_alive(void)
{
    const int64_t now_us = g_get_monotonic_time();
    if (now_us - self.spoken_us >= KEEP_ALIVE_US) {
        if (self.spoken_us && link_is_live()) {
            pawl_player_progress();
        } else if (self.spoken_us) {
            send_at_once(&(pawl_message){.kind = PAWL_MESSAGE_PROGRESS});
        }
        self.spoken_us = now_us;
    }
}

void link_end_process(void)
{
    gdb_tell_end();
    _exit(EXIT_SUCCESS);
}

void link_conclude(pawl_verdict outcome, const char *text)
{
    send_at_once(&(pawl_message){.kind = PAWL_MESSAGE_VERDICT,
                                 .verdict = {.outcome = outcome, .step_index = PAWL_STEP_UNKNOWN},
                                 .text = pawl_text_of(text)});
    link_end_process();
}

/* ---- The player ---- */

static void note_verdict(const pawl_message *message)
{
    const uint64_t outcome = message->verdict.outcome;
    if (outcome == PAWL_VERDICT_REFUSED) {
        process_refuse("%s", message->text.bytes);
    }
    const bool is_of_step = outcome == PAWL_VERDICT_MISMATCH || outcome == PAWL_VERDICT_TIMEOUT;
    subject.has_failed = outcome != PAWL_VERDICT_PASSED && !(is_of_step && idle_has_starved_step());
    const bool may_lack_stimuli =
        wear_is_overtime() &&
        !(outcome == PAWL_VERDICT_FAULT && message->verdict.seen == PAWL_FAULT_MISUSE);
    subject.has_failed_scenario |=
        subject.has_failed &&
        (is_of_step || may_lack_stimuli || !g_strcmp0(message->text.bytes, PAWL_SHORT_CIRCUIT));
    subject.ending = hash_add_two(hash_add(0, outcome), message->verdict.seen, cpu_history.step);
}

void pawl_link_tell(const pawl_message *message)
{
    if (link_is_live()) {
        send_message(message);
    } else if (message->kind == PAWL_MESSAGE_VERDICT) {
        note_verdict(message);
    }
}

static size_t next_steps(uint8_t *reply)
{
    const uint8_t *batch = machine_given.job->script + machine.script_offset;
    const size_t size = batch[0] | (size_t)batch[1] << 8;
    machine.script_offset += 2 + (uint32_t)size;
    memcpy(reply, batch + 2, size);
    return size;
}

void link_keep_output(const char *bytes, size_t size)
{
    if (!machine_given.is_searched) {
        return;
    }
    if (machine_history.output_size + size > OUTPUT_MAX) {
        process_refuse("one schedule prints more than 256 MiB");
    }
    self.output = self.output ?: g_byte_array_new();
    g_byte_array_set_size(self.output, (unsigned)machine_history.output_size);
    g_byte_array_append(self.output, (const uint8_t *)bytes, (unsigned)size);
    machine_history.output_size += size;
    for (size_t i = 0; i < size; i++) {
        machine.output_digest = hash_add(machine.output_digest, (uint8_t)bytes[i]);
    }
}

static size_t recall(uint64_t offset, uint8_t *reply)
{
    const size_t size = MIN(machine_history.output_size - offset, PAWL_REPLY_MAX);
    memcpy(reply, self.output->data + offset, size);
    return size;
}

/* `pawl` follows the steps by the questions that it is asked, so a replay asks them all. */
size_t pawl_link_ask(const pawl_message *question, uint8_t reply[PAWL_REPLY_MAX])
{
    if (machine_given.is_searched && question->kind == PAWL_MESSAGE_WANT_STEPS) {
        if (link_is_live()) {
            ask_client(question, reply);
        }
        return next_steps(reply);
    }
    return link_is_live() ? ask_client(question, reply) : recall(question->offset, reply);
}
