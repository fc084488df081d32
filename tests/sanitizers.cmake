# The API tests with the driver's sources compiled in under a sanitizer, beside the ordinary
# compiler program. `./dev sanitize` builds and runs them.

file(GLOB_RECURSE sanitized_sources CONFIGURE_DEPENDS
     api/*.cpp ${PROJECT_SOURCE_DIR}/src/icd/*.cpp ${PROJECT_SOURCE_DIR}/src/runtime/*.cpp)

function(lanewise_sanitized_tests NAME SANITIZERS)
  set(target api_tests_${NAME})
  add_executable(${target} EXCLUDE_FROM_ALL ${sanitized_sources} private_cache.cpp)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # clang-tidy would check each shared source again, with headers that may not be built.
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set(flags -fsanitize=${SANITIZERS} -fno-sanitize-recover=all)
  target_compile_options(${target} PRIVATE -O0 -gline-tables-only ${flags})
  target_link_options(${target} PRIVATE ${flags})
  target_compile_definitions(${target} PRIVATE
                             $<TARGET_PROPERTY:lanewise_runtime,INTERFACE_COMPILE_DEFINITIONS>)
  target_link_libraries(${target} PRIVATE GTest::gtest_main lanewise_abi lanewise_fmt)
  lanewise_precompile(${target} <gtest/gtest.h> ${LANEWISE_DRIVER_HEADERS})
  add_dependencies(${target} product)
endfunction()

lanewise_sanitized_tests(address address,undefined)
lanewise_sanitized_tests(thread thread)
