# What runs under emulation: the API tests, on the native compiler with AArch64's libraries.
set(native ${LANEWISE_NATIVE_BUILD}/lib/lanewise)
file(GLOB programs RELATIVE ${native} ${native}/lanewise-* ${native}/lib*)
foreach(name ${programs})
  add_custom_command(OUTPUT ${LANEWISE_SUPPORT_DIR}/${name} DEPENDS ${native}/${name}
    COMMAND ${CMAKE_COMMAND} -E copy ${native}/${name} ${LANEWISE_SUPPORT_DIR})
endforeach()
list(TRANSFORM programs PREPEND ${LANEWISE_SUPPORT_DIR}/)
add_custom_target(native_compiler ALL DEPENDS ${programs})
configure_file(${${compiler_rt}_path} ${LANEWISE_SUPPORT_DIR}/compiler-rt.a COPYONLY)
foreach(name libc.so.6 libm.so.6)
  file(CREATE_LINK ${CMAKE_SYSROOT}/lib/aarch64-linux-gnu/${name} ${LANEWISE_SUPPORT_DIR}/${name} SYMBOLIC)
endforeach()

find_package(GTest REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS ../api/*.cpp)
add_executable(api_tests ${sources} ../private_cache.cpp)
target_compile_options(api_tests PRIVATE -O0)
target_link_libraries(api_tests PRIVATE GTest::gtest_main OpenCL)
lanewise_precompile(api_tests <gtest/gtest.h> ${LANEWISE_DRIVER_HEADERS})

# Python would otherwise compile its library in every test, and slowly.
execute_process(COMMAND ${LANEWISE_PYTHON} -m compileall -qq ${CMAKE_SYSROOT}/usr/lib/python3
                        ${CMAKE_SYSROOT}/usr/lib/python3.11)

function(write_script NAME TEXT)
  file(CONFIGURE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${NAME} @ONLY
       CONTENT "#!/bin/sh\nroot='@CMAKE_SYSROOT@' libraries=/usr/lib/aarch64-linux-gnu\n${TEXT}\n")
  file(CHMOD ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${NAME} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

write_script(emulated [[exec qemu-aarch64 -L "$root" "$@"]])
# Python takes this script for itself, so that the processes that it starts are emulated too.
write_script(python [[exec qemu-aarch64 -L "$root" -0 "$0" -E PYTHONHOME="$root/usr" \
    -E LD_LIBRARY_PATH="$root$libraries/blas:$root$libraries/lapack" "$root/usr/bin/python3" "$@"]])
