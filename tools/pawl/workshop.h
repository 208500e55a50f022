/* Gives each test its image. Tests that share firmware share one build. */
#pragma once

#include "image.h"
#include "scenario.h"

typedef struct {
    const target *chip;
    GHashTable *builds; /* From a build's key to its path or error. */
    image *latest;
    GString *warnings; /* If set, the compiler's go here, and not to standard error. */
} workshop;

workshop workshop_new(const target *chip);
void workshop_clear(workshop *shop);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(workshop, workshop_clear)

/* The image lasts until the next call. */
const image *workshop_image(workshop *shop, const firmware *code, GError **error);
