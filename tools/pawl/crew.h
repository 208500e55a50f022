/* Plays scenarios side by side, and hands out their results in order. */
#pragma once

#include "judge.h"

typedef struct crew crew;

crew *crew_new(const judge *how, const GPtrArray *tests, unsigned jobs);
void crew_free(crew *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(crew, crew_free)

/* The result of the next test, as judge_test would give it. */
result *crew_next(crew *team);
