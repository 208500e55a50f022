#include "workshop.h"

#include "build.h"
#include "launch.h"
#include "locals.h"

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

workshop workshop_new(const target *chip)
{
    return (workshop){.chip = chip,
                      .builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_build)};
}

void workshop_clear(workshop *shop)
{
    g_hash_table_unref(shop->builds);
    g_clear_pointer(&shop->latest, image_close);
}

const image *workshop_image(workshop *shop, const firmware *code, GError **error)
{
    g_autofree char *key = build_key(code, shop->chip);
    build *done = g_hash_table_lookup(shop->builds, key);
    if (!done) {
        done = g_new0(build, 1);
        if (launch_is_possible(shop->chip, &done->error)) {
            g_autoptr(GString) shown = g_string_new(NULL);
            done->path = build_firmware(code, shop->chip, shop->warnings ?: shown, &done->error);
            fputs(shown->str, stderr);
        }
        g_hash_table_insert(shop->builds, g_steal_pointer(&key), done);
    }
    if (!done->error && !(shop->latest && g_str_equal(shop->latest->path, done->path))) {
        g_clear_pointer(&shop->latest, image_close);
        shop->latest = image_open(done->path, shop->chip, &done->error);
        if (shop->latest) {
            locals_check(shop->latest, &done->error);
        }
    }
    if (done->error) {
        g_propagate_error(error, g_error_copy(done->error));
        return NULL;
    }
    return shop->latest;
}
