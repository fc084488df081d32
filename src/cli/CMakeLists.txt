lanewise_sources(sources)
add_executable(lanewise_cli ${sources})
set_target_properties(lanewise_cli PROPERTIES OUTPUT_NAME lanewise)
# The command line only passes work on, so it is built for a short compile.
target_compile_options(lanewise_cli PRIVATE -O1)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(lanewise_cli PRIVATE lanewise_runtime lanewise_fmt PNG::PNG)
lanewise_precompile(lanewise_cli
  <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>
  <algorithm> <filesystem> <fstream> <functional> <map> <optional> <span> <string> <variant> <vector>)
