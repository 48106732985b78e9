// Passes the prompt's arrays and numbers to a C++ reference, when their own types do not fit its
// parameters. Each class here converts only to types that would read the same values.
#pragma once

#include <type_traits>
#ifdef CUDALEARN_VECTORS
#include <vector>
#endif

struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;

namespace cudalearn
{
template <typename Type>
constexpr bool is_narrow =
    std::is_same_v<Type, __half> || std::is_same_v<Type, __nv_bfloat16> ||
    std::is_same_v<Type, __nv_fp8_e4m3> || std::is_same_v<Type, __nv_fp8_e5m2>;

template <typename Type> constexpr bool is_number_class()
{
    if constexpr (std::is_class_v<Type>)
        return sizeof(Type) <= 2 && std::is_constructible_v<Type, float> &&
               std::is_constructible_v<float, Type>;
    return false;
}

template <typename Element, typename Target> constexpr bool holds()
{
    if constexpr (std::is_same_v<Element, Target> || std::is_void_v<Target>)
        return true;
    else if constexpr (std::is_void_v<Element>) // structs that the file does not name
        return std::is_class_v<Target> && !is_number_class<Target>();
    else if constexpr (is_narrow<Target> || std::is_function_v<Target> || std::is_pointer_v<Target>)
        return false;
    else if constexpr (is_number_class<Target>()) // such as at::Half
        return is_narrow<Element> && std::is_convertible_v<Target, Element> &&
               sizeof(Target) == sizeof(Element);
    else if constexpr (std::is_class_v<Target> || std::is_union_v<Target>)
        return std::is_trivially_copyable_v<Target>;
    else if constexpr (sizeof(Target) != sizeof(Element))
        return false;
    else if constexpr (is_narrow<Element>) // its bits, or _Float16
        return std::is_unsigned_v<Target> ||
               (!std::is_integral_v<Target> && std::is_same_v<Element, __half>);
    else
        return std::is_integral_v<Element> &&
               (std::is_enum_v<Target> ||
                (std::is_integral_v<Target> &&
                 (sizeof(Target) == 1 || std::is_signed_v<Target> == std::is_signed_v<Element>)));
}

template <typename Element> struct Pointer {
    void *address;
    template <typename Target,
              std::enable_if_t<
                  holds<Element, std::remove_cv_t<std::remove_all_extents_t<Target>>>(), int> = 0>
    operator Target *() const
    {
        return (Target *)address;
    }
};

// One struct, which a parameter may take by value, by reference or by its address.
template <unsigned long bytes> struct Struct : Pointer<void> {
    template <typename Target,
              std::enable_if_t<std::is_class_v<Target> && sizeof(Target) == bytes &&
                                   std::is_trivially_copyable_v<Target>,
                               int> = 0>
    operator Target &() const
    {
        return *(Target *)address;
    }
};

template <typename Given> struct Number {
    Given value;
    template <typename Target,
              std::enable_if_t<std::is_arithmetic_v<Target> || std::is_enum_v<Target> ||
                                   is_number_class<Target>(),
                               int> = 0>
    operator Target() const
    {
        return (Target)(std::conditional_t<std::is_class_v<Target>, float, Given>)value;
    }
};

#ifdef CUDALEARN_VECTORS
// An array that may also become a std::vector. What the reference does to that is copied back.
template <typename Element> struct Vector : Pointer<Element> {
    unsigned long count;
    mutable std::vector<Element> copy;
    operator std::vector<Element> &() const
    {
        copy.assign((Element *)this->address, (Element *)this->address + count);
        return copy;
    }
    ~Vector()
    {
        for (unsigned long i = 0; i < count && i < copy.size(); i++) {
            const Element value = copy[i];
            if (__builtin_memcmp((Element *)this->address + i, &value, sizeof value) != 0)
                ((Element *)this->address)[i] = value;
        }
    }
};
#endif

// Makes the call if the arguments fit, and says in its type whether they did.
template <typename Function, typename... Arguments>
auto attempt(Function function, Arguments &&...arguments)
{
    if constexpr (std::is_invocable_v<Function, Arguments...>) {
        function(static_cast<Arguments &&>(arguments)...);
        return std::true_type();
    } else {
        return std::false_type();
    }
}
} // namespace cudalearn

#ifdef CUDALEARN_CUDA_FILE
// What nvcc gives the host code of every .cu file.
#include <assert.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

template <typename Left, typename Right> inline std::common_type_t<Left, Right> min(Left a, Right b)
{
    return b < a || a != a ? b : a;
}
template <typename Left, typename Right> inline std::common_type_t<Left, Right> max(Left a, Right b)
{
    return a < b || a != a ? b : a;
}
#define rsqrtf(...) ((float)(1 / sqrt((double)(__VA_ARGS__))))
#define rsqrt(...) (1 / sqrt(__VA_ARGS__))
#endif
