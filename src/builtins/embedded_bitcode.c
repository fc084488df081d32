// In C, because C++20 has no #embed.
#include "builtins/embedded_bitcode.h"

alignas(8) static const unsigned char portable[] = {
#embed "portable.bc"
};

alignas(8) static const unsigned char avx512[] = {
#embed "avx512.bc"
};

const struct LanewiseBitcode lanewisePortableBitcode = {portable, sizeof portable};
const struct LanewiseBitcode lanewiseAvx512Bitcode = {avx512, sizeof avx512};
