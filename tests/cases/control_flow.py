"""Barriers and branches that differ between neighbouring work-items."""

import numpy as np

from harness import expect, ints, kernel, launch, noise


def barrier_in_conditions_in_loops() -> None:
    """Code around conditional barriers in nested loops runs once per iteration, at any group size."""
    k = kernel("""
    kernel void k(global uint *v, global int *visits, int rounds, int pick, int sync) {
        local uint tile[64];
        int l = get_local_id(0), n = get_local_size(0), g = get_global_id(0);
        uint x = v[g];
        for (int r = 0; r < rounds; r++)
            for (int s = 0; s < r + 2; s++) {
                visits[g] += 1;
                if (pick >> s & 1) {
                    tile[l] = x;
                    barrier(CLK_LOCAL_MEM_FENCE);
                    x = 3 * x + tile[(l + 1) % n];
                }
                if (sync >> s & 1) barrier(CLK_LOCAL_MEM_FENCE);
                visits[g] += 100;
            }
        if (sync) barrier(CLK_GLOBAL_MEM_FENCE);
        v[g] = x;
    }""")
    for local in (1, 24, 64):
        v, visits = noise(192, 1000, np.uint32), ints(192, 0)
        want = v.reshape(-1, local).copy()
        for _ in range(5):  # Steps 0 and 2 exchange: once, twice and twice in the three rounds.
            want = 3 * want + np.roll(want, -1, axis=1)
        launch(k, 192, local, v, visits, 3, 0b0101, 0b1101)
        expect(v, want)
        expect(visits, ints(192, 9 * 101))


def barrier_in_loop_of_varying_length() -> None:
    """A barrier that all reach in the first iterations holds, though they leave the loop at different times."""
    v, lengths = noise(96, 100), 2 + noise(96, 6, seed=2)
    want = v.reshape(2, 48).copy()
    for _ in range(2):
        want = want + want[:, ::-1] + 1
    launch(
        """
    kernel void k(global int *v, global const int *lengths, int shared) {
        local int tile[48];
        int l = get_local_id(0), g = get_global_id(0), x = v[g];
        for (int i = 0; i < lengths[g]; i++) {
            if (i < shared) {
                tile[l] = x;
                barrier(CLK_LOCAL_MEM_FENCE);
                x += tile[47 - l];
                barrier(CLK_LOCAL_MEM_FENCE);
            }
            x += 1;
        }
        v[g] = x;
    }""",
        96,
        48,
        v,
        lengths,
        2,
    )
    expect(v, want.ravel() + lengths - 2)


def barrier_between_early_returns() -> None:
    """Whole groups may return before a barrier, and single work-items after it."""
    counts, out = noise(240, 7), ints(240)
    launch(
        """
    kernel void k(global const int *counts, global int *out) {
        local int tile[40];
        int l = get_local_id(0), g = get_global_id(0);
        if (get_group_id(0) % 3 == 1) return;
        tile[l] = counts[g];
        barrier(CLK_LOCAL_MEM_FENCE);
        int n = tile[39 - l], sum = 0;
        if (n == 5) return;
        if (l % 4)
            for (int i = 0; i < n; i++) sum += tile[i];
        out[g] = sum;
    }""",
        240,
        40,
        counts,
        out,
    )
    expect(
        out,
        [
            -1 if group % 3 == 1 or n == 5 else tile[:n].sum() if lane % 4 else 0
            for group, tile in enumerate(counts.reshape(6, 40))
            for lane, n in enumerate(tile[::-1])
        ],
    )


def private_values_cross_barrier() -> None:
    """A per-item factor and its negation, used on both sides of a barrier, stay with their work-item."""
    lo, hi, w = (1 + noise(128, 50, np.float64, seed) for seed in (1, 2, 3))
    want_lo, want_hi = lo, hi
    for _ in range(2):
        want_lo, want_hi = want_lo + w * want_hi, want_lo - w * want_hi
    launch(
        """
    #define MIX { double keep = p; p = fma(f, q, keep); q = fma(-f, q, keep); }
    kernel void k(global double *lo, global double *hi, global const double *w) {
        size_t g = get_global_id(0);
        double p = lo[g], q = hi[g], f = w[g];
        MIX
        barrier(CLK_LOCAL_MEM_FENCE);
        MIX
        lo[g] = p;
        hi[g] = q;
    }""",
        128,
        64,
        lo,
        hi,
        w,
    )
    expect([lo, hi], [want_lo, want_hi])


def switch_falls_through_in_loop() -> None:
    """Each work-item follows its own fall-through, continue, break and return in a switch."""

    def model(code: int) -> int:
        acc = 0
        for step in range(8):
            op = code >> 3 * step & 7
            if op == 6:
                return -acc
            if op == 2:
                continue
            acc = {0: (acc + 5) * 2, 1: acc * 2, 4: acc + step}.get(op, (acc ^ 9) + step) + 1
        return acc

    v = noise(200, 1 << 24)
    want = [model(int(code)) for code in v]
    launch(
        """
    kernel void k(global int *v) {
        int g = get_global_id(0), code = v[g], acc = 0;
        for (int step = 0; step < 8; step++) {
            switch (code >> 3 * step & 7) {
            case 0: acc += 5;
            case 1: acc *= 2; break;
            case 2: continue;
            default: acc ^= 9;
            case 4: acc += step; break;
            case 6: v[g] = -acc; return;
            }
            acc += 1;
        }
        v[g] = acc;
    }""",
        200,
        50,
        v,
    )
    expect(v, want)


def goto_into_loop() -> None:
    """A loop with two entry points, chosen per work-item, computes what scalar C would."""

    def model(n: int) -> int:
        acc, in_second_half = 1, n % 2 == 1
        while n > 0:
            acc, n = (acc ^ n, n - 2) if in_second_half else (acc * 3 % 1009, n - 1)
            in_second_half = not in_second_half
        return acc

    v = 1 + noise(128, 60)
    want = [model(int(n)) for n in v]
    launch(
        """
    kernel void k(global int *v) {
        int n = v[get_global_id(0)], acc = 1;
        if (n & 1) goto second;
    first:
        acc = acc * 3 % 1009;
        if (--n <= 0) goto done;
    second:
        acc ^= n;
        if ((n -= 2) > 0) goto first;
    done:
        v[get_global_id(0)] = acc;
    }""",
        128,
        32,
        v,
    )
    expect(v, want)


def guarded_division() -> None:
    """A division that a work-item skips neither traps nor disturbs its neighbours."""
    k = kernel("""
    kernel void k(global const int *a, global const int *b, global long *out, int zero) {
        int g = get_global_id(0), x = a[g], y = b[g];
        long r = y != 0 && !(x == INT_MIN && y == -1) ? x / y : 7;
        if (y > 0) r += (long)g % y;
        if (y > 100) r += 1000 / zero;
        out[g] = r;
    }""")
    a, b, out = noise(105, 9999), noise(105, 5) - 1, np.zeros(105, np.int64)
    a[b == -1] = -(2**31)
    launch(k, 105, 35, a, b, out, 0)
    expect(
        out, [x // y + g % y if y > 0 else 7 for g, (x, y) in enumerate(zip(a, b, strict=False))]
    )


def compare_and_swap_loops() -> None:
    """Retry loops on one local word end for every work-item, and a lock taken by group leaders excludes."""
    v, state = noise(2048, 100), ints(2, 0)
    launch(
        """
    kernel void k(global const int *v, volatile global int *state) {
        volatile local int sum;
        if (get_local_id(0) == 0) sum = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        int mine = v[get_global_id(0)], guess = 0, seen;
        while ((seen = atomic_cmpxchg(&sum, guess, guess + mine)) != guess) guess = seen;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) {
            while (atomic_cmpxchg(&state[0], 0, 1)) {}
            atomic_xchg(&state[1], atomic_add(&state[1], 0) + sum);
            atomic_xchg(&state[0], 0);
        }
    }""",
        2048,
        32,
        v,
        state,
    )
    expect(state, [0, v.sum()])
