/* Type checks for primitives that carry elements. `element` is an lvalue of the element type, and
   is never evaluated. Each language has its own form of these:

   PAWL_ELEMENT_COPY(element, value)
       The address of a copy of `value`. It compiles only if `value` is of the element's kind
       (integer, floating, pointer, that very struct) and does not need a wider type.
   PAWL_ELEMENT_DESTINATION(element, pointer)
       `pointer`, which compiles only if it points to the element type or is NULL.
   PAWL_ELEMENT_SOURCE(element, pointer)
       `pointer`, which compiles only if it points to the element type, constant or not.
   PAWL_WRITABLE(buffer)
       `buffer`, which compiles only if it points to what is not constant. */
#pragma once

#include <pawl/detail/lifetime.h>

#ifdef __cplusplus
#include <pawl/detail/cxx_elements.h>
#else
#include <pawl/detail/c_elements.h>
#endif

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
     (sizeof(element) == sizeof(void *) && PAWL_IS_POINTER(element)))

#define PAWL_MAY_BE_ONE_WORD(element)                                                              \
    (sizeof(element) == sizeof(void *) && __alignof__(__typeof__(element)) == sizeof(void *) &&    \
     !PAWL_IS_ALWAYS_WIDE(element))

/* The first member of a typed object, which must have that type. Untyped code finds the elements
   behind it, which `&object->member` would give it no right to reach. */
#define PAWL_HEAD(type, object, member)                                                            \
    ((__typeof__(PAWL_EXACTLY(type, &(object)->member)))(void *)(object))

#define PAWL_STATIC_CHECK(condition, message) ({ PAWL_STATIC_ASSERT(condition, message); })
