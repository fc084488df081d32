lanewise_sources(sources)
# Tests link these with back ends of their own.
list(FILTER sources EXCLUDE REGEX /backends.cpp)
add_library(lanewise_entry_points OBJECT ${sources})
add_library(lanewise_icd SHARED backends.cpp)
# exports.map, not visibility, decides what the library exports.
set_target_properties(lanewise_entry_points PROPERTIES CXX_VISIBILITY_PRESET default)
set_target_properties(lanewise_icd PROPERTIES OUTPUT_NAME lanewise
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(lanewise_entry_points PUBLIC lanewise_runtime PRIVATE lanewise_fmt)
target_link_libraries(lanewise_icd PRIVATE lanewise_entry_points)
lanewise_precompile(lanewise_entry_points ${LANEWISE_DRIVER_HEADERS})
# The driver brings its own C++ runtime, calls its own entry points and not the loader's, and stays
# loaded, since its threads never end.
target_link_options(lanewise_icd PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-Bsymbolic,-z,nodelete
  LINKER:--gc-sections,--as-needed
  LINKER:--wrap=__cxa_guard_acquire,--wrap=__cxa_guard_release,--wrap=__cxa_guard_abort)
# These relocations load faster, but only since glibc 2.36.
if(NOT LANEWISE_PORTABLE)
  target_link_options(lanewise_icd PRIVATE LINKER:-z,pack-relative-relocs)
endif()

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/lanewise.icd CONTENT "$<TARGET_FILE:lanewise_icd>\n")
