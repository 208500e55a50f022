#include "build_cache.h"

#include "base/program.h"
#include "build.h"
#include "debuginfo/foreign.h"
#include "debuginfo/locals.h"
#include "target/declarations.h"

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
    g_clear_pointer(&cache->machine, target_free);
    g_clear_pointer(&cache->models, target_free);
}

static build *build_once(build_cache *cache, const firmware *code, const target *chip)
{
    g_autofree char *key = build_key(code, chip);
    build *done = g_hash_table_lookup(cache->builds, key);
    if (!done) {
        done = g_new0(build, 1);
        if (!*chip->emulator || program_is_installed(*chip->emulator, &done->error)) {
            g_autoptr(GString) shown = g_string_new(NULL);
            done->path = build_firmware(code, chip, cache->warnings ?: shown, &done->error);
            fputs(shown->str, stderr);
        }
        g_hash_table_insert(cache->builds, g_steal_pointer(&key), done);
    }
    return done;
}

bool build_cache_moves(const build_cache *cache, const firmware *code)
{
    return g_str_equal(cache->chip->build, TARGET_DEFAULT) && firmware_needs_machine(code);
}

static const target *chip_for(build_cache *cache, const firmware *code, GError **error)
{
    if (!build_cache_moves(cache, code)) {
        return cache->chip;
    }
    return cache->machine = cache->machine ?: target_load(TARGET_MACHINE, error);
}

static bool add_models(build_cache *cache, const firmware *code, GError **error)
{
    g_clear_pointer(&cache->latest->models, image_close);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (unsigned i = 0; i < code->declarations->len; i++) {
        const char *path = declarations_value(code->declarations->pdata[i], DECLARED_MODEL);
        if (path) {
            g_ptr_array_add(files, (char *)path);
        }
    }
    if (!files->len) {
        return true;
    }
    cache->models = cache->models ?: target_load(TARGET_MACHINE TARGET_MODELS, error);
    const firmware models = {files, code->flags, .linked_image = cache->latest->path};
    const build *done = cache->models ? build_once(cache, &models, cache->models) : NULL;
    if (done && done->error) {
        g_propagate_error(error, g_error_copy(done->error));
    } else if (done) {
        cache->latest->models = image_open(done->path, cache->models, error);
    }
    return cache->latest->models;
}

const image *build_cache_image(build_cache *cache, const firmware *code, GError **error)
{
    const target *chip = chip_for(cache, code, error);
    if (!chip) {
        return NULL;
    }
    build *done = build_once(cache, code, chip);
    if (!done->error && !(cache->latest && cache->latest->chip == chip &&
                          g_str_equal(cache->latest->path, done->path))) {
        g_clear_pointer(&cache->latest, image_close);
        cache->latest = image_open(done->path, chip, &done->error);
        if (cache->latest && code->is_foreign) {
            foreign_adopt(cache->latest);
        } else if (cache->latest) {
            locals_check(cache->latest, &done->error);
        }
    }
    if (done->error) {
        g_propagate_error(error, g_error_copy(done->error));
        return NULL;
    }
    return cache->latest && add_models(cache, code, error) ? cache->latest : NULL;
}
