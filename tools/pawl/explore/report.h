/* Searches and findings, for people and for machines. `common` gives the commands that replay. */
#pragma once

#include "base/run_options.h"
#include "finding.h"

const char *report_plural(uint64_t count);

/* "exhausted 412 schedules" */
char *report_summary(const exploration *search);

/* Its findings and its bounds, on many lines; it may be empty. */
char *report_details(const exploration *search, const options *common);

/* With no `common`, without the command that replays it. */
char *report_finding(const finding *found, const scenario *test, const options *common);

void report_search(const exploration *search, const options *common);
void report_searches_json(const GPtrArray *searches, const options *common);
void report_replay_json(const finding *found, const scenario *test, const options *common);

void report_totals(const GPtrArray *searches);
search_outcome report_worst(const GPtrArray *searches);
