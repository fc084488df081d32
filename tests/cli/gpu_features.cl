// Features that the benchmark's kernels lack.

typedef struct {
    local int *data;
    int count;
} View;

// Some names here are also those of AMD's registers, or have a meaning in YAML.
constant int s0[] = {2, 3, 5, 7};

__attribute__((noinline)) int sum_apart(int x)
{
    return work_group_reduce_add(x) + get_local_id(1) + get_local_thread_id();
}

kernel void inner(global int *out)
{
    local int tile[64];
    tile[get_local_id(0)] = s0[get_global_id(0) % 4];
    barrier(CLK_LOCAL_MEM_FENCE);
    View views[2] = {{tile, 3}, {tile + 8, 5}};
    View view = views[get_global_id(0) & 1];
    out[get_global_id(0)] = sum_apart(view.data[view.count]) + get_stage_in_grid_size(0);
}

kernel void calls_a_kernel(global int *out)
{
    inner(out);
    printf("%d %s\n", out[0], "done");
}

kernel void copies(global float4 *data, local float4 *tile)
{
    event_t copied = async_work_group_copy(tile, data, 16, 0);
    wait_group_events(1, &copied);
    data[get_global_id(0)] = native_exp(tile[15 - get_local_id(0)]);
}

kernel void converts(global int4 *data, global atomic_int *flag)
{
    int expected = any(data[0]) + all(data[1]);
    atomic_compare_exchange_weak(flag, &expected, 1);
    data[5].x = (uchar)as_long2(data[6]).x * 3 + (char)as_long2(data[6]).y;
    data[2] = convert_int4(convert_uchar4_sat_rte(data[3])) + convert_int4(as_uint4(data[4]));
}

kernel void samples(read_only image2d_t source, sampler_t sampler, write_only image2d_t target)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(target, at, read_imagef(source, sampler, convert_float2(at)));
}

kernel __attribute__((reqd_work_group_size(64, 2, 1))) void v1(global int *no, int y)
{
    no[get_local_id(1)] = y;
}
