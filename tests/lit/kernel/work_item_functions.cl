// RUN: %{front-end} spir64 | lanewise-opt --passes=work-item-functions \
// RUN:   | FileCheck %s -DSIZE=i64 --implicit-check-not=@_Z
// RUN: %{front-end} r600 | lanewise-opt --passes=work-item-functions | FileCheck %s -DSIZE=i32

// CHECK-LABEL: @known(
// CHECK-NEXT: entry:
// CHECK-NEXT: [[ID:%.*]] = call [[SIZE]] @lanewise.global_id.y()
// CHECK-NEXT: ret [[SIZE]] [[ID]]
size_t known(void) { return get_global_id(1); }

// CHECK-LABEL: @past_the_last(
// CHECK: ret [[SIZE]] 1
size_t past_the_last(void) { return get_num_groups(3); }

// CHECK-LABEL: @at_run_time(
// CHECK: [[Z:%.*]] = call [[SIZE]] @lanewise.local_size.z()
// CHECK: select i1 %{{.*}}, [[SIZE]] [[Z]], [[SIZE]] 1
// CHECK: @lanewise.local_size.y()
// CHECK: @lanewise.local_size.x()
size_t at_run_time(uint dimension) { return get_local_size(dimension); }
