#include "worker_pool.h"

#include "build/build.h"

typedef struct {
    worker_pool *pool;
    const scenario *test;
    GString *warnings;
    /* Under the lock: */
    uint64_t time_us;
    result *outcome;
} assignment;

struct worker_pool {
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
        g_mutex_lock(&job->pool->lock);
        job->time_us = message->time_us;
        g_mutex_unlock(&job->pool->lock);
    }
}

static void *work(void *context)
{
    worker_pool *pool = context;
    g_auto(build_cache) cache = build_cache_new(pool->how->cache->chip);
    judge how = *pool->how;
    how.cache = &cache;
    how.listener = note_progress;
    for (assignment *job; (job = g_async_queue_pop(pool->unclaimed)) != &dismissal;) {
        how.context = job;
        cache.warnings = job->warnings;
        result *outcome = judge_test(&how, job->test);
        g_mutex_lock(&pool->lock);
        job->outcome = outcome;
        g_cond_signal(&pool->finished);
        g_mutex_unlock(&pool->lock);
    }
    return NULL;
}

static void join(void *worker)
{
    g_thread_join(worker);
}

worker_pool *worker_pool_new(const judge *how, const GPtrArray *tests, unsigned jobs)
{
    worker_pool *pool = g_new(worker_pool, 1);
    *pool = (worker_pool){.how = how,
                          .tests = tests,
                          .workers = g_ptr_array_new_with_free_func(join),
                          .unclaimed = g_async_queue_new(),
                          .warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->finished);
    jobs = how->needs_play || how->cache->chip->lock_path ? 1 : MIN(jobs, tests->len);
    /* Not a pool, whose threads outlive it and would take the signals that output_write holds. */
    for (GThread *worker; jobs > 1 && pool->workers->len < jobs &&
                          (worker = g_thread_try_new("pawl-worker", work, pool, NULL));) {
        g_ptr_array_add(pool->workers, worker);
    }
    return pool;
}

void worker_pool_free(worker_pool *pool)
{
    for (unsigned i = 0; i < pool->workers->len; i++) {
        g_async_queue_push(pool->unclaimed, &dismissal);
    }
    g_ptr_array_unref(pool->workers);
    g_async_queue_unref(pool->unclaimed);
    g_hash_table_unref(pool->warned);
    g_mutex_clear(&pool->lock);
    g_cond_clear(&pool->finished);
    g_free(pool);
}

/* Firmware without steps prints as it runs, a search must not share its time with others, and
   a scenario's own target may be a board. */
static bool can_have_company(const scenario *test)
{
    return test->error || (test->script->len && !test->asks_to_explore && !test->targets);
}

static void assign(worker_pool *pool)
{
    for (unsigned i = pool->next; i < pool->tests->len && can_have_company(pool->tests->pdata[i]);
         i++) {
        assignment *job = g_new(assignment, 1);
        *job = (assignment){
            .pool = pool, .test = pool->tests->pdata[i], .warnings = g_string_new(NULL)};
        g_queue_push_tail(&pool->assignments, job);
        g_async_queue_push(pool->unclaimed, job);
    }
}

static void await(worker_pool *pool, const assignment *job)
{
    g_mutex_lock(&pool->lock);
    while (!job->outcome) {
        display_time(pool->how->screen, job->test, job->time_us);
        g_cond_wait_until(&pool->finished, &pool->lock,
                          g_get_monotonic_time() + G_TIME_SPAN_SECOND / 4);
    }
    g_mutex_unlock(&pool->lock);
}

result *worker_pool_next(worker_pool *pool)
{
    if (pool->workers->len && !pool->assignments.length) {
        assign(pool);
    }
    const scenario *test = pool->tests->pdata[pool->next++];
    g_autofree assignment *job = g_queue_pop_head(&pool->assignments);
    if (!job) {
        return judge_test(pool->how, test);
    }
    await(pool, job);
    /* Each worker that meets a build hears its warnings. */
    if (job->warnings->len &&
        g_hash_table_add(pool->warned, build_key(&test->firmware, pool->how->cache->chip))) {
        display_finish(pool->how->screen);
        fputs(job->warnings->str, stderr);
    }
    g_string_free(job->warnings, true);
    return job->outcome;
}
