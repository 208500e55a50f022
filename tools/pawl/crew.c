#include "crew.h"

#include "build.h"

typedef struct {
    crew *team;
    const scenario *test;
    GString *warnings;
    /* Under the lock: */
    uint64_t time_us;
    result *outcome;
} assignment;

struct crew {
    const judge *how;
    const GPtrArray *tests;
    unsigned next;
    GPtrArray *workers; /* None if all tests take turns. */
    GAsyncQueue *unclaimed;
    GQueue assignments; /* For the tests from `next` on. */
    GHashTable *warned; /* The keys of the builds whose warnings are shown. */
    GMutex lock;
    GCond finished;
};

static assignment dismissal;

static void note_progress(const session *run G_GNUC_UNUSED, const pawl_message *message,
                          void *context)
{
    assignment *job = context;
    if (message->kind == PAWL_MESSAGE_PROGRESS || message->kind == PAWL_MESSAGE_WANT_STEPS) {
        g_mutex_lock(&job->team->lock);
        job->time_us = message->time_us;
        g_mutex_unlock(&job->team->lock);
    }
}

static void *work(void *context)
{
    crew *team = context;
    g_auto(workshop) shop = workshop_new(team->how->shop->chip);
    judge how = *team->how;
    how.shop = &shop;
    how.listener = note_progress;
    for (assignment *job; (job = g_async_queue_pop(team->unclaimed)) != &dismissal;) {
        how.context = job;
        shop.warnings = job->warnings;
        result *outcome = judge_test(&how, job->test);
        g_mutex_lock(&team->lock);
        job->outcome = outcome;
        g_cond_signal(&team->finished);
        g_mutex_unlock(&team->lock);
    }
    return NULL;
}

static void join(void *worker)
{
    g_thread_join(worker);
}

crew *crew_new(const judge *how, const GPtrArray *tests, unsigned jobs)
{
    crew *team = g_new(crew, 1);
    *team = (crew){.how = how,
                   .tests = tests,
                   .workers = g_ptr_array_new_with_free_func(join),
                   .unclaimed = g_async_queue_new(),
                   .warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_mutex_init(&team->lock);
    g_cond_init(&team->finished);
    jobs = how->needs_play || how->shop->chip->lock_path ? 1 : MIN(jobs, tests->len);
    /* Not a pool, whose threads outlive it and would take the signals that output_write holds. */
    for (GThread *worker; jobs > 1 && team->workers->len < jobs &&
                          (worker = g_thread_try_new("pawl-worker", work, team, NULL));) {
        g_ptr_array_add(team->workers, worker);
    }
    return team;
}

void crew_free(crew *team)
{
    for (unsigned i = 0; i < team->workers->len; i++) {
        g_async_queue_push(team->unclaimed, &dismissal);
    }
    g_ptr_array_unref(team->workers);
    g_async_queue_unref(team->unclaimed);
    g_hash_table_unref(team->warned);
    g_mutex_clear(&team->lock);
    g_cond_clear(&team->finished);
    g_free(team);
}

/* Firmware without steps prints as it runs, and a search must not share its time with others. */
static bool can_have_company(const scenario *test)
{
    return test->error || (test->script->len && !test->asks_to_explore);
}

static void assign(crew *team)
{
    for (unsigned i = team->next; i < team->tests->len && can_have_company(team->tests->pdata[i]);
         i++) {
        assignment *job = g_new(assignment, 1);
        *job = (assignment){
            .team = team, .test = team->tests->pdata[i], .warnings = g_string_new(NULL)};
        g_queue_push_tail(&team->assignments, job);
        g_async_queue_push(team->unclaimed, job);
    }
}

static void await(crew *team, const assignment *job)
{
    g_mutex_lock(&team->lock);
    while (!job->outcome) {
        display_time(team->how->screen, job->test, job->time_us);
        g_cond_wait_until(&team->finished, &team->lock,
                          g_get_monotonic_time() + G_TIME_SPAN_SECOND / 4);
    }
    g_mutex_unlock(&team->lock);
}

result *crew_next(crew *team)
{
    if (team->workers->len && !team->assignments.length) {
        assign(team);
    }
    const scenario *test = team->tests->pdata[team->next++];
    g_autofree assignment *job = g_queue_pop_head(&team->assignments);
    if (!job) {
        return judge_test(team->how, test);
    }
    await(team, job);
    /* Each worker that meets a build hears its warnings. */
    if (job->warnings->len &&
        g_hash_table_add(team->warned, build_key(&test->firmware, team->how->shop->chip))) {
        display_finish(team->how->screen);
        fputs(job->warnings->str, stderr);
    }
    g_string_free(job->warnings, true);
    return job->outcome;
}
