// Block-tridiagonal systems along each axis of a small grid, with five unknowns at each point.
// A work-item takes a whole plane, so there are few of them, and the code is long and straight.
#ifndef N
#define N 24
#endif

#define B 5
#define EACH(i) _Pragma("unroll") for (int i = 0; i < B; i++)

typedef struct {
    double below[B][B], centre[B][B], above[B][B];
} Row;

static void assemble(__global Row *row, __global const double *u)
{
    EACH(r) EACH(c) {
        double flux = u[r] * u[c];
        row->below[r][c] = -0.1 * flux - (r == c);
        row->centre[r][c] = flux + 16 * (r == c);
        row->above[r][c] = 0.1 * flux - (r == c);
    }
}

static void eliminate(__global Row *row, __global double *x, __global const Row *earlier,
                      __global const double *earlier_x)
{
    EACH(r) EACH(k) {
        x[r] -= row->below[r][k] * earlier_x[k];
        EACH(c) row->centre[r][c] -= row->below[r][k] * earlier->above[k][c];
    }
}

static void normalise(__global Row *row, __global double *x)
{
    EACH(p) {
        double scale = 1 / row->centre[p][p];
        EACH(c) if (c > p) row->centre[p][c] *= scale;
        EACH(c) row->above[p][c] *= scale;
        x[p] *= scale;
        EACH(r) if (r != p) {
            double factor = row->centre[r][p];
            EACH(c) if (c > p) row->centre[r][c] -= factor * row->centre[p][c];
            EACH(c) row->above[r][c] -= factor * row->above[p][c];
            x[r] -= factor * x[p];
        }
    }
}

static void solve_plane(int plane_step, int line_step, int step, __global const double *state,
                        __global Row *scratch, __global double *values)
{
    int plane = get_global_id(0);
    __global Row *rows = scratch + plane * N;
    for (int line = 0; line < N; line++) {
        int start = plane * plane_step + line * line_step;
        __global double *x = values + start;
        for (int i = 0; i < N; i++)
            assemble(&rows[i], state + start + i * step);
        normalise(&rows[0], x);
        for (int i = 1; i < N; i++) {
            eliminate(&rows[i], x + i * step, &rows[i - 1], x + (i - 1) * step);
            normalise(&rows[i], x + i * step);
        }
        for (int i = N - 2; i >= 0; i--)
            EACH(r) EACH(c) x[i * step + r] -= rows[i].above[r][c] * x[(i + 1) * step + c];
    }
}

__kernel void solve_x(__global const double *state, __global Row *scratch, __global double *values)
{
    solve_plane(N * N * B, N * B, B, state, scratch, values);
}

__kernel void solve_y(__global const double *state, __global Row *scratch, __global double *values)
{
    solve_plane(N * N * B, B, N * B, state, scratch, values);
}

__kernel void solve_z(__global const double *state, __global Row *scratch, __global double *values)
{
    solve_plane(N * B, B, N * N * B, state, scratch, values);
}
