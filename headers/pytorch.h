// Replaces PyTorch's headers for the kernels of an extension. It has the types, macros and
// functions that device code uses, with the same layouts and results. It has no Tensor, because
// only host code uses that.
#ifndef CUDALEARN_PYTORCH_H
#define CUDALEARN_PYTORCH_H

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#ifdef __CUDACC_RTC__
#include "c-library.h"
#include <cuda/std/limits>
#include <cuda/std/type_traits>

// As in <cmath>, a function whose arguments have different types computes in double.
#define CUDALEARN_MIXED(name)                                                    \
    template <typename A, typename B,                                            \
              typename = cuda::std::enable_if_t<cuda::std::is_arithmetic_v<A> && \
                                                cuda::std::is_arithmetic_v<B>>>  \
    __device__ double name(A a, B b)                                             \
    {                                                                            \
        return name((double)a, (double)b);                                       \
    }
#define CUDALEARN_OF_INTEGER(name)                                                        \
    template <typename A, typename = cuda::std::enable_if_t<cuda::std::is_integral_v<A>>> \
    __device__ double name(A a)                                                           \
    {                                                                                     \
        return name((double)a);                                                           \
    }
CUDALEARN_MIXED(fmin);
CUDALEARN_MIXED(fmax);
CUDALEARN_MIXED(pow);
CUDALEARN_MIXED(fmod);
CUDALEARN_MIXED(atan2);
CUDALEARN_MIXED(hypot);
CUDALEARN_MIXED(copysign);
CUDALEARN_OF_INTEGER(sqrt);
CUDALEARN_OF_INTEGER(exp);
CUDALEARN_OF_INTEGER(log);
CUDALEARN_OF_INTEGER(log2);
CUDALEARN_OF_INTEGER(floor);
CUDALEARN_OF_INTEGER(ceil);
CUDALEARN_OF_INTEGER(fabs);

// PyTorch's headers include much of the standard library, and kernels rely on that.
namespace std
{
using ::atan2, ::ceil, ::exp, ::fabs, ::floor, ::fmax, ::fmin, ::fmod, ::hypot, ::log, ::log2,
    ::pow, ::sqrt;
using ::copysign, ::erfc, ::expm1, ::lgamma, ::log1p, ::nearbyint, ::rint, ::signbit;
using ::cuda::std::conditional, ::cuda::std::conditional_t, ::cuda::std::decay_t;
using ::cuda::std::enable_if, ::cuda::std::enable_if_t, ::cuda::std::integral_constant;
using ::cuda::std::false_type, ::cuda::std::true_type, ::cuda::std::numeric_limits;
using ::cuda::std::is_arithmetic, ::cuda::std::is_floating_point, ::cuda::std::is_integral;
using ::cuda::std::is_arithmetic_v, ::cuda::std::is_floating_point_v, ::cuda::std::is_integral_v;
using ::cuda::std::is_same, ::cuda::std::is_same_v, ::cuda::std::is_signed,
    ::cuda::std::is_signed_v;
using ::cuda::std::remove_const, ::cuda::std::remove_const_t, ::cuda::std::remove_cv_t;

template <typename T> __device__ constexpr const T &min(const T &a, const T &b)
{
    return b < a ? b : a;
}
template <typename T> __device__ constexpr const T &max(const T &a, const T &b)
{
    return a < b ? b : a;
}
template <typename T> __device__ constexpr const T &clamp(const T &x, const T &low, const T &high)
{
    return x < low ? low : high < x ? high : x;
}
} // namespace std
#define CUDALEARN_STD cuda::std
#else
#include <algorithm>
#include <cassert>
#include <cstdint>
#include <limits>
#include <type_traits>
#define CUDALEARN_STD std
#endif

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_HOST __host__
#define C10_ALWAYS_INLINE __forceinline__
#define C10_RESTRICT __restrict__
#define C10_UNUSED [[maybe_unused]]
#define C10_LIKELY(condition) (condition)
#define C10_UNLIKELY(condition) (condition)
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define CUDA_KERNEL_ASSERT_MSG(condition, message) assert((condition) && message)

// Many extensions define these two themselves, so they exist only if the file includes their
// header.
#ifdef CUDALEARN_KERNEL_UTILS
#define CUDA_KERNEL_LOOP_TYPE(i, n, type)                                                   \
    for (int64_t i##_wide = (int64_t)blockIdx.x * blockDim.x + threadIdx.x; i##_wide < (n); \
         i##_wide += (int64_t)blockDim.x * gridDim.x)                                       \
        if (type i = (type)i##_wide; true)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)
#endif

#define CUDALEARN_INLINE __host__ __device__ __forceinline__

// Each operation converts to float. The result is rounded to 16 bits again, unless the other
// operand is a float or a double.
#define CUDALEARN_ARITHMETIC(T, op)                                                   \
    CUDALEARN_INLINE T operator op(T a, T b)                                          \
    {                                                                                 \
        return (float)a op(float) b;                                                  \
    }                                                                                 \
    template <typename N> CUDALEARN_INLINE detail::Result<T, N> operator op(T a, N b) \
    {                                                                                 \
        return (detail::Result<T, N>)a op(detail::Result<T, N>) b;                    \
    }                                                                                 \
    template <typename N> CUDALEARN_INLINE detail::Result<T, N> operator op(N a, T b) \
    {                                                                                 \
        return (detail::Result<T, N>)a op(detail::Result<T, N>) b;                    \
    }                                                                                 \
    CUDALEARN_INLINE T &operator op##=(T &a, T b)                                     \
    {                                                                                 \
        return a = a op b;                                                            \
    }                                                                                 \
    CUDALEARN_INLINE float &operator op##=(float &a, T b)                             \
    {                                                                                 \
        return a op## = (float)b;                                                     \
    }

// Without these, a comparison could convert to either float or CUDA's own 16-bit type.
#define CUDALEARN_COMPARISON(T, op)                        \
    CUDALEARN_INLINE bool operator op(T a, T b)            \
    {                                                      \
        return (float)a op(float) b;                       \
    }                                                      \
    template <typename N, typename = detail::Result<T, N>> \
    CUDALEARN_INLINE bool operator op(T a, N b)            \
    {                                                      \
        return (float)a op b;                              \
    }                                                      \
    template <typename N, typename = detail::Result<T, N>> \
    CUDALEARN_INLINE bool operator op(N a, T b)            \
    {                                                      \
        return a op(float) b;                              \
    }

// clang-format off
#define CUDALEARN_NUMBER(T, Native, Raw, from_float, to_float)                                     \
    struct alignas(2) T {                                                                          \
        unsigned short x;                                                                          \
        struct from_bits_t {};                                                                     \
        static CUDALEARN_INLINE constexpr from_bits_t from_bits() { return {}; }                   \
        T() = default;                                                                             \
        CUDALEARN_INLINE constexpr T(unsigned short bits, from_bits_t) : x(bits) {}                \
        CUDALEARN_INLINE T(const Native &value) : x(((Raw)value).x) {}                             \
        CUDALEARN_INLINE T(float value) : T(from_float(value)) {}                                  \
        CUDALEARN_INLINE operator Native() const { return Native(Raw{x}); }                        \
        CUDALEARN_INLINE operator float() const { return to_float(Native(Raw{x})); }               \
    };                                                                                             \
    CUDALEARN_INLINE T operator-(T a) { return -(float)a; }                                        \
    CUDALEARN_ARITHMETIC(T, +) CUDALEARN_ARITHMETIC(T, -)                                          \
    CUDALEARN_ARITHMETIC(T, *) CUDALEARN_ARITHMETIC(T, /)                                          \
    CUDALEARN_COMPARISON(T, ==) CUDALEARN_COMPARISON(T, !=) CUDALEARN_COMPARISON(T, <)             \
    CUDALEARN_COMPARISON(T, >) CUDALEARN_COMPARISON(T, <=) CUDALEARN_COMPARISON(T, >=)
// clang-format on

namespace c10
{
namespace detail
{
template <typename T, typename N>
using Result = std::enable_if_t<std::is_arithmetic_v<N>,
                                std::conditional_t<std::is_floating_point_v<N>, N, T>>;
}
CUDALEARN_NUMBER(Half, __half, __half_raw, __float2half, __half2float)
CUDALEARN_NUMBER(BFloat16, __nv_bfloat16, __nv_bfloat16_raw, __float2bfloat16, __bfloat162float)

namespace cuda::compat
{
using ::abs, ::ceil, ::copysign, ::exp, ::floor, ::log, ::log1p, ::max, ::min, ::normcdf, ::pow;
using ::rsqrt, ::sincos, ::sqrt, ::tan, ::tanh;
} // namespace cuda::compat
} // namespace c10

#define CUDALEARN_LIMIT(T, name, bits)         \
    static CUDALEARN_INLINE constexpr T name() \
    {                                          \
        return T(bits, T::from_bits());        \
    }
// clang-format off
#define CUDALEARN_LIMITS(T, digits_, min_, epsilon_, infinity_)                                    \
    template <> class CUDALEARN_STD::numeric_limits<T>                                             \
    {                                                                                              \
      public:                                                                                      \
        static constexpr bool is_specialized = true, is_signed = true, is_integer = false;         \
        static constexpr bool has_infinity = true, has_quiet_NaN = true;                           \
        static constexpr int digits = digits_;                                                     \
        CUDALEARN_LIMIT(T, min, min_) CUDALEARN_LIMIT(T, max, infinity_ - 1)                       \
        CUDALEARN_LIMIT(T, lowest, 0x8000 | (infinity_ - 1)) CUDALEARN_LIMIT(T, denorm_min, 1)     \
        CUDALEARN_LIMIT(T, epsilon, epsilon_) CUDALEARN_LIMIT(T, infinity, infinity_)              \
        CUDALEARN_LIMIT(T, quiet_NaN, infinity_ | min_ >> 1)                                       \
    };
// clang-format on
CUDALEARN_LIMITS(c10::Half, 11, 0x0400, 0x1400, 0x7c00)
CUDALEARN_LIMITS(c10::BFloat16, 8, 0x0080, 0x3c00, 0x7f80)

namespace at
{
using namespace c10;

// The type in which arithmetic on T is done.
template <typename T> struct OpMathType {
    using type = T;
};
template <> struct OpMathType<Half> {
    using type = float;
};
template <> struct OpMathType<BFloat16> {
    using type = float;
};
template <typename T> using opmath_type = typename OpMathType<T>::type;

// The type in which values of T are summed.
template <typename T, bool on_device> struct AccumulateType {
    using Floating =
        std::conditional_t<!on_device && std::is_same_v<T, float>, double, opmath_type<T>>;
    using type =
        std::conditional_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int64_t, Floating>;
};
template <typename T, bool on_device> using acc_type = typename AccumulateType<T, on_device>::type;

template <typename T> struct numeric_limits {
    using Limits = std::numeric_limits<T>;
    static CUDALEARN_INLINE T lowest()
    {
        return Limits::lowest();
    }
    static CUDALEARN_INLINE T max()
    {
        return Limits::max();
    }
    static CUDALEARN_INLINE T lower_bound()
    {
        return Limits::has_infinity ? T(-Limits::infinity()) : lowest();
    }
    static CUDALEARN_INLINE T upper_bound()
    {
        return Limits::has_infinity ? Limits::infinity() : max();
    }
};

template <typename T> CUDALEARN_INLINE T ceil_div(T a, T b)
{
    return (a + b - 1) / b;
}
template <typename T> CUDALEARN_INLINE T round_up(T a, T b)
{
    return ceil_div(a, b) * b;
}

template <typename T> struct DefaultPtrTraits {
    typedef T *PtrType;
};
template <typename T> struct RestrictPtrTraits {
    typedef T *__restrict__ PtrType;
};

// What a subscript of a packed accessor gives. It points to that accessor's sizes and strides.
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits,
          typename index_t = int64_t>
class TensorAccessor
{
  public:
    typedef typename Traits<T>::PtrType PtrType;
    CUDALEARN_INLINE TensorAccessor(T *data, const index_t *sizes, const index_t *strides)
        : data_(data), sizes_(sizes), strides_(strides)
    {
    }
    CUDALEARN_INLINE index_t size(index_t axis) const
    {
        return sizes_[axis];
    }
    CUDALEARN_INLINE index_t stride(index_t axis) const
    {
        return strides_[axis];
    }
    CUDALEARN_INLINE T *data() const
    {
        return data_;
    }
    CUDALEARN_INLINE decltype(auto) operator[](index_t i) const
    {
        if constexpr (N == 1)
            return data_[strides_[0] * i];
        else
            return TensorAccessor<T, N - 1, Traits, index_t>(data_ + strides_[0] * i, sizes_ + 1,
                                                             strides_ + 1);
    }

  private:
    PtrType data_;
    const index_t *sizes_, *strides_;
};

// The prompt recognises it by the names of its three fields.
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits,
          typename index_t = int64_t>
class GenericPackedTensorAccessor
{
  public:
    typedef typename Traits<T>::PtrType PtrType;
    template <typename Index>
    CUDALEARN_INLINE GenericPackedTensorAccessor(T *data, const Index *sizes, const Index *strides)
        : data_(data)
    {
        for (size_t axis = 0; axis < N; axis++) {
            sizes_[axis] = (index_t)sizes[axis];
            strides_[axis] = (index_t)strides[axis];
        }
    }
    CUDALEARN_INLINE index_t size(index_t axis) const
    {
        return sizes_[axis];
    }
    CUDALEARN_INLINE index_t stride(index_t axis) const
    {
        return strides_[axis];
    }
    CUDALEARN_INLINE T *data() const
    {
        return data_;
    }
    CUDALEARN_INLINE decltype(auto) operator[](index_t i) const
    {
        if constexpr (N == 1)
            return data_[strides_[0] * i];
        else
            return TensorAccessor<T, N - 1, Traits, index_t>(data_ + strides_[0] * i, sizes_ + 1,
                                                             strides_ + 1);
    }

  private:
    PtrType data_;
    index_t sizes_[N], strides_[N];
};

template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits,
          typename index_t = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, index_t>;

namespace native
{
}
} // namespace at

namespace torch
{
using namespace at;
}

// A host reference includes this header too, and its compiler has no intrinsics.
#ifdef __CUDACC__
__device__ __forceinline__ at::Half __ldg(const at::Half *address)
{
    return __ldg((const __half *)address);
}
__device__ __forceinline__ at::BFloat16 __ldg(const at::BFloat16 *address)
{
    return __ldg((const __nv_bfloat16 *)address);
}

// Extensions also define functions with the following names, so these too need their header.
#ifdef CUDALEARN_ATOMICS
__device__ __forceinline__ at::Half atomicAdd(at::Half *address, at::Half value)
{
    return atomicAdd((__half *)address, value.operator __half());
}
__device__ __forceinline__ at::BFloat16 atomicAdd(at::BFloat16 *address, at::BFloat16 value)
{
    return atomicAdd((__nv_bfloat16 *)address, value.operator __nv_bfloat16());
}
__device__ __forceinline__ int64_t atomicAdd(int64_t *address, int64_t value)
{
    return (int64_t)atomicAdd((unsigned long long *)address, (unsigned long long)value);
}
template <typename T, typename V> __device__ __forceinline__ T gpuAtomicAdd(T *address, V value)
{
    return atomicAdd(address, (T)value);
}
template <typename T, typename V>
__device__ __forceinline__ void gpuAtomicAddNoReturn(T *address, V value)
{
    atomicAdd(address, (T)value);
}
#endif

#ifdef CUDALEARN_DEVICE_UTILS
#define CUDALEARN_WARP_SHUFFLE(name, intrinsic)                                               \
    template <typename T>                                                                     \
    __device__ __forceinline__ T name(T value, int lane, int width = 32, unsigned mask = ~0u) \
    {                                                                                         \
        return intrinsic(mask, (at::opmath_type<T>)value, lane, width);                       \
    }
CUDALEARN_WARP_SHUFFLE(WARP_SHFL, __shfl_sync)
CUDALEARN_WARP_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
CUDALEARN_WARP_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
CUDALEARN_WARP_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
__device__ __forceinline__ unsigned WARP_BALLOT(int vote, unsigned mask = ~0u)
{
    return __ballot_sync(mask, vote);
}
#endif
#endif

#endif
