/* Type checks for primitives that carry elements. `element` is an lvalue of the element type, and
   is never evaluated. */
#pragma once

#include <pawl/detail/lifetime.h>

/* The address of a copy of `value`. It compiles only if `value` is of the element's kind (integer,
   floating, pointer, that very struct) and does not need a wider type. */
#define PAWL_ELEMENT_COPY(element, value)                                                          \
    (PAWL_STATIC_CHECK(PAWL_KIND(element) == PAWL_KIND(value) && !PAWL_NARROWS(element, value) &&  \
                           __builtin_types_compatible_p(PAWL_COMMON_TYPE(element, value),          \
                                                        PAWL_COMMON_TYPE(element, element)),       \
                       "the value does not have the element type"),                                \
     (__typeof__(element)[1]){value})

/* NOLINTBEGIN(bugprone-branch-clone): these conditionals are there for their conversions. */
#define PAWL_COMMON_TYPE(first, second) __typeof__(1 ? (first) : (second))
#define PAWL_KIND(value) __builtin_classify_type(1 ? (value) : (value))
/* NOLINTEND(bugprone-branch-clone) */

/* clang-format off */
/* Between 16 bits and 8 the common type hides the loss, as both are promoted to int. */
#define PAWL_NARROWS(element, value)                                                               \
    (sizeof(element) == 1 && _Generic((value), short: 1, unsigned short: 1, default: 0))

/* Of all void pointers, only NULL takes on the type of a conditional's other branch. */
#define PAWL_IS_NULL(pointer)                                                                      \
    _Generic(1 ? (char *)NULL : _Generic((pointer), void *: (pointer), default: (void *)1),        \
             char *: 1, default: 0)

/* `pointer`, which compiles only if it points to the element type or is NULL. */
#define PAWL_ELEMENT_DESTINATION(element, pointer)                                                 \
    (PAWL_STATIC_CHECK(_Generic((pointer), __typeof__(element) *: 1,                               \
                                default: PAWL_IS_NULL(pointer)),                                   \
                       "the destination does not have the element type"),                          \
     (pointer))

#define PAWL_ELEMENT_SOURCE(element, pointer)                                                      \
    (PAWL_STATIC_CHECK(_Generic((pointer), __typeof__(element) *: 1,                               \
                                __typeof__(element) const *: 1, default: 0),                       \
                       "the source does not have the element type"),                               \
     (pointer))
/* clang-format on */

/* A waiting sender carries its value in one word of the chip: 32 bits, or a pointer. A 64-bit host
   must refuse the rest too. */
#define PAWL_CARRIED_VALUE(element, value, message)                                                \
    (PAWL_STATIC_CHECK(PAWL_IS_ONE_WORD(element) || PAWL_MAY_BE_ONE_WORD(element), message),       \
     PAWL_NOTE_CARRIED(element),                                                                   \
     PAWL_WITHOUT_LITERAL(PAWL_ELEMENT_COPY(element, value), sizeof(element), value))

/* There the compiler cannot tell a size_t from a uint64_t, but `pawl` can, in the debug
 * information. */
#if PAWL_CHECKED
#define PAWL_NOTE_CARRIED(element)                                                                 \
    ({ static __typeof__(element) *const pawl_carried_type __attribute__((used)) = NULL; })
#else
#define PAWL_NOTE_CARRIED(element) ((void)0)
#endif

/* What is too large to carry stays where it is, and must last even if this send need not wait. */
#define PAWL_CARRIED_SOURCE(element, source)                                                       \
    pawl_lasting_if(!PAWL_IS_ONE_WORD(element), PAWL_ELEMENT_SOURCE(element, source))

#define PAWL_IS_ONE_WORD(element)                                                                  \
    (sizeof(element) <= sizeof(uint32_t) ||                                                        \
     (sizeof(element) == sizeof(void *) && PAWL_KIND(element) == PAWL_KIND((void *)0)))

#define PAWL_MAY_BE_ONE_WORD(element)                                                              \
    (sizeof(element) == sizeof(void *) && __alignof__(__typeof__(element)) == sizeof(void *) &&    \
     _Generic((element), double : 0, long long : 0, unsigned long long : 0, default : 1))

/* `pointer`, which compiles only if it points to that type. */
#define PAWL_EXACTLY(type, pointer) _Generic((pointer), type * : (pointer))

/* The first member of a typed object, which must have that type. Untyped code finds the elements
   behind it, which `&object->member` would give it no right to reach. */
#define PAWL_HEAD(type, object, member)                                                            \
    ((__typeof__(PAWL_EXACTLY(type, &(object)->member)))(void *)(object))

#define PAWL_STATIC_CHECK(condition, message) ({ _Static_assert(condition, message); })
