// RUN: clang --target=spir64 -cl-std=CL3.0 -O0 -c -emit-llvm %s -o %t.bc
// RUN: not lanewise-opt --passes=link-builtins %t.bc 2>&1 | FileCheck %s

// CHECK: pow(float, long) is not defined, and its types match no built-in function
__attribute__((overloadable)) float pow(float x, long n);

float square(float x) { return pow(x, 2L); }
