lanewise_sources(sources)
list(FILTER sources EXCLUDE REGEX ${LANEWISE_FOREIGN_SOURCE})
add_library(lanewise_runtime STATIC ${sources})
target_compile_definitions(lanewise_runtime PUBLIC LANEWISE_VERSION="${PROJECT_VERSION}")
target_compile_options(lanewise_runtime PUBLIC -ffunction-sections -fdata-sections)
target_link_libraries(lanewise_runtime PUBLIC lanewise_abi PRIVATE lanewise_fmt)

set(LANEWISE_DRIVER_HEADERS
    <algorithm> <array> <atomic> <cstring> <deque> <functional> <map> <memory> <memory_resource>
    <mutex> <optional> <span> <string> <variant> <vector>
    CACHE INTERNAL "System headers that most files of the driver include")
lanewise_precompile(lanewise_runtime ${LANEWISE_DRIVER_HEADERS})
