# lanewise_add_kernels(NAME SOURCES FILE... TARGETS TARGET...
#                      [OPTIONS OPTION...] [OUTPUT_DIRECTORY FOLDER])
#
# Adds the build target NAME, which compiles each source for each target into
# FOLDER/STEM.TARGET.ENDING, and sets NAME_OUTPUTS to those files.

cmake_policy(VERSION 3.20)

if(NOT TARGET Lanewise::lanewise)
  get_filename_component(_lanewise "${CMAKE_CURRENT_LIST_DIR}/../../../bin/lanewise" ABSOLUTE)
  add_executable(Lanewise::lanewise IMPORTED GLOBAL)
  set_target_properties(Lanewise::lanewise PROPERTIES IMPORTED_LOCATION "${_lanewise}")
  unset(_lanewise)
endif()

function(_lanewise_ending machine OUT)
  if(machine MATCHES "^sm_")
    set(${OUT} ptx PARENT_SCOPE)
  elseif(machine MATCHES "^gfx")
    set(${OUT} hsaco PARENT_SCOPE)
  elseif(machine STREQUAL "spirv")
    set(${OUT} spv PARENT_SCOPE)
  elseif(machine STREQUAL "cpu")
    set(${OUT} bin PARENT_SCOPE)
  else()
    set(${OUT} o PARENT_SCOPE)
  endif()
endfunction()

function(lanewise_add_kernels NAME)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "OUTPUT_DIRECTORY" "SOURCES;TARGETS;OPTIONS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_SOURCES OR NOT ARG_TARGETS)
    message(FATAL_ERROR "usage: lanewise_add_kernels(NAME SOURCES FILE... TARGETS TARGET... "
                        "[OPTIONS OPTION...] [OUTPUT_DIRECTORY FOLDER])")
  endif()
  get_filename_component(folder "${ARG_OUTPUT_DIRECTORY}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  file(MAKE_DIRECTORY "${folder}")

  set(outputs)
  foreach(source IN LISTS ARG_SOURCES)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(stem "${source}" NAME_WLE)
    foreach(machine IN LISTS ARG_TARGETS)
      _lanewise_ending(${machine} ending)
      set(output "${folder}/${stem}.${machine}.${ending}")
      if(output IN_LIST outputs)
        message(FATAL_ERROR "lanewise_add_kernels: two sources would be compiled to ${output}")
      endif()
      list(APPEND outputs "${output}")
      add_custom_command(OUTPUT "${output}"
        COMMAND Lanewise::lanewise compile "${source}" --target ${machine} -o "${output}"
                --depfile "${output}.d" ${ARG_OPTIONS}
        DEPENDS "${source}" Lanewise::lanewise
        DEPFILE "${output}.d"
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        COMMENT "Compiling ${stem} for ${machine}"
        VERBATIM)
    endforeach()
  endforeach()
  add_custom_target(${NAME} ALL DEPENDS ${outputs})
  set(${NAME}_OUTPUTS ${outputs} PARENT_SCOPE)
endfunction()
