// A private array that moves to local memory takes room for the required number of work-items.
// DEFINE: %{compile} = lanewise compile %s --target tahiti --emit asm -o -
// RUN: %{compile} -D ITEMS=16 | FileCheck %s -D#ITEMS=16
// RUN: %{compile} -D ITEMS=32 | FileCheck %s -D#ITEMS=32

// CHECK: ScratchSize: 0
// CHECK: LDSByteSize: [[#mul(ITEMS,20)]] bytes
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void k(global int *v) {
  struct { int values[4]; short tag; } entry;
  entry.tag = 0;
  ((short *)&entry)[v[0]] = v[1];
  entry.values[v[2]] = v[3];
  v[4] = entry.values[v[5]] + entry.tag;
}
