// Shortest paths between all pairs of nodes. Each launch allows one more node on the way.
__kernel void relax(__global uint *distance, __global uint *via, uint count, uint k)
{
    uint to = get_global_id(0), from = get_global_id(1);
    uint detour = distance[from * count + k] + distance[k * count + to];
    if (detour < distance[from * count + to]) {
        distance[from * count + to] = detour;
        via[from * count + to] = k;
    }
}
