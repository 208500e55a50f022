/* The keys of a recording that come before its steps. */
#pragma once

#include "scenario/scenario.h"
#include "yaml_writer.h"

/* Paths are written for a file in the working directory. */
void record_head(yaml_writer *out, const scenario *test, const char *name);
