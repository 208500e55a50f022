/* Writes parts, and the steps that act on them, as a scenario has them. */
#pragma once

#include "inputs.h"
#include "scenario/scenario.h"
#include "yaml_writer.h"

/* The mapping of one part. `type` is its kind's name, or its file's path. */
void record_part(yaml_writer *out, const part *one, const char *type);

/* The keys of a set-control or an inject-fault, beside its `part-id`. */
void record_part_input(yaml_writer *out, const part *owner, const input *one);
