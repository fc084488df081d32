# Installs the licence of each conda package whose code is in the portable binaries.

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
