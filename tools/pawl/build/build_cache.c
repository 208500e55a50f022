#include "build_cache.h"

#include "base/program.h"
#include "build.h"
#include "debuginfo/locals.h"

#include <stdio.h>

typedef struct {
    char *path;
    GError *error;
} build;

static void free_build(void *entry)
{
    build *done = entry;
    g_free(done->path);
    g_clear_error(&done->error);
    g_free(done);
}

build_cache build_cache_new(const target *chip)
{
    return (build_cache){
        .chip = chip, .builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_build)};
}

void build_cache_clear(build_cache *cache)
{
    g_hash_table_unref(cache->builds);
    g_clear_pointer(&cache->latest, image_close);
}

const image *build_cache_image(build_cache *cache, const firmware *code, GError **error)
{
    g_autofree char *key = build_key(code, cache->chip);
    build *done = g_hash_table_lookup(cache->builds, key);
    if (!done) {
        done = g_new0(build, 1);
        if (!*cache->chip->emulator || program_is_installed(*cache->chip->emulator, &done->error)) {
            g_autoptr(GString) shown = g_string_new(NULL);
            done->path = build_firmware(code, cache->chip, cache->warnings ?: shown, &done->error);
            fputs(shown->str, stderr);
        }
        g_hash_table_insert(cache->builds, g_steal_pointer(&key), done);
    }
    if (!done->error && !(cache->latest && g_str_equal(cache->latest->path, done->path))) {
        g_clear_pointer(&cache->latest, image_close);
        cache->latest = image_open(done->path, cache->chip, &done->error);
        if (cache->latest) {
            locals_check(cache->latest, &done->error);
        }
    }
    if (done->error) {
        g_propagate_error(error, g_error_copy(done->error));
        return NULL;
    }
    return cache->latest;
}
