/* The checks of <pawl/driver/element.h>, for C++. */
#pragma once
#pragma GCC system_header

#define PAWL_ELEMENT_COPY(element, value) PAWL_CHECKS_OF(element)::copy(value).address()
#define PAWL_ELEMENT_DESTINATION(element, pointer) PAWL_CHECKS_OF(element)::destination(pointer)
#define PAWL_ELEMENT_SOURCE(element, pointer) PAWL_CHECKS_OF(element)::source(pointer)
#define PAWL_WRITABLE(buffer) pawl_detail::writable(buffer)

#define PAWL_IS_POINTER(element) pawl_detail::is_pointer<__typeof__(element)>
#define PAWL_IS_ALWAYS_WIDE(element)                                                               \
    (PAWL_HAS_TYPE(element, double) || PAWL_HAS_TYPE(element, long long) ||                        \
     PAWL_HAS_TYPE(element, unsigned long long))

#define PAWL_CHECKS_OF(element) pawl_detail::checks<__typeof__(element)>

extern "C++" {
namespace pawl_detail
{

template <class T> constexpr bool is_pointer = false;
template <class T> constexpr bool is_pointer<T *> = true;

template <class T>
constexpr bool is_floating = __is_same(T, float) || __is_same(T, double) ||
                             __is_same(T, long double);

/* A number goes into an element of its kind that is no narrower, once both are promoted. */
template <class Element, class Value>
constexpr auto takes_number(int) -> decltype(Element() * Value(), true)
{
    return !__is_enum(Element) && !__is_class(Element) && !__is_class(Value) &&
           is_floating<Element> == is_floating<Value> &&
           !(sizeof(Element) == 1 && sizeof(Value) == 2 && !__is_enum(Value)) &&
           __is_same(decltype(Element() * Value()), decltype(Element() * Element()));
}

template <class, class> constexpr bool takes_number(...)
{
    return false;
}

template <class Element, bool = is_pointer<Element>> struct copier {
    template <class Value>
    __attribute__((always_inline)) static temporary<Element> copy(Value value)
    {
        static_assert(__is_same(Element, Value) || takes_number<Element, Value>(0),
                      "the value does not have the element type");
        return {static_cast<Element>(value)};
    }
};

/* The language's own conversions are the right ones, and let NULL through. */
template <class Element> struct copier<Element, true> {
    __attribute__((always_inline)) static temporary<Element> copy(Element value)
    {
        return {value};
    }
};

template <class Element> struct checks : copier<Element> {
    static_assert(__is_trivially_copyable(Element),
                  "an element is copied byte by byte, so its type must be trivially copyable");

    template <class T> __attribute__((always_inline)) static T *destination(T *pointer)
    {
        static_assert(__is_same(T, Element), "the destination does not have the element type");
        return pointer;
    }

    __attribute__((always_inline)) static void *destination(decltype(nullptr))
    {
        return nullptr;
    }

    template <class T> __attribute__((always_inline)) static T *source(T *pointer)
    {
        static_assert(__is_same(const T, const Element),
                      "the source does not have the element type");
        return pointer;
    }
};

template <class Element> struct checks<raw<Element>> : checks<Element> {
};

template <class T> __attribute__((always_inline)) inline void *writable(T *buffer)
{
    static_assert(!__is_same(T, const T), "the buffer is constant");
    return buffer;
}

} // namespace pawl_detail
}
