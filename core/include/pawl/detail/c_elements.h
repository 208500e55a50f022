/* The checks of <pawl/driver/element.h>, for C. */
#pragma once

#define PAWL_ELEMENT_COPY(element, value)                                                          \
    (PAWL_STATIC_CHECK(                                                                            \
         PAWL_KIND(element) == PAWL_KIND(value) && !PAWL_NARROWS(element, value) &&                \
             PAWL_SAME_TYPE(PAWL_COMMON_TYPE(element, value), PAWL_COMMON_TYPE(element, element)), \
         "the value does not have the element type"),                                              \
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

#define PAWL_WRITABLE(buffer)                                                                      \
    (PAWL_STATIC_CHECK(PAWL_SAME_TYPE(PAWL_COMMON_TYPE(buffer, (void *)1), void *),                \
                       "the buffer is constant"),                                                  \
     (buffer))

#define PAWL_IS_POINTER(element) (PAWL_KIND(element) == PAWL_KIND((void *)0))
#define PAWL_IS_ALWAYS_WIDE(element)                                                               \
    _Generic((element), double : 1, long long : 1, unsigned long long : 1, default : 0)
