/* The keys that a kind of part takes under `parts`: its bus's, and its controls. */
#pragma once

#include "build/part_library.h"
#include "part.h"

enum { PART_KINDS_MAX = 32 }; /* Of Pawl's own. */

extern const value_type parts_type;
extern const value_type part_address_type, part_line_rate_type, part_faults_type,
    part_fault_count_type;

typedef struct {
    value_key keys[DOCUMENT_KEYS_MAX];
    char names[PAWL_CONTROLS_MAX][PART_CONTROL_NAME_MAX + 1];
} part_key_table;

/* `named_as` is the type of its `type`. */
void part_list_keys(const pawl_part_kind *kind, const value_type *named_as, part_key_table *table);
