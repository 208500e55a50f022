#include "tasks.h"

#include "conflicts.h"
#include "kernel.h"
#include "link.h"
#include "machine.h"
#include "machine/image.h"

#include <glib.h>
#include <pawl/harness/host_call.h>
#include <pawl/harness/post_mortem.h>

static pawl_task_layout tasks;
static pawl_thread_layout threads;

static uint8_t byte_at(uint32_t address)
{
    return (uint8_t)memory_word(address);
}

/* ---- Tasks ---- */

void tasks_start(uint32_t layout)
{
    if (layout) {
        memory_read(layout, &tasks, sizeof tasks);
        conflicts_add_exchanged(tasks.running, tasks.running_size);
    }
}

bool tasks_are_being_run(void)
{
    return tasks.running && memory_word(tasks.running + tasks.running_stack_top);
}

/* 0 in a handler that is no executor's, and in main until that is a thread. */
static uint32_t current_task(void)
{
    const bool is_here =
        tasks.running && memory_word(tasks.running + tasks.running_context) == cpu.vector;
    return is_here ? memory_word(tasks.running + tasks.running_task) : 0;
}

static uint32_t root_of(uint32_t task)
{
    return task ? memory_word(task + tasks.root) : 0;
}

uint32_t tasks_running_root(void)
{
    return machine_is_foreign() ? tasks_running_task() : root_of(current_task());
}

story_task tasks_name_of(uint32_t task)
{
    if (machine_is_foreign()) {
        return kernel_name(task);
    }
    story_task named = {0};
    if (root_of(task)) {
        memory_string(memory_word(root_of(task) + tasks.name), named.name, sizeof named.name);
        named.instance = memory_word(root_of(task) + tasks.instance);
    }
    return named;
}

uint32_t tasks_running_task(void)
{
    if (machine_is_foreign()) {
        return cpu.vector ? 0 : kernel_current();
    }
    const uint32_t task = current_task();
    return task && byte_at(task + tasks.state) == PAWL_TASK_RUNNING ? root_of(task) : 0;
}

story_task tasks_name_running(void)
{
    return tasks_have_threads() && !cpu.vector ? tasks_name_thread(tasks_current_thread())
                                               : tasks_name_of(tasks_running_task());
}

uint32_t tasks_running_site(void)
{
    return !machine_is_foreign() && tasks_running_task() ? tasks_entry_of(current_task()).site : 0;
}

tasks_entry tasks_entry_of(uint32_t task)
{
    if (!task) {
        return (tasks_entry){0};
    }
    return (tasks_entry){
        .address = task,
        .name = memory_word(task + tasks.name),
        .instance = memory_word(task + tasks.instance),
        .site = memory_word(task + tasks.site),
        .state = byte_at(task + tasks.state),
        .next = memory_word(task + tasks.next_spawned),
    };
}

tasks_entry tasks_first_entry(void)
{
    return tasks_entry_of(tasks.running ? memory_word(tasks.first_spawned) : 0);
}

bool tasks_has_timer(uint32_t task)
{
    pawl_task_summary summary;
    return !machine_inspect(tasks.summarize, task, &summary, sizeof summary) || summary.has_timer;
}

const pawl_task *tasks_stand_in(uint32_t task)
{
    static GHashTable *known;
    known = known ?: g_hash_table_new(NULL, NULL);
    const bool is_foreign = machine_is_foreign();
    const story_task foreign = is_foreign ? kernel_name(task) : (story_task){0};
    const uint32_t name =
        is_foreign ? g_quark_from_string(foreign.name) : memory_word(task + tasks.name);
    const uint32_t instance = is_foreign ? foreign.instance : memory_word(task + tasks.instance);
    void *key = GSIZE_TO_POINTER((uint64_t)name << 32 | instance);
    pawl_task *stand_in = g_hash_table_lookup(known, key);
    if (!stand_in) {
        char text[PAWL_TEXT_MAX];
        memory_string(name, text, sizeof text);
        stand_in = g_new(pawl_task, 1);
        *stand_in = (pawl_task){.name = g_strdup(is_foreign ? foreign.name : text),
                                .instance = instance,
                                .is_thread = is_foreign || byte_at(task + tasks.is_thread)};
        g_hash_table_insert(known, key, stand_in);
    }
    return stand_in;
}

const pawl_site *tasks_read_site(uint32_t site, tasks_site *room)
{
    uint32_t words[3];
    if (!site || !memory_read(site, words, sizeof words)) {
        return NULL;
    }
    memory_string(words[0], room->file, sizeof room->file);
    memory_string(words[1], room->text, sizeof room->text);
    room->site = (pawl_site){room->file, room->text, words[2]};
    return &room->site;
}

/* A handler that waits may have come in the middle of anything. */
void tasks_check_locks(void)
{
    uint32_t site = 0;
    if (tasks.find_lock_cycle && !cpu.vector &&
        machine_inspect(tasks.find_lock_cycle, memory_word(tasks.first_spawned), &site,
                        sizeof site) &&
        site) {
        tasks_site room;
        pawl_fail(PAWL_FAULT_DEADLOCK,
                  "this wait is in a cycle, in which each waits for the next to unlock or end",
                  tasks_read_site(site, &room), NULL);
    }
}

/* ---- The post-mortem ---- */

/* Returns false if the task is wrecked. */
static bool tell_task(pawl_message_kind kind, uint32_t task, pawl_task_summary *summary)
{
    if (!task || !tasks.summarize || !link_is_live() ||
        !machine_inspect(tasks.summarize, task, summary, sizeof *summary)) {
        return false;
    }
    pawl_task_summary local = *summary;
    local.status.deadline_us = machine_board_time_us(local.status.deadline_us);
    uint64_t *const texts[] = {&local.name, &local.file, &local.code};
    char copies[G_N_ELEMENTS(texts)][PAWL_TEXT_MAX];
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        memory_string((uint32_t)*texts[i], copies[i], sizeof copies[i]);
        *texts[i] = (uintptr_t)copies[i];
    }
    pawl_tell_task(kind, &local);
    return true;
}

static void tell_calls(pawl_message_kind kind, uint32_t task)
{
    pawl_call_summary call;
    for (uint32_t index = 0;
         machine_inspect_nth(tasks.summarize_call, task, index, &call, sizeof call) && call.file;
         index++) {
        char file[PAWL_TEXT_MAX], code[PAWL_TEXT_MAX];
        memory_string((uint32_t)call.file, file, sizeof file);
        memory_string((uint32_t)call.code, code, sizeof code);
        pawl_tell_call(kind, &(pawl_call_summary){call.place, (uintptr_t)file, (uintptr_t)code});
    }
}

void pawl_tell_tasks(pawl_message_kind kind)
{
    kernel_tell_threads(kind);
    pawl_task_summary summary = {.next = tasks.running ? memory_word(tasks.first_spawned) : 0};
    for (unsigned count = 0; count < TASKS_MAX && tell_task(kind, (uint32_t)summary.next, &summary);
         count++) {
        tell_calls(kind, (uint32_t)summary.status.address);
    }
}

void pawl_tell_culprit(void)
{
    kernel_tell_culprit();
    pawl_task_summary summary;
    if (tell_task(PAWL_MESSAGE_CULPRIT, tasks_running_root(), &summary)) {
        tell_task(PAWL_MESSAGE_CULPRIT, (uint32_t)summary.thread, &summary);
    }
}

/* ---- Threads ---- */

void tasks_start_threads(uint32_t layout)
{
    memory_read(layout, &threads, sizeof threads);
    conflicts_add_exchanged(threads.current, sizeof(uint32_t));
}

bool tasks_have_threads(void)
{
    return subject.has_threads;
}

uint32_t tasks_current_thread(void)
{
    return memory_word(threads.current);
}

/* Between two polls it is the executor that runs, and that goes by its thread's name. */
story_task tasks_name_thread(uint32_t thread)
{
    if (machine_is_foreign()) {
        return kernel_name(thread);
    }
    if (tasks.running) {
        return tasks_name_of(memory_word(thread + threads.running) ?: thread + threads.task);
    }
    story_task named = {0};
    const char *function = image_function_at(memory_word(thread + threads.function));
    g_strlcpy(named.name, function ?: "main", sizeof named.name);
    return named;
}

bool tasks_thread_has_ended(uint32_t thread)
{
    return machine_is_foreign() ? kernel_has_ended(thread) : !memory_word(thread + threads.poll);
}

bool tasks_stack_holds(uint32_t thread, uint32_t address)
{
    if (machine_is_foreign()) {
        return kernel_stack_holds(thread, address);
    }
    return address - memory_word(thread + threads.stack_memory) <
           memory_word(thread + threads.stack_size);
}

bool tasks_was_preempted(uint32_t thread, bool has_yielded)
{
    if (!memory_word(thread + threads.running)) {
        return false;
    }
    const uint32_t task = tasks.running ? memory_word(thread + threads.preempted_task) : 0;
    return tasks.running ? task && byte_at(task + tasks.state) == PAWL_TASK_RUNNING : !has_yielded;
}

bool tasks_have_ready_thread(void)
{
    return machine_is_foreign() ? !kernel_is_idle() : memory_word(threads.first_turn);
}

unsigned tasks_count_equals(void)
{
    const uint32_t first = memory_word(threads.first_turn);
    const uint32_t last = memory_word(first + threads.previous);
    unsigned count = 0;
    if (first != last && first == tasks_current_thread() && !byte_at(threads.is_held)) {
        for (uint32_t turn = first; turn != last; turn = memory_word(turn + threads.next)) {
            if (++count == JOB_THREADS_MAX) {
                pawl_player_refuse("a search takes at most 63 threads that are ready beside one "
                                   "of their priority");
            }
        }
    }
    return count;
}

bool tasks_have_slices(void)
{
    return memory_word(threads.slice);
}

bool tasks_switch_is_plain(void)
{
    return byte_at(threads.gate) == PAWL_GATE_OPEN;
}

uint32_t tasks_rotate_function(void)
{
    return threads.rotate;
}
