/* What C and C++ spell differently, for C++17. <pawl/detail/c_dialect.h> says what each name means.
   It needs no header of the C++ library, which many toolchains for firmware lack. */
#pragma once

/* Warnings about what these macros spell are of no use to their callers. */
#pragma GCC system_header

#if __cplusplus < 201703L
#error "Pawl's headers need C++17 or later"
#endif

/* clang-format off */
#define PAWL_BEGIN_DECLS extern "C" {
#define PAWL_END_DECLS }
#define PAWL_BEGIN_BYPASSED {
#define PAWL_END_BYPASSED }
#define PAWL_BRACED(...) {__VA_ARGS__}
/* clang-format on */

#define PAWL_NORETURN __attribute__((noreturn))
#define PAWL_STATIC_ASSERT static_assert
#define PAWL_AUTO auto

#define PAWL_SAME_TYPE(first, second)                                                              \
    __is_same(typename pawl_detail::plain<first>::type, typename pawl_detail::plain<second>::type)
#define PAWL_HAS_TYPE(expression, type) PAWL_SAME_TYPE(decltype(expression), type)
#define PAWL_CHOOSE(condition, first, second) ((condition) ? (first) : (second))
#define PAWL_EXACTLY(type, pointer) pawl_detail::exactly<type>(pointer)
#define PAWL_TEMPORARY(type) pawl_detail::temporary<type>{}.address()

/* Unlike a statement expression, a lambda may stand in the initialiser of a static object. */
#define PAWL_CONSTANT(type, ...)                                                                   \
    ([]() __attribute__((always_inline)) {                                                         \
        static constexpr type pawl_constant = {__VA_ARGS__};                                       \
        return &pawl_constant;                                                                     \
    }())

/* Such a member may have no constructor. */
#define PAWL_RAW(type) pawl_detail::raw<__typeof__(type)>

/* Empty fields take no room, as in C. */
#define PAWL_FIELDS(type)                                                                          \
    static_assert(__has_trivial_destructor(type),                                                  \
                  "a frame is never destroyed, so no field may have a destructor; see "            \
                  "pawl_defer");                                                                   \
    [[no_unique_address]] type fields

/* C++ forbids a jump into the scope of an initialised object. clang holds a computed goto to that.
   gcc does not, so each await is also a case of a switch around the body. Its range is empty, so it
   is never taken, even where it falls to a switch of the user's own. */
#ifdef __clang__
#define PAWL_FROM_BODY_START
#define PAWL_TO_RESUME_POINT
#else
/* clang-format off */
#define PAWL_FROM_BODY_START switch (constexpr int pawl_counted = __COUNTER__; 0) default:
#define PAWL_TO_RESUME_POINT PAWL_EMPTY_CASE(__COUNTER__)
#define PAWL_EMPTY_CASE(count)                                                                     \
    if (false) { case pawl_detail::spare_case<count - pawl_counted>{0} ...                         \
                      pawl_detail::spare_case<count - pawl_counted>{-1}:; }
/* clang-format on */
#endif

extern "C++" {
namespace pawl_detail
{

template <class T> struct plain {
    using type = T;
};
template <class T> struct plain<const T> : plain<T> {
};
template <class T> struct plain<T &> : plain<T> {
};

/* gcc prints a value that has no enumerator as a cast. */
template <auto value> constexpr bool is_enumerator()
{
    return __builtin_strchr(__PRETTY_FUNCTION__, '=')[2] != '(';
}

template <class Enum, int skipped, int value = 127> constexpr int unnamed_value()
{
    if constexpr (is_enumerator<static_cast<Enum>(value)>()) {
        return unnamed_value<Enum, skipped, value - 1>();
    } else if constexpr (skipped > 0) {
        return unnamed_value<Enum, skipped - 1, value - 1>();
    } else {
        return value;
    }
}

/* Converts to whatever a switch is on, with a value that none of its other cases has. */
template <int index> struct spare_case {
    int offset;
    template <class T> constexpr operator T() const
    {
        if constexpr (sizeof(T) == 1) {
            return static_cast<T>(unnamed_value<T, index>() + offset);
        } else {
            return static_cast<T>(0x7A5C7A5C - index + offset);
        }
    }
};

template <class Wanted, class T> __attribute__((always_inline)) constexpr T *exactly(T *pointer)
{
    static_assert(__is_same(T, Wanted), "the pointer does not have the type that is needed here");
    return pointer;
}

template <class T> struct temporary {
    T value;
    __attribute__((always_inline)) T *address()
    {
        return &value;
    }
};

template <class T> struct raw {
    alignas(T) unsigned char bytes[sizeof(T)];
};

} // namespace pawl_detail
}
