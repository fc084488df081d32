# Installs the licence of each package whose code is in the portable binaries.

if(CMAKE_CROSSCOMPILING)
  foreach(package gcc-12-base libclang-22-dev libclang-rt-22-dev libcli11-dev libfmt-dev liblld-22 libpng-dev
          libxxhash-dev libzstd-dev llvm-22-dev nlohmann-json3-dev opencl-c-headers spirv-headers zlib1g-dev)
    file(REAL_PATH ${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright licence)
    install(FILES ${licence} DESTINATION share/doc/lanewise/licences/${package})
  endforeach()
  return()
endif()

function(install_licences PREFIX)
  cmake_parse_arguments(arg "" "" OPTIONS ${ARGN})
  foreach(package ${arg_UNPARSED_ARGUMENTS})
    file(GLOB record ${PREFIX}/conda-meta/${package}-[0-9]*.json)
    file(READ ${record} text)
    string(JSON unpacked GET "${text}" extracted_package_dir)
    install(DIRECTORY ${unpacked}/info/licenses/ DESTINATION share/doc/lanewise/licences/${package}
            ${arg_OPTIONS})
  endforeach()
endfunction()

install_licences(${LANEWISE_TOOLS} clangdev cli11 compiler-rt fmt libpng lld llvmdev nlohmann_json
                 opencl-headers spirv-headers xxhash zlib zstd)
install_licences(${LANEWISE_SPIRV_HEADERS}/.. libllvmspirv22 spirv-tools)
install(FILES ${LANEWISE_TOOLS}/share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION
        DESTINATION share/doc/lanewise/licences/libstdc++)
