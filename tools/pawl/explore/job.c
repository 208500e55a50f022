#include "job.h"

#include "elf/debug.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

void prepared_job_free(prepared_job *work)
{
    if (work->job != MAP_FAILED) {
        munmap(work->job, sizeof *work->job);
    }
    close(work->file);
    g_array_unref(work->played.script);
    if (work->all.statics) {
        variables_clear(&work->all);
    }
    g_free(work);
}

static int by_start(const void *first, const void *second)
{
    const uint32_t one = ((const job_code_range *)first)->start;
    const uint32_t other = ((const job_code_range *)second)->start;
    return (one > other) - (one < other);
}

static bool add_code_range(search_job *job, job_code_range range)
{
    job_code_range *last =
        job->code_range_count ? &job->code_ranges[job->code_range_count - 1] : NULL;
    if (last && last->end == range.start && last->owner == range.owner) {
        last->end = range.end;
    } else if (job->code_range_count < JOB_RANGES_MAX) {
        job->code_ranges[job->code_range_count++] = range;
    } else {
        return false;
    }
    return true;
}

/* By the line, as Pawl's code may be inlined into the user's. */
static bool add_code_of_unit(search_job *job, const image *built, Dwarf_Die *unit)
{
    Dwarf_Lines *lines;
    size_t count = 0;
    dwarf_getsrclines(unit, &lines, &count);
    const char *known_file = NULL;
    job_code_range range = {0};
    bool fits = true;
    for (size_t i = 0; i < count && fits; i++) {
        Dwarf_Line *line = dwarf_onesrcline(lines, i);
        Dwarf_Addr address;
        bool ends_sequence;
        dwarf_lineaddr(line, &address);
        dwarf_lineendsequence(line, &ends_sequence);
        range.end = (uint32_t)address;
        fits = !range.start || range.start == range.end || add_code_range(job, range);
        range.start = ends_sequence || address >= DEBUG_DROPPED_CODE ? 0 : range.end;
        const char *file = dwarf_linesrc(line, NULL, NULL);
        if (file != known_file) {
            g_autofree char *path = image_source_path(unit, known_file = file);
            range.owner = image_is_own_source(built, path) ? CODE_OF_PAWL : CODE_OF_USER;
        }
    }
    return fits;
}

/* Without debug information all of a foreign image's code may be the user's. */
static bool put_code_ranges(search_job *job, const image *built, GError **error)
{
    if (built->is_foreign && !built->dwarf) {
        return add_code_range(job, (job_code_range){0, UINT32_MAX, CODE_OF_USER});
    }
    if (built->models && !put_code_ranges(job, built->models, error)) {
        return false;
    }
    Dwarf_Die entry;
    for (Dwarf_CU *unit = NULL;
         built->dwarf && !dwarf_get_units(built->dwarf, unit, &unit, NULL, NULL, &entry, NULL);) {
        if (!image_is_library_unit(&entry) && !add_code_of_unit(job, built, &entry)) {
            return fail(error, "the firmware's code lies in more than %d pieces", JOB_RANGES_MAX);
        }
    }
    qsort(job->code_ranges, job->code_range_count, sizeof *job->code_ranges, by_start);
    return true;
}

/* The batches are those that a session sends, up to one that holds nothing but the end. */
static bool put_script(search_job *job, const GArray *script, GError **error)
{
    script_cursor cursor = {0};
    size_t used = 0;
    for (bool has_more = true; has_more;) {
        if (used + 2 + PAWL_REPLY_MAX > sizeof job->script) {
            return fail(
                error,
                "the steps, with their repeats, come to more than the 4 MiB that can be explored");
        }
        script_cursor ahead = cursor;
        has_more = script_next(script, &ahead);
        const size_t size = script_encode(script, &cursor, job->script + used + 2);
        job->script[used] = (uint8_t)size;
        job->script[used + 1] = (uint8_t)(size >> 8);
        used += 2 + size;
    }
    return true;
}

prepared_job *prepared_job_new(const scenario *test, const image *built, uint64_t work_limit,
                               uint64_t until_us, GError **error)
{
    g_autoptr(prepared_job) work = g_new(prepared_job, 1);
    *work = (prepared_job){
        test,      *test, built, {0}, work_limit, until_us, memfd_create("pawl-job", MFD_CLOEXEC),
        MAP_FAILED};
    work->played.script = until_us ? script_until(until_us) : g_array_ref(test->script);
    if (until_us && test->script->len) {
        g_set_error(error, PAWL_ERROR, 0,
                    "`until` is for firmware without steps, as steps end by themselves");
        return NULL;
    }
    if (work->file >= 0 && ftruncate(work->file, sizeof(search_job)) == 0) {
        work->job =
            mmap(NULL, sizeof(search_job), PROT_READ | PROT_WRITE, MAP_SHARED, work->file, 0);
    }
    if (work->job == MAP_FAILED) {
        g_set_error(error, PAWL_ERROR, 0, "cannot share memory with the search: %s",
                    g_strerror(errno));
        return NULL;
    }
    search_job *job = work->job;
    job->version = JOB_VERSION;
    return put_script(job, work->played.script, error) ? g_steal_pointer(&work) : NULL;
}

session *prepared_job_run(prepared_job *work, session_options options, session_listener *listener,
                          void *context, GError **error)
{
    /* Debug information takes time to read, and most searches need none. */
    const job_order *order = &work->job->order;
    const bool tells = order->atomicity || order->mode == JOB_REPLAY;
    if (tells && !work->all.statics) {
        work->all = variables_read(work->built);
    }
    /* A search of wraps must know Pawl's own deadlines from the firmware's. */
    const bool may_wrap = !order->is_brief && !work->built->is_foreign && work->played.script->len;
    if ((tells || may_wrap) && !work->job->code_range_count &&
        !put_code_ranges(work->job, work->built, error)) {
        return NULL;
    }
    memset(&work->job->progress, 0, sizeof work->job->progress);
    options.work_limit = work->work_limit;
    options.launch.job_file = work->file;
    return session_play(&work->played, work->built, &options, listener, context, error);
}
