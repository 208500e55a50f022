#include "stacks.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAIN_ADDRESS = 0x38000000,
    MAIN_SIZE = 8 << 20,
    MAIN_GUARD_SIZE = 16 << 20,
    THREADS_ADDRESS = 0x60000000,
    THREAD_PITCH = PAWL_SIM_GUARD_SIZE + PAWL_SIM_STACK_SIZE,
    THREADS_SIZE = (PAWL_JOB_THREADS_MAX - 1) * THREAD_PITCH,
    SCRUBBED_SIZE = 512,
    WIPED_SIZE = 256,
};

static pawl_course *const course = &pawl_machine.course;

static struct {
    char *main_bottom;
    char *threads;
    unsigned opened; /* Threads' stacks that this process can write. */
    char *images;    /* One for each snapshot. */
    size_t images_size, images_capacity;
} self;

/* Of each suspended stack. Images hold these too. */
static size_t live_sizes[PAWL_JOB_THREADS_MAX];

static char *top_of(unsigned thread)
{
    return thread ? self.threads + (size_t)thread * THREAD_PITCH : self.main_bottom + MAIN_SIZE;
}

static char *bottom_of(unsigned thread)
{
    return thread ? top_of(thread) - PAWL_SIM_STACK_SIZE : self.main_bottom;
}

static size_t live_size(unsigned thread)
{
    return thread == course->thread ? pawl_sim_stack_top - (uintptr_t)pawl_machine.stack_pointer
                                    : live_sizes[thread];
}

unsigned pawl_stacks_number(const pawl_thread *thread)
{
    const size_t index = ((uintptr_t)thread->stack.memory - (uintptr_t)self.threads) / THREAD_PITCH;
    return !thread->stack.memory          ? 0
           : index < PAWL_JOB_THREADS_MAX ? (unsigned)index + 1
                                          : UINT8_MAX;
}

static void run_on(unsigned thread)
{
    course->thread = (uint8_t)thread;
    course->stack_bottom = (uintptr_t)bottom_of(thread);
    course->frame_top = (uintptr_t)top_of(thread);
}

/* Workers must agree on the addresses, so all are there before the workers are. */
void pawl_stacks_start(void)
{
    char *guard = pawl_host_reserve_at(MAIN_ADDRESS, MAIN_GUARD_SIZE + MAIN_SIZE);
    mprotect(guard, MAIN_GUARD_SIZE, PROT_NONE);
    self.main_bottom = guard + MAIN_GUARD_SIZE;
    self.threads = pawl_host_reserve_at(THREADS_ADDRESS, THREADS_SIZE);
    mprotect(self.threads, THREADS_SIZE, PROT_NONE);
    run_on(0);
    pawl_sim_stack_top = course->frame_top;
    pawl_job_in_hand->news.stack = (pawl_job_range){course->stack_bottom, course->frame_top};
    pawl_job_in_hand->news.thread_stacks =
        (pawl_job_range){(uintptr_t)self.threads, (uintptr_t)self.threads + THREADS_SIZE};
}

/* ---- Leftovers ---- */

/* In line, as a call would leave a frame of its own. */
__attribute__((always_inline)) static inline void zero(void *start, size_t size)
{
    typedef uint64_t pair __attribute__((vector_size(16), aligned(8), may_alias));
#pragma GCC unroll 32
    for (size_t i = 0; i < size / sizeof(pair); i++) {
        ((volatile pair *)start)[i] = (pair){0};
    }
}

void pawl_stacks_scrub(char *pointer)
{
    if ((uintptr_t)pointer >= course->stack_bottom + SCRUBBED_SIZE) {
        zero(pointer - SCRUBBED_SIZE, SCRUBBED_SIZE);
    }
}

void pawl_stacks_wipe(void)
{
    uint64_t frames[WIPED_SIZE / sizeof(uint64_t)];
    zero(frames, sizeof frames);
}

/* ---- Threads ---- */

static void open_next_stack(void)
{
    if (mprotect(bottom_of(++self.opened), PAWL_SIM_STACK_SIZE, PROT_READ | PROT_WRITE) != 0) {
        pawl_host_refuse("the search has no memory for another thread's stack");
    }
}

char *pawl_sim_stack_renew(char *stack)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    if (stack) {
        return stack;
    }
    if (course->last_thread + 1 == PAWL_JOB_THREADS_MAX) {
        pawl_host_refuse("the firmware has more than the 63 threads that can be explored");
    }
    if (++course->last_thread > self.opened) {
        open_next_stack();
    }
    live_sizes[course->last_thread] = 0;
    return bottom_of(course->last_thread);
}

/* The dead part holds what other schedules left, so this is the depth at the last switch. */
size_t pawl_port_stack_used(const pawl_thread *thread)
{
    pawl_sim_point(PAWL_SIM_PLAIN_POINT);
    const unsigned number = pawl_stacks_number(thread);
    const char *live =
        number == course->thread ? __builtin_frame_address(0) : thread->stack.pointer;
    return number && live ? (size_t)(top_of(number) - live) : 0;
}

void pawl_stacks_switch(void *live, const pawl_thread *next)
{
    live_sizes[course->thread] = live ? (size_t)(top_of(course->thread) - (char *)live) : 0;
    run_on(pawl_stacks_number(next));
    pawl_stacks_scrub(top_of(course->thread) - live_sizes[course->thread]);
    live_sizes[course->thread] = 0;
}

/* ---- Digests and snapshots ---- */

static uint64_t print_range(uint64_t digest, const void *start, uintptr_t end)
{
    typedef uint64_t any_word __attribute__((may_alias));
    const any_word *word = start;
#pragma GCC unroll 4
    for (size_t pairs = (end - (uintptr_t)start) / (2 * sizeof *word); pairs; pairs--, word += 2) {
        digest = pawl_digest_two(digest, word[0], word[1]);
    }
    return (uintptr_t)word < end ? pawl_digest(digest, *word) : digest;
}

uint64_t pawl_sim_stack_print(const void *stack)
{
    return print_range(0, stack, pawl_sim_stack_top);
}

uint64_t pawl_stacks_print_suspended(void)
{
    uint64_t digest = 0;
    for (unsigned i = 0; i <= course->last_thread; i++) {
        if (live_sizes[i]) {
            digest = print_range(digest, top_of(i) - live_sizes[i], (uintptr_t)top_of(i));
        }
    }
    return digest;
}

size_t pawl_stacks_save(void)
{
    const size_t image = self.images_size;
    for (unsigned i = 0; i <= course->last_thread; i++) {
        const size_t size = live_size(i);
        const size_t start = self.images_size;
        self.images_size += sizeof size + size;
        self.images = pawl_host_grow(self.images, &self.images_capacity, self.images_size, 1);
        memcpy(self.images + start, &size, sizeof size);
        memcpy(self.images + start + sizeof size, top_of(i) - size, size);
    }
    return image;
}

void pawl_stacks_restore(size_t image)
{
    for (unsigned i = 0; i <= course->last_thread; i++) {
        size_t size;
        memcpy(&size, self.images + image, sizeof size);
        memcpy(top_of(i) - size, self.images + image + sizeof size, size);
        live_sizes[i] = i == course->thread ? 0 : size;
        image += sizeof size + size;
    }
}

void pawl_stacks_drop(size_t image)
{
    self.images_size = image;
}

void pawl_stacks_clear_dead(void)
{
    for (unsigned i = 0; i <= self.opened; i++) {
        const size_t dead =
            (size_t)(top_of(i) - bottom_of(i)) - (i <= course->last_thread ? live_size(i) : 0);
        const size_t in_pages = dead - dead % (size_t)getpagesize();
        madvise(bottom_of(i), in_pages, MADV_DONTNEED);
        memset(bottom_of(i) + in_pages, 0, dead - in_pages);
    }
}
