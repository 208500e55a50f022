/* Tasks and async functions: static, stackless, and read from top to bottom.

       PAWL_TASK(blink, {
           pawl_output led;
           unsigned count;
       })
       {
           for (self->count = 0; self->count < 3; self->count++) {
               pawl_gpio_toggle(self->led);
               PAWL_AWAIT(pawl_sleep(pawl_ms(100)));
           }
       }
       PAWL_END

       pawl_spawn(blink, 1, .led = led);

   The fields are the task's frame, reached through `self`. An await gives up the stack, so no
   local may be in scope at one. `return` ends the task, as does the end of its body. */
#pragma once

#include <pawl/detail/lifetime.h>
#include <pawl/driver/waiter.h>
#include <pawl/executor.h>
#include <pawl/time.h>

PAWL_BEGIN_DECLS

typedef struct pawl_task pawl_task;
typedef struct pawl_guard pawl_guard;

/* Runs a task until it suspends or ends, and returns with interrupts masked. */
typedef void pawl_poll(pawl_task *task);

/* Where a task goes on: in its own function at a label, or in an async function with a frame. */
typedef struct {
    pawl_poll *poll; /* Null in a free slot. */
    void *state;
} pawl_continuation;

/* In a checked build, marks a frame or a select's branches as in use. */
typedef struct pawl_lease {
    struct pawl_lease *outer;
    const pawl_task *root;
    const pawl_site *site;
    uintptr_t seal; /* Tells a lease from whatever a frame on a stack starts with. */
} pawl_lease;

struct pawl_task {
    pawl_waiter waiter;
    pawl_continuation continuation;
    pawl_guard *guards; /* What it holds, the latest first. */
#if PAWL_CHECKED
    pawl_task *root;       /* Itself, or the task that it works for. */
    const pawl_site *site; /* Its latest await, or else its spawn. */
    const char *name;
    uint32_t instance; /* From 1 in a pool of several, or else 0. */
    bool is_thread;
    pawl_task *next_spawned;
    struct pawl_mutex *held; /* By it and its branches. */
    uint32_t polls;          /* These two count while <pawl/insight.h> is on. */
    uint64_t run_us;
    struct { /* For a target that counts instructions. */
        uint32_t interrupted_at;
        uint32_t worst_latency;
    } meter;
    pawl_lease *leases; /* The innermost first. */
#endif
};

/* The head of an async function's frame. */
typedef struct {
    void *label;
    pawl_continuation caller; /* Set once the function has suspended. */
#if PAWL_CHECKED
    pawl_lease lease;
#endif
} pawl_call_link;

/* A call, unlike a wait, has already stored where its caller goes on. */
typedef struct {
    unsigned suspended;
} pawl_call_status;

/* What a select, a join or a timeout gives back. */
typedef struct {
    bool suspended;
    bool is_due; /* It will end with no further wait. */
} pawl_group_status;

typedef enum { PAWL_PLAIN_WAIT, PAWL_CALL_WAIT, PAWL_GROUP_WAIT } pawl_wait_kind;

/* The compiler settles it. It does not start the wait. */
#ifdef __cplusplus
/* A wait may hold a lambda, which C++17 keeps out of decltype. */
#define PAWL_KIND_OF(...) pawl_detail::kind_of(true ? nullptr : pawl_detail::null_of(__VA_ARGS__))
extern "C++" {
namespace pawl_detail
{
template <class Status> constexpr Status *null_of(Status)
{
    return nullptr;
}

template <class Status> __attribute__((always_inline)) constexpr pawl_wait_kind kind_of(Status *)
{
    constexpr bool is_call = __is_same(Status, pawl_call_status);
    constexpr bool is_group = __is_same(Status, pawl_group_status);
    static_assert(is_call || is_group || __is_same(Status, pawl_status), "this is not awaitable");
    return is_call ? PAWL_CALL_WAIT : is_group ? PAWL_GROUP_WAIT : PAWL_PLAIN_WAIT;
}
} // namespace pawl_detail
}
#else
#define PAWL_KIND_OF(...)                                                                          \
    _Generic((__typeof__(__VA_ARGS__) *)NULL, \
             pawl_status *: PAWL_PLAIN_WAIT, const pawl_status *: PAWL_PLAIN_WAIT, \
             pawl_call_status *: PAWL_CALL_WAIT, const pawl_call_status *: PAWL_CALL_WAIT, \
             pawl_group_status *: PAWL_GROUP_WAIT, const pawl_group_status *: PAWL_GROUP_WAIT)
#endif

/* ---- Defining ---- */

/* A task of which one instance can be alive at a time. */
#define PAWL_TASK(name, ...) PAWL_TASK_POOL(name, 1, __VA_ARGS__)

/* A task of which `count` instances can be alive at a time. */
#define PAWL_TASK_POOL(name, count, ...)                                                           \
    typedef struct name##_fields __VA_ARGS__ name##_fields;                                        \
    typedef struct name##_slot {                                                                   \
        pawl_task task;                                                                            \
        PAWL_FIELDS(name##_fields);                                                                \
    } name##_slot;                                                                                 \
    static name##_slot name##_slots[count];                                                        \
    static size_t name##_next_slot;                                                                \
    static PAWL_BODY(name, &((name##_slot *)pawl_self)->fields, &pawl_self->continuation.state,    \
                     pawl_task_finish)

/* An async function, which tasks and other async functions await with pawl_call. The caller keeps
   a `name_frame` in its own frame, and finds results in that frame's `fields`. */
#define PAWL_ASYNC(name, ...)                                                                      \
    PAWL_ASYNC_FRAME(name, __VA_ARGS__);                                                           \
    static PAWL_ASYNC_DEFINE(name)

/* The same in two parts, for a header and for its source file. */
#define PAWL_ASYNC_DECLARE(name, ...)                                                              \
    PAWL_ASYNC_FRAME(name, __VA_ARGS__);                                                           \
    pawl_poll name
#define PAWL_ASYNC_DEFINE(name)                                                                    \
    PAWL_BODY(name, &((name##_frame *)pawl_self->continuation.state)->fields,                      \
              &((name##_frame *)pawl_self->continuation.state)->link.label, pawl_call_finish)

/* Follows the body of every task and async function. */
#define PAWL_END                                                                                   \
    }                                                                                              \
    _Pragma("GCC diagnostic pop")

/* ---- Inside a body ---- */

/* Starts a wait, and goes on when it is over. Its arguments are evaluated once. */
#define PAWL_AWAIT(...)                                                                            \
    do {                                                                                           \
        __label__ pawl_resumed;                                                                    \
        PAWL_STATIC_ASSERT(PAWL_IS_IN_BODY, "only a task may await; in a thread use PAWL_BLOCK");  \
        PAWL_BEGIN_BYPASSED                                                                        \
        pawl_waiter *PAWL_WAITER = &pawl_self->waiter;                                             \
        void *pawl_frame PAWL_UNUSED;        /* For pawl_call. */                                  \
        pawl_duration pawl_span PAWL_UNUSED; /* For pawl_within. */                                \
        PAWL_NOTE_AWAIT(#__VA_ARGS__);                                                             \
        const PAWL_AUTO pawl_started = (__VA_ARGS__);                                              \
        if (pawl_started.suspended) {                                                              \
            if (PAWL_KIND_OF(pawl_started) != PAWL_CALL_WAIT) {                                    \
                *pawl_label = &&pawl_resumed;                                                      \
            }                                                                                      \
            pawl_exit.finish = NULL;                                                               \
            return;                                                                                \
        }                                                                                          \
        pawl_await_done();                                                                         \
        PAWL_END_BYPASSED                                                                          \
    pawl_resumed:                                                                                  \
        PAWL_TO_RESUME_POINT;                                                                      \
    } while (0)

/* What the wait just before has to tell, for those whose header says that they do. */
#define pawl_outcome() ((unsigned)pawl_self->waiter.amount)

/* Awaitable: lets every other ready task of at least this priority run first. */
#define pawl_yield() (pawl_yield_start(PAWL_WAITER), PAWL_SUSPENDED)

/* Awaitable: runs an async function in `frame`. Fields are set as in pawl_spawn. A frame serves one
   call at a time. */
#define pawl_call(name, frame, ...)                                                                \
    (PAWL_CALL_PREPARE(name, frame, __VA_ARGS__),                                                  \
     pawl_call_start(PAWL_WAITER, name, (pawl_call_link *)pawl_frame))

/* ---- Spawning: safe from any context ---- */

/* Starts a task with a priority from 0 to PAWL_PRIORITY_MAX; the larger is more urgent. Designated
   initialisers set its fields, and the rest are zero. Returns false, and evaluates no initialiser,
   if the pool is busy. */
#define pawl_try_spawn(name, priority, ...)                                                        \
    PAWL_SPAWN(pawl_task_start, NULL, name, priority, __VA_ARGS__)

/* The same, where a busy pool would be a bug: it fails the firmware. */
#define pawl_spawn(name, priority, ...)                                                            \
    PAWL_MUST_SPAWN(name, pawl_try_spawn(name, priority, __VA_ARGS__))

/* Both, for an executor other than the main one. */
#define pawl_try_spawn_on(executor, name, priority, ...)                                           \
    PAWL_SPAWN(pawl_task_start, &(executor), name, priority, __VA_ARGS__)
#define pawl_spawn_on(executor, name, priority, ...)                                               \
    PAWL_MUST_SPAWN(name, pawl_try_spawn_on(executor, name, priority, __VA_ARGS__))

/* ---- What the macros above are made of ---- */

#define PAWL_ASYNC_FRAME(name, ...)                                                                \
    typedef struct name##_fields __VA_ARGS__ name##_fields;                                        \
    typedef struct name##_frame {                                                                  \
        pawl_call_link link;                                                                       \
        PAWL_FIELDS(name##_fields);                                                                \
    } name##_frame

/* Fills the frame, which is then `pawl_frame`, and notes where the caller goes on. */
#define PAWL_CALL_PREPARE(name, frame, ...)                                                        \
    (pawl_frame = PAWL_EXACTLY(name##_frame, frame),                                               \
     ((name##_frame *)pawl_frame)->fields = (name##_fields)PAWL_BRACED(__VA_ARGS__),               \
     (void)PAWL_WITHOUT_LITERAL(&((name##_frame *)pawl_frame)->fields, sizeof(name##_fields),      \
                                __VA_ARGS__),                                                      \
     *pawl_label = &&pawl_resumed)

/* Whichever way a body is left, that ends it, unless an await has said otherwise. The compiler
   settles which at each exit, so it costs nothing. */
typedef struct {
    pawl_task *task;
    pawl_poll *finish;
} pawl_body_exit;

PAWL_ALWAYS_INLINE void pawl_leave_body(const pawl_body_exit *body)
{
    if (body->finish) {
        body->finish(body->task);
    }
}

/* A resume is a computed goto, so an await may stand inside the user's own `switch`. */
#define PAWL_BODY(name, fields, label, finish)                                                     \
    void name(pawl_task *const pawl_self)                                                          \
    {                                                                                              \
        name##_fields *const self PAWL_UNUSED = (fields);                                          \
        void **const pawl_label = (label);                                                         \
        pawl_body_exit pawl_exit                                                                   \
            __attribute__((cleanup(pawl_leave_body), unused)) = {pawl_self, finish};               \
        PAWL_BODY_PRELUDE                                                                          \
        PAWL_RESUME                                                                                \
        PAWL_FROM_BODY_START

/* A value that a body returns would be lost. And to the compiler, a local that lives across an
   await is uninitialised after the resume; `pawl` finds the cases that it misses in the debug
   information. These errors end at PAWL_END. */
/* clang-format off */
#ifdef __clang__
#define PAWL_BODY_PRELUDE                                                                          \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic error \"-Wreturn-type\"")                                              \
    _Pragma("GCC diagnostic error \"-Wuninitialized\"")                                            \
    _Pragma("GCC diagnostic error \"-Wconditional-uninitialized\"")                               \
    pawl_begin: (void)&&pawl_begin; /* clang wants a target, even in a body with no await. */
#else
#define PAWL_BODY_PRELUDE                                                                          \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic error \"-Wreturn-type\"")                                              \
    _Pragma("GCC diagnostic error \"-Wuninitialized\"")                                            \
    _Pragma("GCC diagnostic error \"-Wmaybe-uninitialized\"")                                      \
    _Pragma("GCC diagnostic ignored \"-Wpragmas\"")                                                \
    _Pragma("GCC diagnostic ignored \"-Wdangling-pointer\"") /* It mistakes labels for locals. */
#endif
/* clang-format on */

#define PAWL_SPAWN(start, home, name, priority, ...)                                               \
    pawl_spawned(({                                                                                \
        const size_t pawl_count = sizeof name##_slots / sizeof(name##_slot);                       \
        name##_slot *const pawl_slot =                                                             \
            (name##_slot *)pawl_pool_claim(name##_slots, sizeof(name##_slot), pawl_count,          \
                                           pawl_count > 1 ? &name##_next_slot : NULL, name);       \
        if (pawl_slot) {                                                                           \
            pawl_slot->fields = (name##_fields)PAWL_BRACED(__VA_ARGS__);                           \
            PAWL_START_WITHOUT_LITERAL(&pawl_slot->fields, sizeof(name##_fields), __VA_ARGS__);    \
            PAWL_NOTE_SPAWN(&pawl_slot->task, #name,                                               \
                            pawl_count > 1 ? pawl_slot - name##_slots + 1 : 0);                    \
            start(&pawl_slot->task, home, priority);                                               \
        }                                                                                          \
        pawl_slot;                                                                                 \
    }))

#define PAWL_MUST_SPAWN(name, attempt)                                                             \
    ((attempt) ? (void)0 : PAWL_MISUSE("the task's pool is busy", PAWL_CALLER(#name)))

/* The simulator calls a hook in every basic block. Picking a label without a branch saves it a
   block, and reading the label afresh saves it a register. */
#if PAWL_CHECKED
PAWL_ALWAYS_INLINE void *pawl_label_or(void *label, void *start)
{
    return (void *)((uintptr_t)label | ((uintptr_t)start & -(uintptr_t)!label));
}

#define PAWL_RESUME                                                                                \
    goto *pawl_label_or(*(void *volatile *)pawl_label, &&pawl_start);                              \
    pawl_start:                                                                                    \
    __asm__ volatile(""); /* Or a loop that opens the body would take on this line. */
#define PAWL_NOTE_SITE(task, here) ((task)->site = (here))
#define PAWL_NOTE_AWAIT(text) (pawl_self->site = PAWL_SITE(text))
#define PAWL_NOTE_SPAWN(task, name, instance)                                                      \
    pawl_task_register(task, name, (uint32_t)(instance), PAWL_SITE("its start"))
#else
#define PAWL_RESUME                                                                                \
    if (PAWL_LIKELY(*pawl_label)) {                                                                \
        goto **pawl_label;                                                                         \
    }
#define PAWL_NOTE_SITE(task, here) ((void)0)
#define PAWL_NOTE_AWAIT(text) ((void)0)
#define PAWL_NOTE_SPAWN(task, name, instance) ((void)0)
#endif

/* A body's parameter hides this declaration. */
void pawl_self(void);
#define PAWL_IS_IN_BODY PAWL_HAS_TYPE(pawl_self, pawl_task *)

/* The task whose body this stands in, or else the calling thread's, or else NULL. */
#define PAWL_SELF_IF_ANY PAWL_CHOOSE(PAWL_IS_IN_BODY, (pawl_task *)pawl_self, pawl_calling_thread())
pawl_task *pawl_calling_thread(void);

/* A function, so that ignoring "busy" draws a warning. */
PAWL_MUST_USE static inline bool pawl_spawned(const void *slot)
{
    return slot != NULL;
}

void *pawl_pool_claim(void *slots, size_t slot_size, size_t count, size_t *next_slot,
                      pawl_poll *poll);
void pawl_task_register(pawl_task *task, const char *name, uint32_t instance,
                        const pawl_site *site);
void pawl_task_start(pawl_task *task, pawl_secondary_executor *home, unsigned priority);
pawl_poll pawl_task_finish, pawl_call_finish;
void pawl_await_done(void);
void pawl_yield_start(pawl_waiter *waiter);
pawl_call_status pawl_call_start(pawl_waiter *waiter, pawl_poll *poll, pawl_call_link *link);

PAWL_END_DECLS
