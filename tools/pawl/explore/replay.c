#include "replay.h"

#include "debuginfo/operands.h"
#include "hints.h"
#include "story.h"
#include "target/declarations.h"

#include <inttypes.h>

/* A token's numbers: these, and then for each move the steps since the last, and what it is. The
   declared firings come first, as moves of their own kind; and then any conditions. */
enum { ENDING, TRIPLE_STEP, WORK_MILLIONS, STALL, UNTIL, HUNG_TASK, HEADER_LENGTH };
enum { KIND_BITS = 4, LINE_BITS = 8, MILLION = 1000000 };

static token *token_of_job(const prepared_job *work)
{
    const search_job *job = work->job;
    token *word = token_new(work->built->chip->build);
    token_add(word, job->progress.ending);
    token_add(word, job->findings[0].triple_step);
    token_add(word, work->work_limit / MILLION);
    token_add(word, job->order.stall_us + 1); /* So that no bound is 0. */
    token_add(word, work->until_us);
    token_add(word, job->findings[0].hung_task);
    const GPtrArray *declarations = work->played.firmware.declarations;
    for (uint32_t i = 0, line, times; i < declarations->len; i++) {
        if (declarations_read_irq(declarations->pdata[i], &line, &times)) {
            token_add(word, 0);
            token_add(word, (times << LINE_BITS | line) << KIND_BITS | MOVE_DECLARE);
        }
    }
    const job_conditions *conditions = &job->findings[0].conditions;
    if (job_has_conditions(conditions)) {
        token_add(word, conditions->uptime_us);
        token_add(word, conditions->flags << KIND_BITS | MOVE_NONE);
    }
    if (conditions->early_part) {
        token_add(word, conditions->head_start_us);
        token_add(word, conditions->early_part << KIND_BITS | MOVE_NONE);
    }
    for (size_t i = 0; i < job->findings[0].move_count; i++) {
        token_add(word, job->moves[i].step - (i ? job->moves[i - 1].step : 0));
        token_add(word, (uint64_t)job->moves[i].argument << KIND_BITS | job->moves[i].kind);
    }
    return word;
}

/* The test's declarations, with the token's firings in place of its own. Null for a bad token. */
static GPtrArray *declarations_of(const scenario *test, const uint64_t *numbers, size_t count)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = HEADER_LENGTH + 1; i < count; i += 2) {
        const uint64_t firing = numbers[i] >> KIND_BITS;
        if (numbers[i] % (1 << KIND_BITS) != MOVE_DECLARE) {
            break;
        }
        g_autofree char *text =
            g_strdup_printf("%" PRIu64 ":%" PRIu64, firing % (1 << LINE_BITS), firing >> LINE_BITS);
        if (!declarations_add(words, DECLARED_IRQ, text, NULL, NULL)) {
            return NULL;
        }
    }
    const GPtrArray *own = test->firmware.declarations;
    for (unsigned i = 0; i < own->len; i++) {
        if (!declarations_value(own->pdata[i], DECLARED_IRQ)) {
            g_ptr_array_add(words, g_strdup(own->pdata[i]));
        }
    }
    return g_steal_pointer(&words);
}

static bool is_pair_of(move_kind kind, const uint64_t *rest, size_t count)
{
    return count && rest[1] % (1 << KIND_BITS) == kind;
}

static void put_token(search_job *job, const uint64_t *numbers, size_t count)
{
    size_t first = HEADER_LENGTH;
    while (is_pair_of(MOVE_DECLARE, numbers + first, count - first)) {
        first += 2;
    }
    job_conditions conditions = {0};
    if (is_pair_of(MOVE_NONE, numbers + first, count - first)) {
        conditions.uptime_us = numbers[first];
        conditions.flags = (uint32_t)(numbers[first + 1] >> KIND_BITS);
        first += 2;
    }
    if (is_pair_of(MOVE_NONE, numbers + first, count - first)) {
        conditions.head_start_us = numbers[first];
        conditions.early_part = (uint32_t)(numbers[first + 1] >> KIND_BITS);
        first += 2;
    }
    job->order.stall_us = numbers[STALL] - 1;
    job->findings[0] = (job_finding){.conditions = conditions,
                                     .move_count = (count - first) / 2,
                                     .triple_step = numbers[TRIPLE_STEP],
                                     .triple_name = numbers[ENDING],
                                     .hung_task = (uint32_t)numbers[HUNG_TASK]};
    uint64_t step = 0;
    for (size_t i = 0; i < job->findings[0].move_count; i++) {
        const uint64_t *pair = numbers + first + 2 * i;
        step += pair[0];
        job->moves[i] = (move){step, pair[1] % (1 << KIND_BITS), (uint32_t)(pair[1] >> KIND_BITS)};
    }
}

static location locate(const image *built, uint64_t code)
{
    g_autoptr(GArray) found = locations_new();
    image_locate(built, code, found);
    if (!found->len && built->is_foreign) {
        image_locate_all(built, code, found);
    }
    const location *first = found->len ? &g_array_index(found, location, 0) : NULL;
    return (location){.file = g_strdup(first ? first->file : "?"), .line = first ? first->line : 0};
}

finding_access replay_place(const image *built, job_access access)
{
    const location place = locate(built, access.code);
    return (finding_access){access.is_write, place.file, place.line};
}

static finding *describe_triple(const prepared_job *work)
{
    g_auto(variable_part) piece = {0};
    g_autofree char *variable = story_last_subject(work->job, &work->all, &piece);
    finding_access accesses[3];
    for (size_t i = 0; i < 3; i++) {
        const job_access made = work->job->findings[0].triple[i];
        accesses[i] = replay_place(work->built, made);
        accesses[i].line =
            operand_line(work->built, made.code, piece.name, made.is_write) ?: accesses[i].line;
    }
    return finding_of_accesses(accesses, variable);
}

static finding *describe_failure(const prepared_job *work, const session *run)
{
    result *failure = result_of_session(run);
    finding *found = finding_of_result(failure);
    result_free(failure);
    if (!found->file) {
        const location main = locate(work->built, image_function(work->built, "main"));
        found->file = main.file;
        found->line = main.line;
    }
    return found;
}

static const replay_order in_silence = {.listener = session_ignore};

/* Returns null and no error if the schedule does not end in a finding. */
static finding *replay_job(prepared_job *work, const replay_order *order, GError **error)
{
    search_job *job = work->job;
    job->order = (job_order){.mode = JOB_REPLAY, .stall_us = job->order.stall_us};
    const session_options playing = {
        .stream_events = order->stream_events,
        .launch = {.debugger_commands = order->debugs ? (const char *const[]){NULL} : NULL},
    };
    g_autoptr(session) run =
        prepared_job_run(work, playing, order->listener, order->context, error);
    const bool is_triple = job->findings[0].triple_step;
    if (!run || job->progress.misfit || !job->progress.ending ||
        (run->verdict.verdict.outcome == PAWL_VERDICT_PASSED) != is_triple) {
        return NULL;
    }
    finding *found = is_triple ? describe_triple(work) : describe_failure(work, run);
    story_tell(work->test, job, work->built, &work->all,
               is_triple ? 0 : run->verdict.verdict.time_us, found);
    hints_add(found, work);
    found->is_unoptimised = work->built->chip->is_unoptimised && !is_triple;
    found->interruptions = (unsigned)job->findings[0].interruptions;
    g_autoptr(token) word = token_of_job(work);
    found->token = token_write(word);
    return found;
}

finding *replay_confirm(prepared_job *work, job_finding found, const move *moves, GError **error)
{
    work->job->findings[0] = found;
    for (size_t i = 0; i < found.move_count; i++) {
        work->job->moves[i] = moves[found.first_move + i];
    }
    finding *confirmed = replay_job(work, &in_silence, error);
    if (!confirmed && !*error) {
        finding_set_unrepeatable(error);
    }
    return confirmed;
}

finding *replay_token(const scenario *test, const image *built, const token *word,
                      const replay_order *order, GError **error)
{
    const uint64_t *numbers = (const uint64_t *)word->numbers->data;
    const size_t count = word->numbers->len;
    g_autoptr(GPtrArray) declarations = declarations_of(test, numbers, count);
    if (!declarations || count < HEADER_LENGTH || (count - HEADER_LENGTH) % 2 ||
        count > JOB_MOVES_MAX || !numbers[WORK_MILLIONS] || numbers[WORK_MILLIONS] > UINT32_MAX) {
        token_set_foreign(error);
        return NULL;
    }
    g_autoptr(prepared_job) work =
        prepared_job_new(test, built, numbers[WORK_MILLIONS] * MILLION, numbers[UNTIL], error);
    if (!work) {
        return NULL;
    }
    work->played.firmware.declarations = declarations;
    put_token(work->job, numbers, count);

    /* Nothing is shown of a run that is not the token's. */
    g_autoptr(finding) found = replay_job(work, &in_silence, error);
    if (!found || work->job->progress.ending != numbers[ENDING]) {
        if (!*error) {
            token_set_misfit(error);
        }
        return NULL;
    }
    /* The user may leave the debugger before the end, so the finding is the first run's. */
    finding *shown = replay_job(work, order, error);
    g_clear_pointer(&shown, finding_free);
    return *error ? NULL : g_steal_pointer(&found);
}
