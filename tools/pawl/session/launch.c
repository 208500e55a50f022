#include "launch.h"

#include "base/program.h"
#include "target/board_lock.h"
#include "target/declarations.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* A child gets its descriptors from this one on, in the order that the ports expect. */
enum { FIRST_FD = 3, PASSED_MAX = 5 };

enum { STACK_MAX = 8 << 20 }; /* Linux's usual limit. */

const char *const launch_stop_in_main[] = {"tbreak main", NULL};

typedef struct {
    GStrvBuilder *words;
    int input; /* -1 for none. */
    bool takes_terminal;
    bool is_mute;
    int passed[PASSED_MAX];
    size_t passed_count;
} command;

static void prepare_child(void *data)
{
    const command *child = data;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* So that even addresses repeat from run to run, where the system allows it. */
    personality(ADDR_NO_RANDOMIZE);
    /* Libraries are loaded below the stack's limit, so a large one would put 32-bit firmware's
       among its registers. */
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur > STACK_MAX) {
        setrlimit(RLIMIT_STACK, &(struct rlimit){STACK_MAX, stack.rlim_max});
    }
    if (child->is_mute) {
        setpgid(0, 0); /* Out of reach of a Ctrl-C that is meant for the debugger. */
    } else {
        dup2(STDERR_FILENO, STDOUT_FILENO); /* Standard output is the report's alone. */
    }
}

/* Takes the command's words and descriptors. */
static bool spawn(command *child, GPid *process, GError **error)
{
    g_auto(GStrv) words = g_strv_builder_end(child->words);
    g_strv_builder_unref(child->words);
    const int numbers[PASSED_MAX] = {FIRST_FD, FIRST_FD + 1, FIRST_FD + 2, FIRST_FD + 3,
                                     FIRST_FD + 4};
    const GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                              (child->takes_terminal ? G_SPAWN_CHILD_INHERITS_STDIN : 0) |
                              (child->is_mute ? G_SPAWN_STDOUT_TO_DEV_NULL : 0);
    const bool started = g_spawn_async_with_pipes_and_fds(
        NULL, (const char *const *)words, NULL, flags, prepare_child, child, child->input, -1, -1,
        child->passed, numbers, child->passed_count, process, NULL, NULL, NULL, error);
    for (size_t i = 0; i < child->passed_count; i++) {
        close(child->passed[i]);
    }
    return started;
}

static bool lack_descriptors(GError **error)
{
    return fail(error, "cannot make a link to the target: %s", g_strerror(errno));
}

static int keep(launch *processes, int descriptor)
{
    g_array_append_val(processes->descriptors, descriptor);
    return descriptor;
}

static void add_commands(GStrvBuilder *words, const char *const *commands)
{
    for (; *commands; commands++) {
        g_strv_builder_add(words, "-ex");
        g_strv_builder_add(words, *commands);
    }
}

static command debugger_command(const image *built, const char *attach, const char *const *commands)
{
    command gdb = {.words = g_strv_builder_new(), .input = -1, .takes_terminal = true};
    g_strv_builder_addv(gdb.words,
                        (const char *[]){built->chip->debugger, "-q", built->path, NULL});
    for (char **script = built->chip->debugger_scripts; *script; script++) {
        g_strv_builder_addv(gdb.words, (const char *[]){"-x", *script, NULL});
    }
    add_commands(gdb.words, (const char *[]){"set breakpoint pending off", attach,
                                             built->is_foreign ? NULL : "break pawl_fail", NULL});
    add_commands(gdb.words, commands);
    add_commands(gdb.words, (const char *[]){*built->chip->emulator ? "continue" : "run", NULL});
    return gdb;
}

/* The simulator has one socket for both directions. */
static bool start_on_host(launch *processes, const image *built, const launch_options *options,
                          GError **error)
{
    const char *const *commands = options->debugger_commands;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return lack_descriptors(error);
    }
    processes->to_target = processes->from_target = keep(processes, ends[0]);

    command child = {.input = -1};
    if (commands) {
        /* A fault may only be the first touch of a register. A crash stops in pawl_fail. */
        child = debugger_command(built, "handle SIGVTALRM SIGSEGV nostop noprint pass", commands);
    } else {
        child.words = g_strv_builder_new();
        g_strv_builder_add(child.words, built->path);
    }
    child.passed[child.passed_count++] = ends[1];
    return spawn(&child, commands ? &processes->debugger : &processes->target, error);
}

/* Takes the descriptor, and names it to the emulator with those flags. */
static void pass_descriptor(command *emulator, int descriptor, char **flags)
{
    g_autofree char *number = g_strdup_printf("%zu", FIRST_FD + emulator->passed_count);
    emulator->passed[emulator->passed_count++] = descriptor;
    for (; *flags; flags++) {
        g_autoptr(GString) word = g_string_new(*flags);
        g_string_replace(word, "{fd}", number, 0);
        g_strv_builder_add(emulator->words, word->str);
    }
}

/* The socket listens before the emulator starts, so the debugger cannot be too early. */
static bool listen_for_debugger(command *emulator, char **flags, unsigned *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (server < 0 || bind(server, (struct sockaddr *)&address, size) != 0 ||
        listen(server, 1) != 0 || getsockname(server, (struct sockaddr *)&address, &size) != 0) {
        return false;
    }
    *port = ntohs(address.sin_port);
    pass_descriptor(emulator, server, flags);
    return true;
}

static void add_declarations(GStrvBuilder *words, const image *built, const GPtrArray *declarations)
{
    for (unsigned i = 0; declarations && i < declarations->len; i++) {
        if (!declarations_value(declarations->pdata[i], DECLARED_MODEL)) {
            g_strv_builder_add(words, declarations->pdata[i]);
        }
    }
    if (built->is_foreign) {
        g_strv_builder_add(words, "--foreign");
    }
    if (built->models) {
        g_strv_builder_addv(words, (const char *[]){"--models", built->models->path, NULL});
    }
}

/* The image opens its three pipes by name, which it could not do with a socket. The last leads to
   the emulator's own input, and so to the UART. */
static bool start_emulated(launch *processes, const image *built, const launch_options *options,
                           GError **error)
{
    const char *const *commands = options->debugger_commands;
    char **words = built->chip->emulator;
    int steps[2], messages[2], uart[2];
    if (commands && !*built->chip->debugger_flags) {
        return fail(error, "--gdb cannot reach a real board; use --target pico2-model");
    }
    if (built->chip->lock_path && keep(processes, board_lock(built->chip, error)) < 0) {
        return false;
    }
    if (pipe2(steps, O_CLOEXEC) != 0 || pipe2(messages, O_CLOEXEC) != 0 ||
        pipe2(uart, O_CLOEXEC) != 0) {
        return lack_descriptors(error);
    }
    processes->to_target = keep(processes, steps[1]);
    processes->from_target = keep(processes, messages[0]);
    command emulator = {.words = g_strv_builder_new(),
                        .input = keep(processes, uart[0]),
                        .is_mute = true,
                        .passed = {steps[0], messages[1], uart[1]},
                        .passed_count = 3};
    g_strv_builder_addv(emulator.words, (const char **)words);
    g_strv_builder_add(emulator.words, built->path);
    add_declarations(emulator.words, built, options->declarations);

    if (options->job_file) {
        pass_descriptor(&emulator, fcntl(options->job_file, F_DUPFD_CLOEXEC, 0),
                        built->chip->job_flags);
    }

    unsigned port = 0;
    if (commands && !listen_for_debugger(&emulator, built->chip->debugger_flags, &port)) {
        return lack_descriptors(error);
    }
    if (!spawn(&emulator, &processes->target, error) || !commands) {
        return processes->target != 0;
    }
    fprintf(stderr, "The target's debugger port is 127.0.0.1:%u\n", port);
    g_autofree char *attach = g_strdup_printf("target remote 127.0.0.1:%u", port);
    command gdb = debugger_command(built, attach, commands);
    return spawn(&gdb, &processes->debugger, error);
}

static void ignore(int signal G_GNUC_UNUSED)
{
}

bool launch_start(launch *processes, const image *built, const launch_options *options,
                  GError **error)
{
    const char *const *debugger_commands = options->debugger_commands;
    *processes = (launch){.is_debugged = debugger_commands != NULL,
                          .descriptors = g_array_new(false, false, sizeof(int))};
    if (debugger_commands) {
        if (!program_is_installed(built->chip->debugger, error)) {
            return false;
        }
        signal(SIGINT, ignore); /* A handler, which unlike SIG_IGN the debugger does not inherit. */
    }
    return *built->chip->emulator ? start_emulated(processes, built, options, error)
                                  : start_on_host(processes, built, options, error);
}

/* Without a socket to send, the simulator must still stop waiting for one. */
static void send_socket(const launch *processes, int socket)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof socket)] = {0};
    struct cmsghdr *header = (struct cmsghdr *)control;
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof socket), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &socket, sizeof socket);
    const struct msghdr letter = {.msg_iov = &(struct iovec){&(char){0}, 1},
                                  .msg_iovlen = 1,
                                  .msg_control = control,
                                  .msg_controllen = socket < 0 ? 0 : sizeof control};
    sendmsg(processes->to_target, &letter, MSG_NOSIGNAL);
}

bool launch_fork(const launch *original, launch *copy)
{
    *copy = (launch){.descriptors = g_array_new(false, false, sizeof(int))};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        send_socket(original, -1);
        return false;
    }
    copy->to_target = copy->from_target = keep(copy, ends[0]);
    prctl(PR_SET_CHILD_SUBREAPER, true); /* The copy comes as an orphan. */
    send_socket(original, ends[1]);
    close(ends[1]);
    return read(ends[0], &copy->target, sizeof copy->target) == sizeof copy->target;
}

void launch_send(const launch *processes, const void *bytes, size_t size)
{
    /* Blocked and then taken, since ignoring it would bear on other threads. */
    sigset_t broken_pipe, usual;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &usual);
    if (write(processes->to_target, bytes, size) != (ssize_t)size) {
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

int launch_end(launch *processes)
{
    int status = 0;
    if (processes->debugger) {
        waitpid(processes->debugger, &status, 0);
        signal(SIGINT, SIG_DFL);
    }
    if (processes->target) {
        kill(processes->target, SIGKILL);
        waitpid(processes->target, &status, 0);
    }
    processes->debugger = processes->target = 0;
    return status;
}

void launch_clear(launch *processes)
{
    launch_end(processes);
    for (unsigned i = 0; i < processes->descriptors->len; i++) {
        close(g_array_index(processes->descriptors, int, i));
    }
    g_array_unref(processes->descriptors);
}
