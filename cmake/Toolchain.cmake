# Compiler settings and dependencies that every part of the project shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# The compiler program and the built-in library, found relative to the driver's own file.
set(LANEWISE_SUPPORT_DIR ${PROJECT_BINARY_DIR}/lib/lanewise)

add_compile_options(-Wall -Wextra -Wno-missing-designated-field-initializers)
add_link_options(-fuse-ld=lld)
include_directories(${PROJECT_SOURCE_DIR}/src)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(LANEWISE_ARCHITECTURE arm)
  set(LANEWISE_FOREIGN_SOURCE /runtime/support/x86.cpp)
  # Plain char and rounding are then as on x86.
  add_compile_options(-fsigned-char -ffp-contract=off)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(LANEWISE_ARCHITECTURE x86)
  set(LANEWISE_FOREIGN_SOURCE /runtime/support/arm.cpp)
else()
  message(FATAL_ERROR "Lanewise runs on x86-64 and AArch64, and not on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_PCH_EXTSUM=1 CCACHE_DEPEND=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)

# Header-only, so that the driver needs no C++ library of the host's. fmt 9's compile-time checks
# do not compile with clang 22.
add_library(lanewise_fmt INTERFACE)
target_compile_definitions(lanewise_fmt INTERFACE FMT_HEADER_ONLY FMT_CONSTEVAL=)

# Sets OUT to the C++ sources in and below the current folder.
function(lanewise_sources OUT)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS *.cpp)
  set(${OUT} ${found} PARENT_SCOPE)
endfunction()

# Precompiles system HEADERS for TARGET. A precompiled header holds its own path, so ccache is given
# a checksum to hash instead, and checkouts in different folders share their objects.
set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
function(lanewise_precompile TARGET)
  target_precompile_headers(${TARGET} PRIVATE ${ARGN})
  target_compile_options(${TARGET} PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${TARGET}.dir/cmake_pch.hxx.pch.sum
       CONTENT "${LLVM_PACKAGE_VERSION} ${CMAKE_CXX_COMPILER_VERSION} ${ARGN}")
endfunction()
