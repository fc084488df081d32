// Breadth-first search, one level to a launch. Each unvisited node looks for a neighbour in the
// frontier.
typedef struct {
    int first_edge;
    int degree;
} Node;

__kernel void search(__global const Node *nodes, __global const int *edges,
                     __global const int *distance, __global char *found, int count, int level)
{
    int node = get_global_id(0);
    if (node < count && distance[node] < 0) {
        for (int e = nodes[node].first_edge; e < nodes[node].first_edge + nodes[node].degree; e++) {
            if (distance[edges[e]] == level) {
                found[node] = 1;
                break;
            }
        }
    }
}

__kernel void advance(__global int *distance, __global char *found, int count, int level)
{
    int node = get_global_id(0);
    if (node < count && found[node]) {
        distance[node] = level + 1;
        found[node] = 0;
    }
}
