// DEFINE: %{compile} = lanewise compile %s -cl-std=CL3.0 -o - --target
// RUN: %{compile} gfx1100 --emit asm | FileCheck %s --check-prefixes=AMD,DPP --implicit-check-not=buffer_gl0_inv
// RUN: %{compile} tahiti --emit asm | FileCheck %s --check-prefixes=AMD,SWIZZLE
// RUN: %{compile} sm_90 | FileCheck %s --check-prefix=PTX
// RUN: %{compile} spirv --emit asm | FileCheck %s --check-prefix=SPIRV

// One slot of 8 bytes for each wave, however many collectives there are.
// AMD-LABEL: {{^}}scan:
// DPP: row_shr:1
// DPP: row_shr:8
// SWIZZLE: ds_swizzle_b32
// AMD: v_readlane_b32
// AMD: s_barrier
// DPP: LDSByteSize: 32 bytes
// SWIZZLE: LDSByteSize: 16 bytes
// PTX-LABEL: .entry scan(
// PTX: .shared .align 8 .b8 {{.*}}[32];
// PTX: shfl.sync.up.b32
// PTX: bar.sync
// PTX: min.u64
// SPIRV: OpGroupIAdd {{.*}} ExclusiveScan
// SPIRV: OpGroupUMin {{.*}} Reduce
kernel __attribute__((reqd_work_group_size(128, 1, 1))) void scan(global ulong *v) {
  size_t i = get_global_id(0);
  v[i] = work_group_reduce_min(work_group_scan_exclusive_add(v[i]));
}

// AMD-LABEL: {{^}}within_wave:
// AMD-NOT: s_barrier
// AMD: LDSByteSize: 0 bytes
// PTX-LABEL: .entry within_wave(
// PTX-NOT: {{\.shared|bar\.sync}}
// PTX: max.s32
// PTX: shfl.sync.idx.b32
kernel void within_wave(global int *v) { v[get_global_id(0)] = sub_group_reduce_max(v[get_global_id(0)]); }
