/* Answers the client's questions about the firmware, until it gives leave to go on. */
#include "sim.h"

#include <pawl/detail/shared_timer_edits.h>
#include <pawl/detail/timers.h>

#include <pawl/harness/player_link.h>
#include <pawl/harness/post_mortem.h>
#include <pawl/soft_counter.h>

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The timer is a soft counter's, or else the system clock's. */
static void tell_timer(const pawl_waiter *timer, const pawl_soft_counter *soft)
{
    const pawl_task *owner = timer->executor ? ((const pawl_task *)timer)->root : NULL;
    const uint64_t deadline_us =
        soft ? pawl_soft_counter_reaches(soft, timer->deadline_us).us : timer->deadline_us;
    pawl_link_tell(&(pawl_message){
        .kind = PAWL_MESSAGE_TIMER,
        .task = {.instance = owner ? owner->instance : 0,
                 .deadline_us = pawl_client_time(deadline_us)},
        .text = pawl_text_of(owner ? owner->name : "callback"),
    });
}

static void tell_timers(const pawl_waiter *tree, const pawl_soft_counter *soft)
{
    for (; tree; tree = tree->later) {
        tell_timers(tree->earlier, soft);
        tell_timer(tree, soft);
    }
}

static void tell_executor_timers(const pawl_timers *timers)
{
    tell_timers(timers->tree, NULL);
    const pawl_list_node *head = &timers->unsorted;
    for (const pawl_list_node *each = head->next; each && each != head; each = each->next) {
        tell_timer(PAWL_CONTAINER_OF(each, pawl_waiter, unsorted), NULL);
    }
}

static void tell_tasks_and_timers(void)
{
    pawl_tell_tasks(PAWL_MESSAGE_LIVE_TASK);
    if (!pawl_cpu.threads) { /* Or else the scheduler has them, and is on the list. */
        tell_executor_timers(&pawl_cpu.main_executor.timers);
    }
    for (const pawl_secondary_executor *each = pawl_cpu.secondary_executors; each;
         each = each->next) {
        tell_executor_timers(&each->executor.timers);
    }
    for (pawl_counter *each = pawl_counters; each; each = each->next) {
        if (each->is_soft) {
            pawl_shared_timers_settle(&each->timers, true);
            tell_timers(each->timers.root, (const pawl_soft_counter *)each);
        }
    }
}

static void tell_memory(uint64_t address, uint64_t size)
{
    pawl_message message = {.kind = PAWL_MESSAGE_MEMORY};
    memcpy(&message.word, (const void *)(uintptr_t)address,
           size < sizeof message.word ? size : sizeof message.word);
    pawl_link_tell(&message);
}

static int receive_socket(void)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr letter = {.msg_iov = &(struct iovec){&(char){0}, 1},
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    int socket = -1;
    if (recvmsg(PAWL_SIM_LINK_FD, &letter, 0) == 1 && CMSG_FIRSTHDR(&letter)) {
        memcpy(&socket, CMSG_DATA(CMSG_FIRSTHDR(&letter)), sizeof socket);
    }
    return socket;
}

/* Returns true in a copy that the client has adopted, and which can so outlive this process. */
static bool fork_orphan(void)
{
    const pid_t child = fork();
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
    if (child != 0) {
        return false;
    }
    const pid_t go_between = getpid();
    if (fork() != 0) {
        pawl_sim_end_process(0);
    }
    while (getppid() == go_between) {
        sched_yield();
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return true;
}

static void fork_for_client(void)
{
    const int socket = receive_socket();
    if (socket >= 0 && fork_orphan()) {
        dup2(socket, PAWL_SIM_LINK_FD);
        pawl_sim_watchdog_start();
        pawl_harness_send(&(pid_t){getpid()}, sizeof(pid_t));
    }
    close(socket);
}

/* Returns whether the run is to go on. */
static bool obey(const uint8_t *reply, size_t size)
{
    for (size_t position = 0; position < size;) {
        pawl_message request;
        const ptrdiff_t length = pawl_message_decode(&request, reply + position, size - position);
        if (length <= 0) {
            pawl_player_refuse("the client sent a malformed request");
        }
        position += (size_t)length;
        if (request.kind == PAWL_MESSAGE_LOOK) {
            tell_tasks_and_timers();
        } else if (request.kind == PAWL_MESSAGE_PEEK) {
            tell_memory(request.peek.address, request.peek.size);
        } else if (request.kind == PAWL_MESSAGE_FORK) {
            fork_for_client();
        } else {
            pawl_sim_watch.pause_at = request.pause_at;
            pawl_sim_watch.pause_at.until_us =
                pawl_after_us(pawl_sim_watch.start_us, request.pause_at.until_us);
            return true;
        }
    }
    return false;
}

void pawl_sim_pause(pawl_pause_cause cause, uint64_t next_us)
{
    const pawl_message question = {
        .kind = PAWL_MESSAGE_PAUSED,
        .paused = {pawl_client_time(pawl_virtual.now_us), pawl_sim_watch.events, cause,
                   pawl_sim_activity, pawl_client_time(next_us)},
    };
    uint8_t reply[PAWL_REPLY_MAX];
    while (!obey(reply, pawl_link_ask(&question, reply))) {
    }
}
