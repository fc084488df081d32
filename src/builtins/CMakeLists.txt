# Compiles library.cpp to bitcode, once for each edition, and embeds the results.

set(flags
    --target=spir64 -std=c++20 -nostdinc -fno-exceptions -I${PROJECT_SOURCE_DIR}/src
    -Wall -Wextra -Wno-bitwise-instead-of-logical
    # The functions depend on each rounding that they spell out, and kernels may flush denormals.
    -ffp-contract=off -fdenormal-fp-math=dynamic
    # Kernels pass vectors with components that they never set.
    -Xclang -no-enable-noundef-analysis
    # The code must stay scalar and free of tables, for work-items to go on vector lanes.
    -O2 -fno-vectorize -fno-slp-vectorize -fno-jump-tables -fno-strict-aliasing)

function(add_edition NAME AVX512)
  add_custom_command(
    OUTPUT ${NAME}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang ${flags} -DLANEWISE_AVX512=${AVX512} -MD -MF ${NAME}.d -c
            -emit-llvm ${CMAKE_CURRENT_SOURCE_DIR}/library.cpp -o ${NAME}.bc
    DEPENDS library.cpp
    DEPFILE ${NAME}.d)
  set_property(SOURCE embedded_bitcode.c APPEND PROPERTY OBJECT_DEPENDS
                                                         ${CMAKE_CURRENT_BINARY_DIR}/${NAME}.bc)
endfunction()

add_edition(portable false)
add_edition(avx512 true)

add_library(lanewise_builtins STATIC embedded_bitcode.c)
target_compile_options(lanewise_builtins PRIVATE -std=c23 --embed-dir=${CMAKE_CURRENT_BINARY_DIR})
