#include "freshness.h"

#include <sys/stat.h>

typedef struct {
    GChecksum *sum;
    const struct timespec *began;
    bool is_unsure;
} digest;

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static bool is_settled(const char *path, const struct timespec *time, struct stat *status)
{
    return stat(path, status) == 0 && (!time || (status->st_ctim.tv_sec != time->tv_sec
                                                     ? status->st_ctim.tv_sec < time->tv_sec
                                                     : status->st_ctim.tv_nsec <= time->tv_nsec));
}

/* Unlike the modification time, the change time cannot be set back. */
static void add_file(digest *all, const char *path, const struct timespec *began)
{
    struct stat status = {0};
    all->is_unsure |= !is_settled(path, began, &status);
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec,
                             status.st_ctim.tv_nsec};
    g_checksum_update(all->sum, (const guchar *)facts, sizeof facts);
}

static void add_files(digest *all, char *const *paths)
{
    for (; *paths; paths++) {
        add_file(all, *paths, all->began);
    }
}

char *freshness_of_compiler(const char *command)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    static const char *const variables[] = {
        "PATH",
        "CPATH",
        "C_INCLUDE_PATH",
        "LIBRARY_PATH",
        "COMPILER_PATH",
        "GCC_EXEC_PREFIX",
        "SOURCE_DATE_EPOCH",
        "CCC_OVERRIDE_OPTIONS",
        NULL,
    };
    for (const char *const *name = variables; *name; name++) {
        add_text(sum, g_getenv(*name) ?: "");
    }
    /* Any word may be the compiler, as in `ccache gcc`. */
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(command, NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        g_autofree char *program = g_find_program_in_path(*word);
        add_file(&(digest){.sum = sum}, program ?: "", NULL);
    }
    return g_strdup(g_checksum_get_string(sum));
}

/* ---- Headers that an include could find ---- */

typedef struct {
    GHashTable *names;  /* Each part of the path of each file that was read. */
    GPtrArray *folders; /* Grows as they are listed. */
    GHashTable *known;  /* The same, as a set that owns them. */
} survey;

/* By its real path, so that a loop of links ends. */
static void add_folder(survey *plan, const char *folder)
{
    char *real = realpath(folder, NULL);
    if (real && !g_hash_table_contains(plan->known, real)) {
        g_hash_table_add(plan->known, real);
        g_ptr_array_add(plan->folders, real);
    } else {
        free(real);
    }
}

static bool is_systems(const char *path)
{
    return g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, "/usr/lib/");
}

/* A quoted include looks beside its file first. Nobody adds a header beside the system's. */
static void note_input(survey *plan, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    const bool is_new = g_hash_table_add(plan->names, g_strdup(folder));
    if (is_new && !is_systems(path)) {
        add_folder(plan, folder);
    }
    g_auto(GStrv) parts = g_strsplit(is_new ? path : path + strlen(folder), "/", 0);
    for (char **name = parts; *name; name++) {
        g_hash_table_add(plan->names, g_strdup(*name));
    }
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Any header counts, for the sake of __has_include. Other files do not, or each report that is
   written beside the sources would cost a build. */
static void add_findable(digest *all, survey *plan)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < plan->folders->len; i++) {
        g_autoptr(GDir) listing = g_dir_open(plan->folders->pdata[i], 0, NULL);
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            const bool is_header = g_str_has_suffix(name, ".h");
            if (!is_header && !g_hash_table_contains(plan->names, name)) {
                continue;
            }
            g_autofree char *path = g_build_filename(plan->folders->pdata[i], name, NULL);
            if (!is_header && g_file_test(path, G_FILE_TEST_IS_DIR)) {
                add_folder(plan, path);
            } else {
                g_ptr_array_add(found, g_steal_pointer(&path));
            }
        }
    }
    g_ptr_array_sort(found, by_text);
    for (unsigned i = 0; i < found->len; i++) {
        struct stat status = {0};
        add_text(all->sum, found->pdata[i]);
        all->is_unsure |=
            all->began && !is_settled(found->pdata[i], all->began, &status) && status.st_nlink;
    }
}

static void add_surroundings(digest *all, char **lines, const firmware *code)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    survey plan = {names, folders, known};
    for (unsigned i = 0; i < code->flags->len; i++) {
        const char *flag = code->flags->pdata[i];
        if (g_str_has_prefix(flag, "-I")) {
            add_folder(&plan, flag + strlen("-I"));
        }
    }
    for (; *lines; lines++) {
        if (**lines == ' ') {
            note_input(&plan, *lines + strspn(*lines, " "));
        }
    }
    add_findable(all, &plan);
}

/* ---- Outputs ---- */

/* The compiler does not list the files that its assembler reads. */
static bool may_embed_files(const char *path)
{
    g_autofree char *text = NULL;
    return !is_systems(path) && g_file_get_contents(path, &text, NULL, NULL) &&
           (strstr(text, ".incbin") || strstr(text, ".include \\\""));
}

/* The output itself counts too, so a damaged one is made again. */
static void add_line(GString *text, digest *all, const char *folder, const char *output)
{
    g_autofree char *path = g_build_filename(folder, output, NULL);
    add_file(all, path, NULL);
    if (!all->is_unsure) {
        g_string_append_printf(text, "%s %s\n", output, g_checksum_get_string(all->sum));
    }
    g_checksum_free(all->sum);
}

GString *freshness_describe(const char *folder, const char *listing, const firmware *code,
                            const target *chip, const struct timespec *began)
{
    g_auto(GStrv) lines = g_strsplit_set(listing, "\n", 0);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    digest shared = {sum, began, false};
    add_surroundings(&shared, lines, code);

    GString *text = g_string_new("\n");
    unsigned objects = 0;
    for (char **line = lines; *line;) {
        char *heading = *line++;
        digest object = {g_checksum_copy(sum), began, shared.is_unsure || !*heading};
        for (; *line && **line == ' '; line++) {
            add_file(&object, g_strchug(*line), began);
            object.is_unsure |= began && may_embed_files(*line);
        }
        const size_t before = text->len;
        add_line(text, &object, folder, strsep(&heading, ":"));
        objects += text->len > before;
    }

    digest linked = {g_checksum_new(G_CHECKSUM_SHA1), began, objects != code->files->len};
    add_text(linked.sum, text->str);
    add_files(&linked, chip->libraries);
    add_files(&linked, chip->linker_scripts);
    add_files(&linked, (char *[]){(char *)code->linked_image, NULL});
    add_line(text, &linked, folder, "firmware");
    return text;
}

bool freshness_agree(const char *first, const char *second, const char *output)
{
    g_autofree char *start = g_strconcat("\n", output, " ", NULL);
    const char *one = strstr(first, start);
    const char *other = strstr(second, start);
    return one && other && strncmp(one, other, 2 + strcspn(one + 1, "\n")) == 0;
}
