// RUN: %{front-end} spir64 | lanewise-opt --passes=printf | FileCheck %s --implicit-check-not=@printf

// CHECK: ; format [[FORMAT:-?[0-9]+]] "%v2hhd 100%% %s %f\n" [2, 4, 8]
// CHECK: ; format [[WORD:-?[0-9]+]] "word" []

// CHECK: @lanewise.printf_buffer()
// CHECK: select i1 %{{.*}}, i32 20, i32 0
// CHECK: atomicrmw add
// CHECK: select i1 [[FITS:%.*]], i32 [[FORMAT]], i32 -1
// CHECK: br i1 [[FITS]]
// CHECK: store <2 x i8>
// CHECK: store i32 [[WORD]]
// CHECK: store double %{{.*}}, align 4
int print(char2 pair, float number) { return printf("%v2hhd 100%% %s %f\n", pair, "word", number); }
