typedef struct {
    char tag;
    long value;
} Pair;

kernel void mixed(char bias, Pair pair, local int *first, local int *second, global long *out)
{
    first[get_local_id(0)] = bias;
    second[get_local_id(0)] = get_work_dim();
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(1)] = first[0] + second[0] + pair.value;
}

kernel __attribute__((reqd_work_group_size(8, 4, 1))) void greet(int n)
{
    printf("n is %d\n", n);
}

kernel void together(void)
{
    grid_barrier();
}
