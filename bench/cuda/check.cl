// Kernels whose results check.cpp knows.

#define QUERIES 40

inline void record_queries(global ulong *out)
{
    out += QUERIES * get_global_linear_id();
    // Dimension 3 is out of range.
    for (uint d = 0; d < 4; d++) {
        *out++ = get_global_id(d);
        *out++ = get_local_id(d);
        *out++ = get_group_id(d);
        *out++ = get_global_size(d);
        *out++ = get_local_size(d);
        *out++ = get_enqueued_local_size(d);
        *out++ = get_num_groups(d);
        *out++ = get_global_offset(d);
    }
    *out++ = get_work_dim();
    *out++ = get_local_linear_id();
    *out++ = get_sub_group_id();
    *out++ = get_sub_group_local_id();
    *out++ = get_sub_group_size();
    *out++ = get_num_sub_groups();
    *out++ = get_enqueued_num_sub_groups();
    *out++ = get_max_sub_group_size();
}

__attribute__((noinline)) void record_out_of_line(global ulong *out)
{
    record_queries(out);
}

kernel void work_items(global ulong *out)
{
    record_queries(out);
}

kernel void work_items_out_of_line(global ulong *out)
{
    record_out_of_line(out);
}

#define RESULTS 12

#define SCANS(scope, op)                      \
    *out++ = scope##_reduce_##op(x);          \
    *out++ = scope##_scan_inclusive_##op(x);  \
    *out++ = scope##_scan_exclusive_##op(x);

#define COLLECTIVES(scope, T, middle)                              \
    kernel void scope##_##T(global const T *in, global T *out)     \
    {                                                              \
        T x = in[get_global_linear_id()];                          \
        out += RESULTS * get_global_linear_id();                   \
        SCANS(scope, add)                                          \
        SCANS(scope, min)                                          \
        SCANS(scope, max)                                          \
        *out++ = scope##_broadcast(x, middle);                     \
        *out++ = scope##_all(x != 7) != 0;                         \
        *out++ = scope##_any(x == 7) != 0;                         \
    }

#define GROUP_MIDDLE get_local_size(0) / 2, get_local_size(1) / 2, get_local_size(2) / 2
#define BOTH_SCOPES(T)                          \
    COLLECTIVES(work_group, T, GROUP_MIDDLE)    \
    COLLECTIVES(sub_group, T, get_sub_group_size() / 2)

BOTH_SCOPES(int)
BOTH_SCOPES(uint)
BOTH_SCOPES(long)
BOTH_SCOPES(ulong)
BOTH_SCOPES(float)
BOTH_SCOPES(double)

kernel void print(int number, float real)
{
    if (get_global_id(0) == 5)
        printf("%d %.2f %s %v2hld %lu\n", number, real, "text", (int2)(3, -4), 1ul << 40);
}

typedef struct {
    char scale;
    long base;
    int steps[3];
} Settings;

// Each work-item writes its own copy of the struct, and reads its mirror image's local memory.
kernel void arguments(char bias, Settings settings, constant int *table, local int *first,
                      local long *second, global long *out)
{
    local int fixed[64];
    int i = get_local_id(0);
    int mirror = get_local_size(0) - 1 - i;
    settings.steps[i % 3] += i;
    fixed[i] = table[i];
    first[i] = settings.steps[0] + settings.steps[1] + settings.steps[2];
    second[i] = settings.base + settings.scale * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bias + fixed[mirror] + first[mirror] + second[mirror];
}
