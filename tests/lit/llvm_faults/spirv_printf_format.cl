// The SPIR-V back end looks for a printf format's type in the wrong function, and wants an
// extension. Avoided by kPrintfExtension in spirv/compile_spirv.cpp.
// RUN: %{front-end} spirv64 | opt -passes=mem2reg | not llc -O0 -o /dev/null 2>&1 | FileCheck %s
// CHECK: SPV_EXT_relaxed_printf_string_address_space
kernel void f(int n) { printf("%d", n), printf("%i", n), printf("%u", n), printf("%x", n); }

#define FOUR(p) global int *p##0, global int *p##1, global int *p##2, global int *p##3
kernel void last(FOUR(a), FOUR(b), FOUR(c), FOUR(d), FOUR(e), FOUR(f), FOUR(g), FOUR(h)) {}
