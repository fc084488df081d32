# A toolchain file, for binaries that need nothing but glibc 2.28. LANEWISE_TOOLS names a conda
# environment with the packages of packaging/toolchain.txt.

set(LANEWISE_PORTABLE ON)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEWISE_TOOLS)
set(CMAKE_C_COMPILER ${LANEWISE_TOOLS}/bin/clang)
set(CMAKE_CXX_COMPILER ${LANEWISE_TOOLS}/bin/clang++)
set(CMAKE_SYSROOT ${LANEWISE_TOOLS}/${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)
set(CMAKE_PREFIX_PATH ${LANEWISE_TOOLS})
set(CMAKE_IGNORE_PREFIX_PATH /usr /usr/local /)
set(LANEWISE_PYTHON ${LANEWISE_TOOLS}/bin/python3)
# Another, with those of packaging/test-tools.txt, asks for the tests.
set(GTest_DIR ${LANEWISE_TEST_TOOLS}/lib/cmake/GTest)

# Clang's own configuration would make every binary look for libraries in that environment.
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_INIT "--no-default-config -pthread -isystem ${LANEWISE_TOOLS}/include")
  set(CMAKE_${language}_STANDARD_LIBRARIES_INIT "-ldl -lrt -lm")
endforeach()
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
      "-fuse-ld=lld -static-libstdc++ -static-libgcc -Wl,--as-needed -Wno-unused-command-line-argument")
endforeach()

set(PNG_LIBRARY ${LANEWISE_TOOLS}/lib/libpng16.a)
set(ZLIB_LIBRARY ${LANEWISE_TOOLS}/lib/libz.a)
set(z_path ${ZLIB_LIBRARY})
set(zstd_path ${LANEWISE_TOOLS}/lib/libzstd.a)
