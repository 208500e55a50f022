/* Plays scenarios side by side, and hands out their results in order. */
#pragma once

#include "judge.h"

typedef struct worker_pool worker_pool;

worker_pool *worker_pool_new(const judge *how, const GPtrArray *tests, unsigned jobs);
void worker_pool_free(worker_pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(worker_pool, worker_pool_free)

/* The result of the next test, as judge_test would give it. */
result *worker_pool_next(worker_pool *pool);
