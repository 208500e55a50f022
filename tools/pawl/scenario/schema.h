/* The JSON Schema of scenarios, made from the tables that the parser reads by. */
#pragma once

#include "base/error.h"

#include <jansson.h>

json_t *schema_generate(GError **error);
