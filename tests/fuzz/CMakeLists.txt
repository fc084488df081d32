# One libFuzzer program, fuzz_NAME, for each parser of ours. `./dev fuzz` builds and runs them.

add_custom_target(fuzzers)

# Compiles NAME.cpp with the parser's own SOURCES, given below src/, so that both are instrumented.
function(lanewise_fuzzer NAME)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;LIBRARIES")
  list(TRANSFORM fuzzer_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/src/)
  add_executable(fuzz_${NAME} EXCLUDE_FROM_ALL ${NAME}.cpp ${fuzzer_SOURCES})
  set_target_properties(fuzz_${NAME} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # Fuzzers are built only on request, and clang-tidy needs a finished build.
  set_target_properties(fuzz_${NAME} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_${NAME} PRIVATE -O1 -gline-tables-only ${flags})
  target_link_options(fuzz_${NAME} PRIVATE ${flags})
  target_link_libraries(fuzz_${NAME} PRIVATE ${fuzzer_LIBRARIES} lanewise_abi)
  add_dependencies(fuzzers fuzz_${NAME})
endfunction()

lanewise_fuzzer(cache_entry SOURCES runtime/build/cache_entry.cpp)
lanewise_fuzzer(printf_format SOURCES runtime/host/printf_output.cpp runtime/support/${LANEWISE_ARCHITECTURE}.cpp)
lanewise_fuzzer(spirv_module SOURCES abi/spirv_module.cpp)
lanewise_fuzzer(program_binary SOURCES abi/program_binary.cpp abi/serialisation.cpp)
lanewise_fuzzer(manifest SOURCES abi/serialisation.cpp)
lanewise_fuzzer(messages SOURCES abi/serialisation.cpp)
lanewise_fuzzer(build_options SOURCES compiler/frontend/build_options.cpp LIBRARIES LLVM)
target_include_directories(fuzz_build_options SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
