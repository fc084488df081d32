// The part of the OpenCL C library that is written as source, in C++ so that one template
// serves every type. compiler/library makes the vector overloads and the remaining functions.
//
// Work-items run on vector lanes, so the code is scalar, uses no tables or arrays, and branches
// only to skip work that is rarely needed.

#include "builtins/base/integer.h"
#include "builtins/images/blocks.h"
#include "builtins/images/sampling.h"
#include "builtins/maths/approximate.h"
#include "builtins/maths/common.h"
#include "builtins/maths/exact.h"
#include "builtins/maths/exponential.h"
#include "builtins/maths/exponents.h"
#include "builtins/maths/flushed.h"
#include "builtins/maths/geometric.h"
#include "builtins/maths/hyperbolic.h"
#include "builtins/maths/inverse_trigonometric.h"
#include "builtins/maths/logarithm.h"
#include "builtins/maths/power.h"
#include "builtins/maths/special.h"
#include "builtins/maths/trigonometric.h"
