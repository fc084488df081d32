// RUN: %{front-end} spir64 | lanewise-opt --passes=lower-kernel | FileCheck %s --implicit-check-not=gather

// CHECK: call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512
constant int primes[20] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};

kernel void k(global int *v) { v[get_global_id(0)] = primes[v[get_global_id(0)]]; }
