/* What C and C++ spell differently, for C. <pawl/detail/cxx_dialect.h> gives the same names. */
#pragma once

/* Around a header's declarations. */
#define PAWL_BEGIN_DECLS
#define PAWL_END_DECLS

#define PAWL_NORETURN _Noreturn
#define PAWL_STATIC_ASSERT _Static_assert
#define PAWL_AUTO __auto_type

/* Constants, which evaluate nothing. */
#define PAWL_SAME_TYPE(first, second) __builtin_types_compatible_p(first, second)
#define PAWL_HAS_TYPE(expression, type) _Generic((expression), type : true, default : false)

/* Only the chosen one is evaluated. */
#define PAWL_CHOOSE __builtin_choose_expr

/* `pointer`, which compiles only if it points to that type. */
#define PAWL_EXACTLY(type, pointer) _Generic((pointer), type * : (pointer))

/* An initialiser that may leave out members. */
#define PAWL_BRACED(...)                                                                           \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

/* The address of a zeroed object that lasts for the statement. */
#define PAWL_TEMPORARY(type) (&(type){0})

/* The address of a static constant with that initialiser. */
#define PAWL_CONSTANT(type, ...)                                                                   \
    ({                                                                                             \
        static const type pawl_constant = {__VA_ARGS__};                                           \
        &pawl_constant;                                                                            \
    })

/* The type of a member of an anonymous struct that holds an element. */
#define PAWL_RAW(type) __typeof__(type)

/* Declares the `fields` of a frame. */
#define PAWL_FIELDS(type) type fields

/* These bracket the part of a body in which an await may stand. */
#define PAWL_FROM_BODY_START
#define PAWL_TO_RESUME_POINT

/* Around declarations that a resume jumps past. In C, braces would cost an instruction. */
#define PAWL_BEGIN_BYPASSED
#define PAWL_END_BYPASSED
