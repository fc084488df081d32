# What `./dev sanitize` builds and runs.

# The API tests and the graphs with the driver's sources compiled in, beside the ordinary compiler.
file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/src/icd/*.cpp ${PROJECT_SOURCE_DIR}/src/runtime/*.cpp)
list(FILTER driver_sources EXCLUDE REGEX "/icd/backends.cpp|${LANEWISE_FOREIGN_SOURCE}")
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp ${PROJECT_SOURCE_DIR}/src/icd/backends.cpp)
file(GLOB graphs_sources CONFIGURE_DEPENDS graphs/*.cpp api/session.cpp)

function(lanewise_sanitized_tests NAME SANITIZERS)
  set(driver driver_${NAME})
  add_library(${driver} OBJECT EXCLUDE_FROM_ALL ${driver_sources} private_cache.cpp)
  set(flags -fsanitize=${SANITIZERS} -fno-sanitize-recover=all)
  target_compile_options(${driver} PUBLIC -O0 -gline-tables-only ${flags})
  target_link_options(${driver} PUBLIC ${flags})
  target_compile_definitions(${driver} PUBLIC
                             $<TARGET_PROPERTY:lanewise_runtime,INTERFACE_COMPILE_DEFINITIONS>)
  target_link_libraries(${driver} PUBLIC GTest::gtest_main lanewise_abi lanewise_fmt)
  foreach(suite api graphs)
    add_executable(${suite}_tests_${NAME} EXCLUDE_FROM_ALL ${${suite}_sources})
    target_link_libraries(${suite}_tests_${NAME} PRIVATE ${driver})
    add_dependencies(${suite}_tests_${NAME} product)
  endforeach()
  foreach(target ${driver} api_tests_${NAME} graphs_tests_${NAME})
    # clang-tidy would check each shared source again, with headers that may not be built.
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
                          RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    lanewise_precompile(${target} <gtest/gtest.h> ${LANEWISE_DRIVER_HEADERS})
  endforeach()
endfunction()

lanewise_sanitized_tests(address address,undefined)
lanewise_sanitized_tests(thread thread)

# The compiler program under the sanitizers, beside a copy of the ordinary driver.
set(sanitized_lib ${PROJECT_BINARY_DIR}/sanitized/lib)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/compiler/frontend/source_files.cpp PROPERTIES
  COMPILE_OPTIONS --embed-dir=${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include)
get_target_property(compiler_sources lanewise_compiler SOURCES)
add_executable(sanitized_compiler EXCLUDE_FROM_ALL ${compiler_sources} sanitizer_options.cpp
               ${PROJECT_SOURCE_DIR}/src/compiler/tools/compiler_main.cpp)
set_target_properties(sanitized_compiler PROPERTIES OUTPUT_NAME lanewise-compiler
  RUNTIME_OUTPUT_DIRECTORY ${sanitized_lib}/lanewise EXPORT_COMPILE_COMMANDS OFF)
set(flags -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
target_compile_options(sanitized_compiler PRIVATE -O0 ${flags})
target_link_options(sanitized_compiler PRIVATE ${flags})
target_include_directories(sanitized_compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(sanitized_compiler PRIVATE $<TARGET_PROPERTY:lanewise_compiler,LINK_LIBRARIES> lanewise_llvm)
lanewise_precompile(sanitized_compiler ${LANEWISE_COMPILER_HEADERS})
add_custom_command(TARGET sanitized_compiler POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E copy ${LANEWISE_SUPPORT_DIR}/compiler-rt.a ${sanitized_lib}/lanewise)
add_custom_command(OUTPUT ${sanitized_lib}/liblanewise.so DEPENDS lanewise_icd
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:lanewise_icd> ${sanitized_lib})
target_sources(sanitized_compiler PRIVATE ${sanitized_lib}/liblanewise.so)
