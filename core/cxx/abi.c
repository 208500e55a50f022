/* The little that g++ and clang++ need of a C++ library, without exceptions. It serves classes,
   statics, `new`, and the templates that lie wholly in headers. C firmware links none of it.

   Each is weak, so that firmware may have its own. */
#include <pawl/irq.h>

#include <stdlib.h>

#define ABI(symbol) __asm__(symbol) __attribute__((weak, used))

#if __SIZEOF_SIZE_T__ == 4
#define SIZE_T "j"
#else
#define SIZE_T "m"
#endif

static _Noreturn void crash(const char *message)
{
    pawl_fail(PAWL_FAULT_CRASH, message, NULL, NULL);
}

/* ---- The heap ---- */

void *pawl_cxx_new(size_t size) ABI("_Znw" SIZE_T);
void *pawl_cxx_new(size_t size)
{
    void *memory = malloc(size ? size : 1);
    if (!memory) {
        crash("`new` is out of memory");
    }
    return memory;
}

void *pawl_cxx_new_array(size_t size) ABI("_Zna" SIZE_T);
void *pawl_cxx_new_array(size_t size)
{
    return pawl_cxx_new(size);
}

void pawl_cxx_delete(void *memory) ABI("_ZdlPv");
void pawl_cxx_delete(void *memory)
{
    free(memory);
}

void pawl_cxx_delete_array(void *memory) ABI("_ZdaPv");
void pawl_cxx_delete_array(void *memory)
{
    pawl_cxx_delete(memory);
}

void pawl_cxx_delete_sized(void *memory, size_t size) ABI("_ZdlPv" SIZE_T);
void pawl_cxx_delete_sized(void *memory, size_t size PAWL_UNUSED)
{
    pawl_cxx_delete(memory);
}

void pawl_cxx_delete_sized_array(void *memory, size_t size) ABI("_ZdaPv" SIZE_T);
void pawl_cxx_delete_sized_array(void *memory, size_t size PAWL_UNUSED)
{
    pawl_cxx_delete_array(memory);
}

/* ---- A function's statics ---- */

typedef struct {
    bool is_initialised; /* The compiler reads this itself. */
    bool is_busy;
} static_guard;

/* A library for bare metal has no lock either: it ends the firmware. */
int pawl_cxx_guard_acquire(static_guard *guard) ABI("__cxa_guard_acquire");
int pawl_cxx_guard_acquire(static_guard *guard)
{
    const uint32_t state = pawl_critical_enter();
    if (guard->is_busy) {
        crash("a function's static object is used while it is being constructed");
    }
    const bool must_construct = !guard->is_initialised;
    guard->is_busy = must_construct;
    pawl_critical_exit(state);
    return must_construct;
}

void pawl_cxx_guard_release(static_guard *guard) ABI("__cxa_guard_release");
void pawl_cxx_guard_release(static_guard *guard)
{
    const uint32_t state = pawl_critical_enter();
    *guard = (static_guard){.is_initialised = true};
    pawl_critical_exit(state);
}

/* ---- What would throw ---- */

#define CRASH(name, symbol, message)                                                               \
    void pawl_cxx_##name(void) ABI(symbol);                                                        \
    void pawl_cxx_##name(void)                                                                     \
    {                                                                                              \
        crash(message);                                                                            \
    }

CRASH(pure_virtual, "__cxa_pure_virtual", "a pure virtual function is called")
CRASH(bad_alloc, "_ZSt17__throw_bad_allocv", "std::bad_alloc")
CRASH(bad_length, "_ZSt28__throw_bad_array_new_lengthv", "std::bad_array_new_length")
CRASH(bad_call, "_ZSt25__throw_bad_function_callv", "an empty std::function is called")
CRASH(length_error, "_ZSt20__throw_length_errorPKc", "std::length_error")
CRASH(logic_error, "_ZSt19__throw_logic_errorPKc", "std::logic_error")
CRASH(out_of_range, "_ZSt24__throw_out_of_range_fmtPKcz", "std::out_of_range")
