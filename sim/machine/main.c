/* The machine as a program that `pawl` starts, with the link on descriptors 3 and 4. */
#include "allocator.h"
#include "commute.h"
#include "conflicts.h"
#include "declared.h"
#include "failures.h"
#include "foreign.h"
#include "link.h"
#include "machine.h"
#include "machine/gdb.h"
#include "machine/image.h"
#include "search/search.h"
#include "support/process.h"

#include <glib.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { EXIT_BAD_INPUT = 2, SEARCH_STACK_SIZE = 64 << 20 };

void process_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    link_conclude(PAWL_VERDICT_REFUSED, reason);
}

static search_job *open_job(int descriptor)
{
    struct stat file;
    const bool fits = fstat(descriptor, &file) == 0 && file.st_size == sizeof(search_job);
    search_job *job = mmap(NULL, sizeof *job, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (!fits || job == MAP_FAILED || job->version != JOB_VERSION) {
        process_refuse("the machine is of another version than `pawl`; install Pawl again");
    }
    return job;
}

static void *do_job(void *given)
{
    search_job *job = given;
    link_fall_silent();
    if (job->order.mode == JOB_REPLAY) {
        search_replay(job);
    }
    search_run(job);
    link_conclude(PAWL_VERDICT_PASSED, "");
}

/* A search recurses for each move of a schedule, and the process's stack may be small. */
static void do_job_on_large_stack(search_job *job)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SEARCH_STACK_SIZE);
    const int error =
        pthread_create(&thread, &attributes, do_job, job) ?: pthread_join(thread, NULL);
    process_refuse("cannot start the search: %s", g_strerror(error));
}

void machine_main(int argc, char **argv)
{
    int job_descriptor = 0, gdb_listener = 0;
    const GOptionEntry entries[] = {
        {"job", 0, 0, G_OPTION_ARG_INT, &job_descriptor, "Search or replay as this file says",
         "FD"},
        {"gdb", 0, 0, G_OPTION_ARG_INT, &gdb_listener, "Wait for gdb on this socket", "FD"},
        {0},
    };
    GOptionContext *parser = g_option_context_new("IMAGE.elf");
    g_option_context_add_main_entries(parser, entries, NULL);
    g_option_context_add_main_entries(parser, declared_options, NULL);
    declared_start();
    if (!g_option_context_parse(parser, &argc, &argv, NULL) || argc != 2) {
        fprintf(stderr, "%s: it is `pawl` that starts this program\n", g_get_prgname());
        exit(EXIT_BAD_INPUT);
    }
    g_option_context_free(parser);
    gdb_expect(gdb_listener);

    machine_given.setup = pawl_player_connect();
    machine_given.is_searched = job_descriptor;
    machine_given.job =
        job_descriptor ? open_job(job_descriptor) : process_reserve(sizeof(search_job));
    cpu_start(machine_given.is_searched);
    declared.is_foreign ? foreign_load(argv[1]) : image_load(argv[1], board.flash);
    board_start(machine_given.is_searched);
    declared_apply();
    image_add_ram_functions();
    failures_start();
    allocator_start();
    if (machine_given.is_searched) {
        conflicts_start(machine_given.job->order.workers > 1);
        commute_start();
    }
    machine_boot();
    if (machine_given.is_searched) {
        do_job_on_large_stack(machine_given.job);
    }
    gdb_attach();
    play();
}
