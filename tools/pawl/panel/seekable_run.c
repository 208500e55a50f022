#include "seekable_run.h"

enum { MESSAGES_PER_LOOK_AT_CLOCK = 256 };

static void stop_run(seekable_run *machine)
{
    g_clear_pointer(&machine->live.run, session_free);
    machine->phase = SEEKABLE_STOPPED;
}

static void forget_from(seekable_run *machine, uint64_t time_us)
{
    stop_run(machine);
    g_array_set_size(machine->checkpoints, 0);
    history_cut(&machine->past, time_us);
    if (!machine->is_taken_over) {
        inputs_cut(&machine->given, 0);
        machine->steps_known = 0;
    }
}

static void begin_future(seekable_run *machine, uint64_t known_until_us)
{
    forget_from(machine, known_until_us);
    g_clear_pointer(&machine->ending, result_free);
    machine->is_at_end = false;

    GArray *script = g_array_set_size(machine->played.script, 0);
    if (machine->is_taken_over) {
        inputs_append_steps(&machine->given, script);
    } else {
        g_array_append_vals(script, machine->test->script->data, machine->test->script->len);
    }
    inputs_append_open_end(script);
}

/* ---- Following a run ---- */

static void come_to_end(seekable_run *machine, result *ending)
{
    g_clear_pointer(&machine->ending, result_free);
    machine->ending = ending;
    machine->now.time_us = MAX(machine->now.time_us, ending->time_us);
    machine->is_at_end = true;
    machine->is_under_way = false;
    machine->phase = SEEKABLE_STOPPED;
}

static void give_up(seekable_run *machine, const GError *error)
{
    stop_run(machine);
    come_to_end(machine, result_of_error(machine->test, error));
}

static void go_on_from_pause(seekable_run *machine);

static bool skip_to_checkpoint(seekable_run *machine, uint64_t beyond_events)
{
    progress copy;
    if (!checkpoints_restore(machine->checkpoints, machine->wanted, beyond_events, &copy)) {
        return false;
    }
    stop_run(machine);
    machine->live = copy;
    go_on_from_pause(machine);
    return true;
}

static void start_run(seekable_run *machine)
{
    stop_run(machine);
    if (skip_to_checkpoint(machine, 0)) {
        return;
    }
    g_autoptr(GError) error = NULL;
    machine->live = (progress){
        .run = session_start(&machine->played, machine->built, &machine->options, &error)};
    machine->phase = SEEKABLE_MOVING;
    machine->pause_at = (pawl_pause_condition){0};
    if (!machine->live.run) {
        give_up(machine, error);
    }
}

static void resume(seekable_run *machine, seekable_phase phase)
{
    const uint64_t checkpoint =
        (machine->live.pause.paused.events / CHECKPOINT_EVENTS + 1) * CHECKPOINT_EVENTS;
    machine->pause_at =
        (pawl_pause_condition){machine->past.events, MIN(machine->wanted.events, checkpoint),
                               MIN(machine->wanted.time_us, INPUTS_HORIZON_US)};
    const pawl_message request = {.kind = PAWL_MESSAGE_RESUME, .pause_at = machine->pause_at};
    uint8_t reply[PAWL_MESSAGE_MAX];
    session_reply(machine->live.run, reply, pawl_message_encode(&request, reply));
    machine->phase = phase;
}

static bool has_reached_goal(const seekable_run *machine)
{
    const pawl_message *at = &machine->live.pause;
    return at->paused.cause == PAWL_PAUSED_AT_END || at->paused.events == machine->wanted.events ||
           (at->paused.cause == PAWL_PAUSED_AT_TIME &&
            at->paused.next_us > MIN(machine->wanted.time_us, INPUTS_HORIZON_US));
}

/* Where the next poll is not known yet, the run goes an event at a time. */
static void aim_at_poll(seekable_run *machine)
{
    const uint64_t poll = history_next_poll(&machine->past, machine->now.events);
    machine->wanted.events = poll ? poll : machine->past.events + 1;
    machine->seeks_poll = !poll;
}

static void go_on_from_pause(seekable_run *machine)
{
    checkpoints_offer(machine->checkpoints, &machine->live);
    if (machine->seeks_poll) {
        aim_at_poll(machine);
    }
    if (progress_has_passed(&machine->live, machine->wanted)) {
        start_run(machine);
    } else if (has_reached_goal(machine)) {
        snapshot_begin(&machine->gathered, machine->live.run, machine->probes);
        machine->phase = SEEKABLE_LOOKING;
    } else if (!skip_to_checkpoint(machine, machine->live.pause.paused.events)) {
        resume(machine, SEEKABLE_MOVING);
    }
}

static void come_to_rest(seekable_run *machine)
{
    const pawl_message *at = &machine->live.pause;
    snapshot_finish(&machine->gathered, machine->live.run, at);
    const snapshot former = machine->state;
    machine->state = machine->gathered;
    machine->gathered = former;

    /* The clock moves only to what is due, so between two such times the goal tells the time. */
    const bool is_settled = at->paused.cause == PAWL_PAUSED_AT_TIME;
    const uint64_t rest_us = machine->wanted.time_us == SEEKABLE_NO_LIMIT
                                 ? MAX(machine->now.time_us, at->time_us)
                                 : MIN(machine->wanted.time_us, INPUTS_HORIZON_US);
    machine->now = (moment){is_settled ? rest_us : at->time_us, at->paused.events, is_settled};
    machine->past.last_us = MAX(machine->past.last_us, machine->now.time_us);
    machine->next_due_us = at->paused.next_us;
    machine->is_at_end = false;

    if (machine->now.time_us < machine->past.first_us) {
        forget_from(machine, 0);
        start_run(machine);
    } else if (at->paused.cause == PAWL_PAUSED_AT_END) {
        resume(machine, SEEKABLE_ENDING);
    } else {
        machine->phase = SEEKABLE_PAUSED;
        machine->is_under_way = false;
    }
}

static void note_step(seekable_run *machine, const pawl_message *begun)
{
    if (!machine->is_taken_over && machine->test->script->len &&
        machine->live.steps_begun++ == machine->steps_known) {
        machine->steps_known++;
        history_add(&machine->past, machine->live.run, begun);
        if (machine->live.step) {
            inputs_note_step(&machine->given, machine->test, machine->live.step, begun->time_us);
        }
    }
    machine->live.step = machine->live.run->step;
}

static result *judge(session *run)
{
    /* The panel's own delays stand in no file that a report could point to. */
    if (run->step && !run->step->line && run->step->kind == PAWL_STEP_DELAY) {
        run->step = NULL;
    }
    return result_of_session(run);
}

static void hear(seekable_run *machine)
{
    g_autoptr(GError) error = NULL;
    pawl_message message;
    if (!session_hear(machine->live.run, &message, &error)) {
        give_up(machine, error);
        return;
    }
    switch (message.kind) {
    case PAWL_MESSAGE_EVENT:
    case PAWL_MESSAGE_BUSY:
        history_add(&machine->past, machine->live.run, &message);
        break;
    case PAWL_MESSAGE_STEP_BEGUN:
        note_step(machine, &message);
        break;
    case PAWL_MESSAGE_LIVE_TASK:
    case PAWL_MESSAGE_LIVE_CALL:
    case PAWL_MESSAGE_TIMER:
    case PAWL_MESSAGE_MEMORY:
        snapshot_add(&machine->gathered, &message);
        break;
    case PAWL_MESSAGE_PAUSED:
        machine->live.pause = message;
        if (machine->phase == SEEKABLE_LOOKING &&
            !progress_has_passed(&machine->live, machine->wanted) && has_reached_goal(machine)) {
            come_to_rest(machine);
        } else {
            go_on_from_pause(machine);
        }
        break;
    case PAWL_MESSAGE_VERDICT:
        machine->now.events = machine->past.events;
        machine->now.is_settled = false;
        come_to_end(machine, judge(machine->live.run));
        break;
    default:
        break;
    }
}

void seekable_work(seekable_run *machine, int64_t deadline_us)
{
    int64_t left_us = 0;
    for (unsigned heard = 0; machine->is_under_way; heard++) {
        const bool has_message = session_has_message(machine->live.run, 0);
        if (!has_message || heard % MESSAGES_PER_LOOK_AT_CLOCK == 0) {
            left_us = deadline_us - g_get_monotonic_time();
        }
        if (left_us <= 0 ||
            !(has_message || session_has_message(machine->live.run, (int)(left_us / 1000) + 1))) {
            return;
        }
        hear(machine);
    }
}

/* ---- Setting out ---- */

/* A run that has leave to go further than the goal might never pause again. */
static bool may_overshoot(const seekable_run *machine)
{
    return machine->phase == SEEKABLE_MOVING &&
           (machine->pause_at.until_events > machine->wanted.events ||
            machine->pause_at.until_us > machine->wanted.time_us);
}

static void set_out(seekable_run *machine, goal wanted, bool seeks_poll)
{
    machine->wanted = wanted;
    machine->seeks_poll = seeks_poll;
    if (machine->is_at_end && !machine->is_under_way && wanted.events > machine->now.events &&
        wanted.time_us >= machine->now.time_us) {
        return;
    }
    if (!machine->is_under_way) {
        machine->is_under_way = true;
        machine->set_out_us = g_get_monotonic_time();
    }
    if (machine->phase == SEEKABLE_PAUSED) {
        go_on_from_pause(machine);
    } else if (machine->phase == SEEKABLE_STOPPED || machine->phase == SEEKABLE_ENDING ||
               may_overshoot(machine)) {
        start_run(machine);
    }
}

void seekable_seek(seekable_run *machine, goal wanted)
{
    set_out(machine, wanted, false);
}

/* From behind an event, the first step back is to that event. */
static uint64_t events_to_go_back_from(const seekable_run *machine)
{
    return machine->now.events + (machine->now.is_settled || machine->is_at_end);
}

void seekable_step_event(seekable_run *machine, bool forwards)
{
    const uint64_t from = events_to_go_back_from(machine);
    seekable_seek(machine,
                  (goal){forwards ? machine->now.events + 1 : MAX(from, 1) - 1, SEEKABLE_NO_LIMIT});
}

void seekable_step_poll(seekable_run *machine, bool forwards)
{
    const uint64_t events =
        forwards ? machine->now.events + 1
                 : history_previous_poll(&machine->past, events_to_go_back_from(machine));
    set_out(machine, (goal){events, SEEKABLE_NO_LIMIT}, forwards);
}

void seekable_halt(seekable_run *machine)
{
    if (machine->is_under_way) {
        stop_run(machine);
        machine->is_under_way = false;
    }
}

bool seekable_give(seekable_run *machine, input next, GError **error)
{
    if (next.time_us >= machine->given.lost_from_us) {
        return fail(error, "too many inputs come before this moment to play them again");
    }
    /* Without the scenario's steps, busy-waits may take other turns, and so other events. */
    const bool keeps_past = machine->is_taken_over && next.time_us > machine->past.first_us;
    machine->is_taken_over = true;
    inputs_cut(&machine->given, next.time_us + 1);
    inputs_add(&machine->given, next);
    begin_future(machine, keeps_past ? next.time_us : 0);
    machine->now.time_us = next.time_us;
    seekable_seek(machine, (goal){SEEKABLE_NO_LIMIT, next.time_us});
    return true;
}

void seekable_reset(seekable_run *machine)
{
    machine->is_taken_over = false;
    begin_future(machine, 0);
    machine->now = (moment){0};
    seekable_seek(machine, (goal){SEEKABLE_NO_LIMIT, 0});
}

seekable_run *seekable_new(const scenario *test, const image *built, session_options options)
{
    seekable_run *machine = g_new(seekable_run, 1);
    *machine = (seekable_run){.test = test,
                              .built = built,
                              .probes = probes_find(built),
                              .checkpoints = checkpoints_new(),
                              .past = history_new(),
                              .given = inputs_new(),
                              .state = snapshot_new(),
                              .gathered = snapshot_new(),
                              .options = options,
                              .played = *test};
    machine->options.stream_events = PAWL_STREAM_PAUSES;
    machine->played.script = g_array_new(false, false, sizeof(script_entry));
    seekable_reset(machine);
    return machine;
}

void seekable_free(seekable_run *machine)
{
    stop_run(machine);
    g_clear_pointer(&machine->ending, result_free);
    g_array_unref(machine->played.script);
    g_array_unref(machine->checkpoints);
    g_array_unref(machine->probes);
    snapshot_clear(&machine->gathered);
    snapshot_clear(&machine->state);
    inputs_clear(&machine->given);
    history_clear(&machine->past);
    g_free(machine);
}
