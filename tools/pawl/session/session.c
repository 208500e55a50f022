#include "session.h"

#include <pawl/check.h>

typedef struct conversation {
    session *run;
    device *running;
    script_cursor unsent;
    part_cursor unsent_parts;
    uint64_t followed; /* How many steps of the latest batch `run->cursor` is behind. */
    uint64_t time_us;  /* The latest that the player has told. */
    bool is_lost;
} conversation;

static void hang_up(conversation *talk)
{
    g_clear_pointer(&talk->running, device_stop);
    g_free(talk);
}

void session_free(session *run)
{
    g_clear_pointer(&run->talk, hang_up);
    g_array_unref(run->post_mortem);
    serial_log_clear(&run->serial);
    g_string_chunk_free(run->texts);
    g_free(run);
}

pawl_message session_keep(GStringChunk *texts, pawl_message message)
{
    for (size_t i = 0; i < PAWL_MESSAGE_TEXTS; i++) {
        const pawl_text text = message.texts[i];
        message.texts[i].bytes =
            g_string_chunk_insert_len(texts, text.length ? text.bytes : "", (gssize)text.length);
    }
    return message;
}

static void follow_to(conversation *talk, uint64_t index)
{
    for (; talk->followed <= MIN(index, PAWL_REPLY_MAX); talk->followed++) {
        talk->run->step = script_next(talk->run->test->script, &talk->run->cursor);
    }
}

void session_send_steps(session *run)
{
    conversation *talk = run->talk;
    run->cursor = talk->unsent;
    talk->followed = 0;
    uint8_t reply[PAWL_REPLY_MAX];
    const size_t size = run->test->is_open
                            ? script_encode_open(run->test->script, &talk->unsent, reply)
                            : script_encode(run->test->script, &talk->unsent, reply);
    run->awaits_steps = size == 0;
    if (size) {
        device_reply(talk->running, reply, size);
    }
}

bool session_judges_unused_pin(const session *run, const script_entry *entry)
{
    return pawl_step_judges_pin(entry->kind) && !(run->pins_in_use >> entry->step.pin & 1);
}

static void blame_unused_pin(session *run)
{
    const GArray *script = run->test->script;
    for (unsigned i = 0; i < script->len && !run->step; i++) {
        const script_entry *entry = &g_array_index(script, script_entry, i);
        if (session_judges_unused_pin(run, entry)) {
            run->step = entry;
            run->is_vacuous = true;
        }
    }
}

static void blame_unmet_fault(session *run, uint64_t owner, uint64_t fault)
{
    const GArray *script = run->test->script;
    for (unsigned i = 0; i < script->len; i++) {
        const script_entry *entry = &g_array_index(script, script_entry, i);
        if (entry->kind == PAWL_STEP_FAULT && entry->step.part == owner &&
            entry->step.level == fault) {
            run->step = entry;
        }
    }
}

static bool greet(conversation *talk, const session_options *options, GError **error)
{
    const scenario *test = talk->run->test;
    pawl_message hello;
    if (!device_receive(talk->running, &hello, error)) {
        g_prefix_error(error, "the image does not answer; was it built for the target `%s`? ",
                       talk->run->built->chip->name);
        return false;
    }
    if (hello.kind != PAWL_MESSAGE_HELLO || hello.version != PAWL_PROTOCOL_VERSION) {
        return fail(error, "the image was built with another version of Pawl; build it again");
    }
    const pawl_message setup = {
        .kind = PAWL_MESSAGE_SETUP,
        .setup = {.has_steps = test->script->len > 0 || test->is_open,
                  .has_parts = test->parts->len > 0,
                  .baud = test->baud,
                  .stream_events = options->stream_events,
                  .seed = options->seed,
                  .start_us = test->start_us,
                  .work_limit = options->work_limit,
                  .power_cuts = test->power_cuts,
                  .measure = test->limits->len > 0 && !options->launch.job_file}};
    uint8_t reply[PAWL_MESSAGE_MAX];
    device_reply(talk->running, reply, pawl_message_encode(&setup, reply));
    return true;
}

static bool refuse(const session *run, GError **error)
{
    const scenario *test = run->test;
    const char *reason = run->verdict.text.bytes;
    if (!g_str_equal(reason, PAWL_NO_RESTARTS) || !test->firmware_line) {
        return fail(error, "%s", reason);
    }
    const pawl_message_kind kind = run->step ? run->step->kind : PAWL_STEP_END;
    const bool is_of_step =
        kind == PAWL_STEP_RESET || kind == PAWL_STEP_WAIT_RESET || kind == PAWL_STEP_CUTS;
    const unsigned line = test->power_cuts ? test->power_cuts_line
                          : is_of_step     ? run->step->line
                                           : 0;
    g_set_error(error, PAWL_ERROR, SCENARIO_ERROR_PLACED,
                "%s:%u: %s; keep this scenario to it with `targets: [" TARGET_MACHINE "]`",
                test->path, line ?: test->firmware_line, reason);
    return false;
}

static bool handle(conversation *talk, const pawl_message *message, GError **error)
{
    session *run = talk->run;
    switch (message->kind) {
    case PAWL_MESSAGE_WANT_STEPS:
        session_send_steps(run);
        talk->time_us = message->time_us;
        return true;
    case PAWL_MESSAGE_WANT_PARTS: {
        uint8_t reply[PAWL_REPLY_MAX];
        device_reply(talk->running, reply, parts_encode(run->test, &talk->unsent_parts, reply));
        return true;
    }
    case PAWL_MESSAGE_PROGRESS:
        talk->time_us = message->time_us;
        return true;
    case PAWL_MESSAGE_RECALL: {
        g_autoptr(GString) past = serial_log_read(&run->serial, message->offset, PAWL_REPLY_MAX);
        device_reply(talk->running, past->str, past->len);
        return true;
    }
    case PAWL_MESSAGE_SERIAL:
        return serial_log_append(&run->serial, message->text.bytes, message->text.length, error);
    case PAWL_MESSAGE_STEP_BEGUN:
        follow_to(talk, message->begun.index);
        return true;
    case PAWL_MESSAGE_PINS_IN_USE:
        run->pins_in_use = message->word;
        return true;
    case PAWL_MESSAGE_VERDICT:
        run->verdict = session_keep(run->texts, *message);
        if (message->verdict.step_index == PAWL_STEP_UNKNOWN) {
            run->step = NULL;
        } else {
            follow_to(talk, message->verdict.step_index);
        }
        if (!run->step && message->verdict.outcome == PAWL_VERDICT_MISMATCH) {
            blame_unmet_fault(run, message->verdict.seen, message->verdict.seen_us);
            blame_unused_pin(run);
        }
        return message->verdict.outcome != PAWL_VERDICT_REFUSED || refuse(run, error);
    default:
        if (message->kind >= PAWL_MESSAGE_RECENT_EVENT) {
            const pawl_message kept = session_keep(run->texts, *message);
            g_array_append_val(run->post_mortem, kept);
        }
        return true;
    }
}

static void note_loss(conversation *talk, const char *cause)
{
    talk->is_lost = true;
    talk->run->step = NULL;
    talk->run->verdict =
        session_keep(talk->run->texts, (pawl_message){
                                           .kind = PAWL_MESSAGE_VERDICT,
                                           .verdict = {.time_us = talk->time_us,
                                                       .outcome = PAWL_VERDICT_FAULT,
                                                       .seen = PAWL_FAULT_CRASH},
                                           .text = pawl_text_of(cause),
                                       });
}

static session *session_new(const scenario *test, const image *built)
{
    session *run = g_new0(session, 1);
    run->test = test;
    run->built = built;
    run->post_mortem = g_array_new(false, false, sizeof(pawl_message));
    run->texts = g_string_chunk_new(1024);
    run->talk = g_new(conversation, 1);
    return run;
}

static bool suits_build(const scenario *test, const target *chip, GError **error)
{
    if (firmware_needs_machine(&test->firmware) && !g_str_equal(chip->name, TARGET_MACHINE)) {
        return fail(error, "the target `%s` cannot take %s; use `" TARGET_MACHINE "`", chip->name,
                    test->firmware.is_foreign ? "an image that is not built with Pawl"
                                              : (char *)test->firmware.declarations->pdata[0]);
    }
    for (unsigned i = 0; chip->is_release && i < test->script->len; i++) {
        const script_entry *entry = &g_array_index(test->script, script_entry, i);
        if (entry->kind == PAWL_STEP_ORDER) {
            return fail(error,
                        "line %u: a release build does not tell which task runs, so it "
                        "cannot take `%s`",
                        entry->line, entry->name);
        }
    }
    return true;
}

session *session_start(const scenario *test, const image *built, const session_options *options,
                       GError **error)
{
    if (!suits_build(test, built->chip, error)) {
        return NULL;
    }
    g_autoptr(session) run = session_new(test, built);
    launch_options launching = options->launch;
    launching.declarations = test->firmware.declarations;
    *run->talk = (conversation){.run = run, .running = device_start(built, &launching, error)};
    return run->talk->running && greet(run->talk, options, error) ? g_steal_pointer(&run) : NULL;
}

session *session_fork(const session *paused)
{
    g_autoptr(session) copy = session_new(paused->test, paused->built);
    copy->step = paused->step;
    copy->cursor = paused->cursor;
    *copy->talk = *paused->talk;
    copy->talk->run = copy;
    copy->talk->running = device_fork(paused->talk->running);
    return copy->talk->running && serial_log_fork(&paused->serial, &copy->serial)
               ? g_steal_pointer(&copy)
               : NULL;
}

bool session_has_message(session *run, int timeout_ms)
{
    return device_has_message(run->talk->running, timeout_ms);
}

bool session_hear(session *run, pawl_message *message, GError **error)
{
    g_autoptr(GError) loss = NULL;
    if (device_receive(run->talk->running, message, &loss) &&
        (message->kind != PAWL_MESSAGE_HELLO || fail(&loss, "the chip has been reset"))) {
        return handle(run->talk, message, error);
    }
    note_loss(run->talk, loss->message);
    *message = run->verdict;
    return true;
}

void session_reply(session *run, const void *bytes, size_t size)
{
    device_reply(run->talk->running, bytes, size);
}

void session_ignore(const session *run G_GNUC_UNUSED, const pawl_message *message G_GNUC_UNUSED,
                    void *context G_GNUC_UNUSED)
{
}

void session_end(session *run)
{
    if (!run->talk->is_lost) {
        device_await_end(run->talk->running);
    }
    g_clear_pointer(&run->talk, hang_up);
}

session *session_play(const scenario *test, const image *built, const session_options *options,
                      session_listener *listener, void *context, GError **error)
{
    g_autoptr(session) run = session_start(test, built, options, error);
    if (!run) {
        return NULL;
    }
    while (run->verdict.kind != PAWL_MESSAGE_VERDICT) {
        pawl_message message;
        if (!session_hear(run, &message, error)) {
            return NULL;
        }
        if (message.kind < PAWL_MESSAGE_RECENT_EVENT || message.kind == PAWL_MESSAGE_VERDICT) {
            listener(run, &message, context);
        }
    }
    session_end(run);
    return g_steal_pointer(&run);
}
