/* No two parts may have one name, one pin or one address. */
#pragma once

#include "part.h"

/* Before it joins the scenario's parts. */
void part_refuse_clashes(const scenario *test, document *doc, node *name, const part *one);
