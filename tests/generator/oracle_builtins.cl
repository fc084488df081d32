// The built-ins that generated kernels use, written as plainly as possible for the oracle.
// Work-items run one at a time, so atomics need no care, and a sub-group is one work-item.

#define BUILTIN static __attribute__((overloadable))
#define CLK_LOCAL_MEM_FENCE 1
#define CLK_GLOBAL_MEM_FENCE 2

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

// As in oracle_scheduler.c.
typedef struct {
  ulong size[3], enqueued[3], offset[3], group[3], groupSize[3], id[3];
} Position;
const Position *currentPosition(void);
void waitAtBarrier(void);

#define HERE(field) currentPosition()->field[d]
BUILTIN ulong get_global_size(uint d) { return HERE(size); }
BUILTIN ulong get_enqueued_local_size(uint d) { return HERE(enqueued); }
BUILTIN ulong get_global_offset(uint d) { return HERE(offset); }
BUILTIN ulong get_group_id(uint d) { return HERE(group); }
BUILTIN ulong get_local_size(uint d) { return HERE(groupSize); }
BUILTIN ulong get_local_id(uint d) { return HERE(id); }
BUILTIN ulong get_num_groups(uint d) { return (HERE(size) + HERE(enqueued) - 1) / HERE(enqueued); }
BUILTIN ulong get_global_id(uint d) { return HERE(offset) + HERE(group) * HERE(enqueued) + HERE(id); }

static ulong linear(ulong x, ulong y, ulong z) {
  return (z * get_local_size(1) + y) * get_local_size(0) + x;
}
static ulong groupVolume(void) { return linear(0, 0, get_local_size(2)); }
BUILTIN ulong get_local_linear_id(void) {
  return linear(get_local_id(0), get_local_id(1), get_local_id(2));
}
BUILTIN void barrier(int fences) { waitAtBarrier(); }

#define VECTOR(T, N)                                                                               \
  typedef T T##N __attribute__((ext_vector_type(N)));                                              \
  BUILTIN T##N vload##N(ulong offset, const T *p) {                                                \
    T##N v;                                                                                        \
    for (int i = 0; i < N; i++)                                                                    \
      v[i] = p[offset * N + i];                                                                    \
    return v;                                                                                      \
  }
VECTOR(uint, 2) VECTOR(uint, 4) VECTOR(uint, 8) VECTOR(uchar, 2) VECTOR(uchar, 4) VECTOR(uchar, 8)
VECTOR(ushort, 8) VECTOR(ulong, 2)

// The first work-item to pass the barrier folds everyone's value; entry i combines those before i.
#define COLLECTIVES(T, NAME, IDENTITY)                                                             \
  static T fold_##NAME##_##T(T value, ulong count) {                                               \
    static global T folded[257];                                                                   \
    static global bool done;                                                                       \
    folded[get_local_linear_id() + 1] = value;                                                     \
    done = false;                                                                                  \
    waitAtBarrier();                                                                               \
    folded[0] = IDENTITY;                                                                          \
    for (ulong i = 1; !done && i <= groupVolume(); i++)                                            \
      folded[i] = NAME(folded[i - 1], folded[i]);                                                  \
    done = true;                                                                                   \
    value = folded[count];                                                                         \
    waitAtBarrier();                                                                               \
    return value;                                                                                  \
  }                                                                                                \
  BUILTIN T work_group_reduce_##NAME(T x) { return fold_##NAME##_##T(x, groupVolume()); }          \
  BUILTIN T work_group_scan_exclusive_##NAME(T x) {                                                \
    return fold_##NAME##_##T(x, get_local_linear_id());                                            \
  }                                                                                                \
  BUILTIN T work_group_scan_inclusive_##NAME(T x) {                                                \
    return fold_##NAME##_##T(x, get_local_linear_id() + 1);                                        \
  }

#define SCALAR(T, LEAST, GREATEST)                                                                 \
  BUILTIN T add(T a, T b) { return a + b; }                                                        \
  BUILTIN T min(T a, T b) { return b < a ? b : a; }                                                \
  BUILTIN T max(T a, T b) { return a < b ? b : a; }                                                \
  BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); }                           \
  COLLECTIVES(T, add, 0)                                                                           \
  COLLECTIVES(T, min, GREATEST)                                                                    \
  COLLECTIVES(T, max, LEAST)                                                                       \
  BUILTIN T work_group_broadcast(T value, ulong x, ulong y, ulong z) {                             \
    return work_group_reduce_add(get_local_linear_id() == linear(x, y, z) ? value : (T)0);         \
  }
SCALAR(int, -__INT_MAX__ - 1, __INT_MAX__)
SCALAR(uint, 0, ~0u)
SCALAR(long, -__LONG_MAX__ - 1, __LONG_MAX__)
SCALAR(ulong, 0, ~0ul)
SCALAR(float, -__builtin_inff(), __builtin_inff())
SCALAR(double, -__builtin_inf(), __builtin_inf())

#define work_group_any(x) work_group_reduce_max((x) != 0)
#define work_group_all(x) work_group_reduce_min((x) != 0)
#define fmin min
#define fmax max
#define fabs __builtin_elementwise_abs
#define floor __builtin_elementwise_floor

#define UNSIGNED(T, BITS)                                                                          \
  BUILTIN T popcount(T x) { return __builtin_popcountg(x); }                                       \
  BUILTIN T clz(T x) { return __builtin_clzg(x, BITS); }                                           \
  BUILTIN T rotate(T x, T n) { return x << n | x >> (BITS - n); }                                  \
  BUILTIN T mul_hi(T a, T b) { return (unsigned __int128)a * b >> BITS; }                          \
  BUILTIN T add_sat(T a, T b) { return a + b < a ? ~(T)0 : a + b; }
UNSIGNED(uint, 32)
UNSIGNED(ulong, 64)

#define ATOMIC(NAME, RESULT, ...)                                                                  \
  BUILTIN uint atomic_##NAME(uint *p __VA_OPT__(, ) __VA_ARGS__) {                                 \
    const uint old = *p;                                                                           \
    *p = RESULT;                                                                                   \
    return old;                                                                                    \
  }
ATOMIC(inc, old + 1)
ATOMIC(dec, old - 1)
ATOMIC(add, old + x, uint x)
ATOMIC(min, min(old, x), uint x)
ATOMIC(max, max(old, x), uint x)
ATOMIC(and, old & x, uint x)
ATOMIC(or, old | x, uint x)
ATOMIC(xor, old ^ x, uint x)
ATOMIC(cmpxchg, old == guess ? x : old, uint guess, uint x)

#define get_sub_group_local_id() 0u
#define get_sub_group_size() 1u
#define sub_group_elect() 1
#define sub_group_any(x) (x)
#define sub_group_ballot(x) ((uint4)((x) != 0))
#define sub_group_ballot_bit_count(mask) (mask).s0
#define sub_group_inverse_ballot(mask) (mask).s0
#define intel_sub_group_shuffle(x, lane) (x)
#define sub_group_broadcast(x, lane) (x)
#define sub_group_shuffle(x, lane) (x)
#define sub_group_scan_exclusive_add(x) 0u
#define sub_group_reduce_add(x) (x)
#define sub_group_reduce_min(x) (x)
#define sub_group_reduce_max(x) (x)
#define sub_group_scan_inclusive_add(x) (x)
#define sub_group_scan_inclusive_min(x) (x)
#define sub_group_scan_inclusive_max(x) (x)
#define sub_group_non_uniform_reduce_and(x) (x)
#define sub_group_non_uniform_reduce_or(x) (x)
#define sub_group_non_uniform_reduce_xor(x) (x)
