/* The threads of a foreign image, whatever its kernel. One that an exception has left is known by
   its stack pointer, and a return to any other is a switch. FreeRTOS tells more: see freertos.h. */
#pragma once

#include "search/job.h"

#include <pawl/check.h>
#include <pawl/harness/protocol.h>

void kernel_start(void);

/* The core comes out of reset, and main is the only thread. */
void kernel_reset(uint32_t stack_top);

/* Before each handler, and behind it. */
void kernel_note_entry(unsigned vector);
void kernel_note_return(void);

/* Before a system handler moves that many registers at once, from that address up or down. Returns
   whether those are a thread's, on its stack. */
bool kernel_moves_context(uint32_t base, unsigned count, bool is_load);

/* Whether the running handler does what a thread has asked of it, as if that had called it. */
bool kernel_serves_thread(void);

/* The running thread; 0 until there has been a switch. */
uint32_t kernel_current(void);

story_task kernel_name(uint32_t id);
bool kernel_has_ended(uint32_t id);
bool kernel_is_idle(void);
bool kernel_began_at(uint32_t address);   /* Whether the running thread did. */
bool kernel_polls_idly(uint32_t address); /* See freertos_idle_polls. */
bool kernel_is_stack_top(uint32_t pointer);
bool kernel_has_stack_at(uint32_t floor);
bool kernel_stack_holds(uint32_t id, uint32_t address);

/* The last thread that began a wait, which as far as is known has no timeout; or 0. */
uint32_t kernel_last_blocked(void);

enum { KERNEL_THREADS_MAX = 64 };

/* A thread that has run, and that no other has deleted. */
typedef struct {
    uint32_t id;
    uint32_t kind; /* Equal for those of one name and function. */
    uint32_t pc;
    bool has_returned;
    bool is_blocked; /* Known to wait with no timeout. */
} kernel_entry;

/* Returns how many there are. */
size_t kernel_list(kernel_entry entries[KERNEL_THREADS_MAX]);

/* Fails the firmware, at the place where that thread waits. */
_Noreturn void kernel_fail_in(uint32_t id, pawl_fault fault, const char *message);

/* For the post-mortem. */
void kernel_tell_threads(pawl_message_kind kind);
void kernel_tell_culprit(void);
