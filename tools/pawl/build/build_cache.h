/* Gives each test its image. Tests that share firmware share one build. */
#pragma once

#include "debuginfo/image.h"
#include "target/firmware.h"

typedef struct {
    const target *chip;
    GHashTable *builds; /* From a build's key to its path or error. */
    image *latest;
    target *machine, *models; /* Loaded once a test needs them. */
    GString *warnings;        /* If set, the compiler's go here, and not to standard error. */
} build_cache;

build_cache build_cache_new(const target *chip);
void build_cache_clear(build_cache *cache);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(build_cache, build_cache_clear)

/* Whether that firmware is built for `m33` in place of `sim`, which cannot run it. */
bool build_cache_moves(const build_cache *cache, const firmware *code);

/* The image lasts until the next call. */
const image *build_cache_image(build_cache *cache, const firmware *code, GError **error);
