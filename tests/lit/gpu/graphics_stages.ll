; RUN: lanewise compile %s --target bonaire -lanewise-round-f32=zero --amd-priority 2 -o %t.o
; RUN: lanewise inspect %t.o | FileCheck %s
; RUN: not lanewise compile %s --target gfx900 -o - 2>&1 | FileCheck %s --check-prefix=HSA
; HSA: 'pixel' uses a graphics calling convention, which gfx900 does not support

; CHECK-LABEL: shader pixel
; CHECK: SPI_SHADER_PGM_RSRC1_PS (0xB028)
; CHECK: PRIORITY 2
; CHECK-NEXT: FLOAT_MODE 243
; CHECK: SPI_SHADER_PGM_RSRC2_PS (0xB02C)
; CHECK-NEXT: EXTRA_LDS_SIZE 0
; CHECK: SPI_PS_INPUT_ENA (0x286CC)
; CHECK-NEXT: PERSP_SAMPLE 1
define amdgpu_ps float @pixel(float %x) {
  %y = fmul float %x, %x
  ret float %y
}

; CHECK-LABEL: shader vertex
; CHECK: SPI_SHADER_PGM_RSRC1_VS (0xB128)
; CHECK: FLOAT_MODE 243
define amdgpu_vs float @vertex(float %x) {
  ret float %x
}

; CHECK-LABEL: shader geometry
; CHECK: SPI_SHADER_PGM_RSRC1_GS (0xB228)
; CHECK: FLOAT_MODE 243
define amdgpu_gs void @geometry() {
  ret void
}
