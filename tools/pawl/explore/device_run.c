#include "device_run.h"

#include <inttypes.h>

/* A token's numbers: these, and then for each move its position, and what it is. */
enum { ENDING, WORK_MILLIONS, STALL, HEADER_LENGTH };
enum { MILLION = 1000000, ENDINGS = 1 << 21 };

static void ignore(const session *run G_GNUC_UNUSED, const pawl_message *message G_GNUC_UNUSED,
                   void *context G_GNUC_UNUSED)
{
}

static const replay_order in_silence = {.listener = ignore};

static session *play(const device_job *job, device *running, const GArray *moves,
                     const replay_order *order, GError **error)
{
    static const char *const stop_at_interruptions[] = {"break pawl_interruption", NULL};
    pawl_schedule plan = {
        .stall_us = job->stall_us, .restarts = running != NULL, .tells = !running};
    for (unsigned i = 0; i < moves->len; i++) {
        plan.moves[i] = g_array_index(moves, pawl_schedule_move, i);
    }
    const session_options playing = {
        .work_limit = job->work_limit,
        .stream_events = order->stream_events,
        .schedule = {(const char *)&plan,
                     offsetof(pawl_schedule, moves) + moves->len * sizeof *plan.moves},
        .running = running,
        .launch = {.debugger_commands = order->debugs ? stop_at_interruptions : NULL},
    };
    return session_play(job->test, job->built, &playing, order->listener, order->context, error);
}

session *device_play(const device_job *job, device *running, const GArray *moves, GError **error)
{
    return play(job, running, moves, &in_silence, error);
}

const pawl_message *device_next_news(const session *run, unsigned *index)
{
    while (*index < run->post_mortem->len) {
        const pawl_message *message = &g_array_index(run->post_mortem, pawl_message, (*index)++);
        if (message->kind == PAWL_MESSAGE_LANDING) {
            return message;
        }
    }
    return NULL;
}

/* From the frames that follow a landing. The address tells the instructions of one line apart. */
static char *describe_place(const session *run, unsigned index)
{
    g_autoptr(GArray) places = locations_new();
    uint64_t instruction = 0;
    for (const pawl_message *news;
         (news = device_next_news(run, &index)) && news->landing.news == PAWL_LANDED_FRAME;) {
        instruction = instruction ? instruction : news->landing.values[0] & ~UINT64_C(1);
        image_locate(run->built, news->landing.values[0], places);
    }
    if (!places->len) {
        return g_strdup_printf("before the instruction at %#" PRIx64, instruction);
    }
    const location *first = &g_array_index(places, location, 0);
    return g_strdup_printf("in `%s` at %s:%u, before the instruction at %#" PRIx64,
                           first->function ? first->function : "?", first->file, first->line,
                           instruction);
}

static void tell_story(finding *found, const session *run)
{
    unsigned index = 0;
    for (const pawl_message *news; (news = device_next_news(run, &index));) {
        const uint64_t *values = news->landing.values;
        g_autofree char *what = NULL;
        switch (news->landing.news) {
        case PAWL_LANDED_CHOICE:
            g_ptr_array_add(found->story,
                            g_strdup_printf("choice %" PRIu64 " of 0 to %" PRIu64 " was taken",
                                            values[0], values[1] - 1));
            continue;
        case PAWL_LANDED_FIRING:
            what = g_strdup_printf("line %" PRIu64 " was pended", values[0]);
            break;
        case PAWL_LANDED_ALARM:
            what = g_strdup("the alarm rang");
            break;
        case PAWL_LANDED_STIMULUS:
            what = g_strdup("the scenario's next stimulus came");
            break;
        default:
            continue;
        }
        g_autofree char *place = describe_place(run, index);
        g_ptr_array_add(found->story, g_strdup_printf("%s %s", what, place));
        found->interruptions++;
    }
}

/* The same whatever folder the test is named from. */
static uint64_t ending_of(const finding *found)
{
    g_autofree char *name = g_path_get_basename(found->file ? found->file : "");
    g_autofree char *text =
        g_strdup_printf("%s %s %u %u", found->kind, name, found->line, found->story->len);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1);
    digest[8] = '\0';
    return g_ascii_strtoull(digest, NULL, 16) % ENDINGS;
}

static char *write_token(const device_job *job, const GArray *moves, const finding *found)
{
    g_autoptr(token) word = token_new(job->built->chip->name);
    token_add(word, ending_of(found));
    token_add(word, job->work_limit / MILLION);
    token_add(word, job->stall_us + 1); /* So that no bound is 0. */
    for (unsigned i = 0; i < moves->len; i++) {
        const pawl_schedule_move move = g_array_index(moves, pawl_schedule_move, i);
        token_add(word, move.position);
        token_add(word, (uint64_t)move.option << 1 | move.is_choice);
    }
    return token_write(word);
}

/* Returns null and no error if the schedule passes. */
static finding *find(const device_job *job, const GArray *moves, GError **error)
{
    g_autoptr(session) run = play(job, NULL, moves, &in_silence, error);
    if (!run || run->verdict.verdict.outcome == PAWL_VERDICT_PASSED) {
        return NULL;
    }
    result *failure = result_of_session(run);
    finding *found = finding_of_result(failure);
    result_free(failure);
    tell_story(found, run);
    found->token = write_token(job, moves, found);
    return found;
}

finding *device_confirm(const device_job *job, const GArray *moves, GError **error)
{
    finding *found = find(job, moves, error);
    if (!found && !*error) {
        finding_set_unrepeatable(error);
    }
    return found;
}

finding *device_replay(const scenario *test, const image *built, const token *word,
                       const replay_order *order, GError **error)
{
    const uint64_t *numbers = (const uint64_t *)word->numbers->data;
    const size_t count = word->numbers->len;
    if (count < HEADER_LENGTH || (count - HEADER_LENGTH) % 2 ||
        count > HEADER_LENGTH + 2 * PAWL_SCHEDULE_MOVES_MAX || !numbers[WORK_MILLIONS] ||
        numbers[WORK_MILLIONS] > UINT32_MAX) {
        token_set_foreign(error);
        return NULL;
    }
    const device_job job = {test, built, numbers[WORK_MILLIONS] * MILLION, numbers[STALL] - 1};
    g_autoptr(GArray) moves = g_array_new(false, false, sizeof(pawl_schedule_move));
    for (size_t i = HEADER_LENGTH; i < count; i += 2) {
        const pawl_schedule_move move = {(uint32_t)numbers[i], numbers[i + 1] & 1,
                                         (uint16_t)(numbers[i + 1] >> 1)};
        g_array_append_val(moves, move);
    }

    /* Nothing is shown of a run that is not the token's. */
    g_autoptr(finding) found = find(&job, moves, error);
    if (!found || ending_of(found) != numbers[ENDING]) {
        if (!*error) {
            token_set_misfit(error);
        }
        return NULL;
    }
    g_autoptr(session) shown = play(&job, NULL, moves, order, error);
    return shown ? g_steal_pointer(&found) : NULL;
}
