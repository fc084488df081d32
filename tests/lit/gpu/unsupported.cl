// What a target cannot do is an error that names the kernel and the feature.
// DEFINE: %{refuses} = not lanewise compile %s -cl-std=CL3.0 -o - 2>&1 --target
// RUN: %{refuses} cypress -D BODY='((global double *)v)[0] *= 3' | grep "kernel 'k' uses double precision"
// RUN: %{refuses} cypress -D BODY='apart(v)' | grep "kernel 'k' uses function calls (to 'apart')"
// RUN: %{refuses} cypress -D BODY='atom_inc((global long *)v)' | grep "kernel 'k' uses 64-bit atomics"
// RUN: %{refuses} cypress -D BODY='v[1] = atomic_inc(v)' | grep "kernel 'k' uses printf or the result of an atomic"
// RUN: %{refuses} cypress -D BODY='mem_fence(CLK_GLOBAL_MEM_FENCE)' | grep "kernel 'k' uses a memory fence"
// RUN: %{refuses} cypress -D BODY='static global int n; *v = n++' | grep "kernel 'k' uses program-scope variables"
// RUN: %{refuses} cypress -D BODY='int a[900]; a[v[0]] = v[1]; *v = a[v[2]]' | grep "kernel 'k' uses too many registers"
// RUN: %{refuses} tahiti -D BODY='local int a[4]; *(volatile generic int *)(*v ? (generic int *)a : v) = 1' | grep "kernel 'k' uses generic pointers"
// RUN: %{refuses} tahiti -D BODY='local int a[9000]; a[*v] = 1; *v = a[v[1]]' | grep "local memory .* exceeds limit .*'k'"
// RUN: %{refuses} gfx900 -D BODY='*v = sub_group_non_uniform_reduce_add(*v)' | grep "kernel 'k' uses sub_group_non_uniform_reduce_add"
// RUN: %{refuses} sm_90 -D BODY= -lanewise-round=up | grep "kernel 'k' uses directed rounding"
// RUN: %{refuses} sm_90 -D BODY='local int a[13000]; a[*v] = 1; *v = a[v[1]]' | grep "kernel 'k' uses more than 48 KiB"
// RUN: %{refuses} spirv -D BODY='grid_barrier()' | grep "kernel 'k' uses grid_barrier"
// RUN: %{refuses} spirv -D BODY='*v = (__int128)*v * v[1] >> 40' | grep "kernel 'k' uses 128-bit integers"

// Without doubles a literal is a float.
// RUN: lanewise compile %s --target cypress -w -o %t.o -D BODY='*v = *v * 0.1'

__attribute__((noinline)) void apart(global int *v) { *v = 1; }

kernel void k(global int *v) { BODY; }
