/* The values of a part's controls, as people write and read them. */
#pragma once

#include "part.h"

/* With `-` for `_`. */
char *control_name(const pawl_control *control);

/* Null after an error. */
const pawl_control *control_read(document *doc, const part *owner, node *name);

/* Null if there is none at that index. */
const pawl_control *control_at(const part *owner, uint64_t index);

/* The flag named `pressed`, which makes a part a button to `press`; or null. */
const pawl_control *control_pressed(const part *owner);

pawl_bounds control_bounds(const part *owner, const pawl_control *control);

int32_t control_read_value(document *doc, const part *owner, const pawl_control *control,
                           node *value);

/* Checks that so many values from the index `at` on, or from 0, lie in the control. */
uint32_t control_read_index(document *doc, const part *owner, const pawl_control *control, node *at,
                            node *values, size_t count);

/* One value, or a list's. */
GArray *control_read_values(document *doc, const part *owner, const pawl_control *control,
                            node *values);

/* In a form that can be read again. */
char *control_format(const pawl_control *control, int32_t value);

/* A rate with its unit. */
uint64_t control_read_millihertz(document *doc, node *value);
char *control_format_millihertz(uint64_t millihertz);
char *control_format_ppm(uint64_t ppm);
