#include "host_job.h"

#include "whole_code.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

void host_job_free(host_job *work)
{
    if (work->job != MAP_FAILED) {
        munmap(work->job, sizeof *work->job);
    }
    close(work->file);
    g_array_unref(work->played.script);
    variables_clear(&work->all);
    g_free(work);
}

static bool put_ranges(GArray *taken, pawl_job_range *ranges, uint64_t *count, GError **error)
{
    g_autoptr(GArray) found = taken;
    if (found->len > PAWL_JOB_WHOLES_MAX) {
        return fail(error, "the firmware has more than a million separate pointers and longs");
    }
    for (*count = 0; *count < found->len; ++*count) {
        const address_range range = g_array_index(found, address_range, *count);
        ranges[*count] = (pawl_job_range){range.start, range.end};
    }
    return true;
}

/* The batches are those that a session sends, up to one that holds nothing but the end. */
static bool put_script(pawl_job *job, const GArray *script, GError **error)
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

host_job *host_job_new(const scenario *test, const image *built, uint64_t work_limit,
                       uint64_t until_us, GError **error)
{
    g_autoptr(host_job) work = g_new(host_job, 1);
    *work = (host_job){test,
                       *test,
                       built,
                       variables_read(built),
                       work_limit,
                       until_us,
                       memfd_create("pawl-job", MFD_CLOEXEC),
                       MAP_FAILED};
    work->played.script = until_us ? script_until(until_us) : g_array_ref(test->script);
    if (until_us && test->script->len) {
        g_set_error(error, PAWL_ERROR, 0,
                    "`until` is for firmware without steps, as steps end by themselves");
        return NULL;
    }
    if (work->file >= 0 && ftruncate(work->file, sizeof(pawl_job)) == 0) {
        work->job = mmap(NULL, sizeof(pawl_job), PROT_READ | PROT_WRITE, MAP_SHARED, work->file, 0);
    }
    if (work->job == MAP_FAILED) {
        g_set_error(error, PAWL_ERROR, 0, "cannot share memory with the search: %s",
                    g_strerror(errno));
        return NULL;
    }
    pawl_job *job = work->job;
    job->version = PAWL_JOB_VERSION;
    return put_ranges(variables_wholes(&work->all), job->wholes, &job->whole_count, error) &&
                   put_ranges(whole_code_find(built), job->whole_code, &job->whole_code_count,
                              error) &&
                   put_script(job, work->played.script, error)
               ? g_steal_pointer(&work)
               : NULL;
}

session *host_job_run(host_job *work, session_options options, session_listener *listener,
                      void *context, GError **error)
{
    if (!image_has_section(work->built, ".pawl_code")) {
        g_set_error(error, PAWL_ERROR, 0,
                    "the image has no hooks for the explorer; name its C files instead");
        return NULL;
    }
    memset(&work->job->news, 0, sizeof work->job->news);
    options.work_limit = work->work_limit;
    options.launch.shared_file = work->file;
    return session_play(&work->played, work->built, &options, listener, context, error);
}
