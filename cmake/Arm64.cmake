# A toolchain file, to build for AArch64 on another machine. LANEWISE_ROOT names a folder of Debian's
# arm64 packages (tools/debian-root). With LANEWISE_NATIVE_BUILD, a finished build for this machine,
# no compiler is built, and the driver gets that one's: an emulated program can start only native ones.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEWISE_ROOT)
set(CMAKE_SYSROOT ${LANEWISE_ROOT})
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L ${LANEWISE_ROOT})
set(CMAKE_C_COMPILER /usr/bin/clang-22)
set(CMAKE_CXX_COMPILER /usr/bin/clang++-22)
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_CXX_COMPILER_TARGET aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
find_program(CMAKE_STRIP llvm-strip-22)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=lld)
endforeach()

if(NOT LANEWISE_NATIVE_BUILD)
  set(LANEWISE_PORTABLE ON)
  foreach(kind EXE SHARED MODULE)
    string(APPEND CMAKE_${kind}_LINKER_FLAGS_INIT
           " -static-libstdc++ -static-libgcc -Wl,--as-needed -Wno-unused-command-line-argument")
  endforeach()
  set(libraries ${LANEWISE_ROOT}/usr/lib/aarch64-linux-gnu)
  set(PNG_LIBRARY ${libraries}/libpng16.a)
  set(ZLIB_LIBRARY ${libraries}/libz.a)
  set(z_path ${ZLIB_LIBRARY})
  set(zstd_path ${libraries}/libzstd.a)
endif()
