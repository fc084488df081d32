// The library's bitcode, for the compiler to link into kernels.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct LanewiseBitcode {
  const unsigned char *bytes;
  size_t size;
};

extern const struct LanewiseBitcode lanewisePortableBitcode;
extern const struct LanewiseBitcode lanewiseAvx512Bitcode;

#ifdef __cplusplus
}
#endif
