// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel --local-size=64 | FileCheck %s --implicit-check-not=gather --implicit-check-not=scatter

#define X4(code) code code code code

// One vector form serves all calls, and finds the caller's array laid out for lanes.
// CHECK: define {{.*}} <16 x i32> @stir{{.*}}.simd({{.*}}<16 x i1>
// CHECK: mul <16 x i32>
// CHECK-NOT: define {{.*}} @stir
// CHECK-COUNT-8: call <16 x i32> @stir
// CHECK-NOT: define {{.*}} @stir
__attribute__((noinline)) uint stir(uint *state, uint x) {
  X4(X4(X4(X4(x = x * state[1] ^ x >> 7; state[0] += x;))))
  return x;
}

kernel void k(global uint *data) {
  uint x = data[get_global_id(0)], state[2] = {x, x | 1};
  X4(x = stir(state, x); if (x & 1) x = stir(state, x + 1);)
  data[get_global_id(0)] = x + state[0];
}
