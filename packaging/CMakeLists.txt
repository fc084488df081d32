# The layout is fixed, since the driver and the command line find the compiler by a relative path.
install(TARGETS lanewise_cli RUNTIME DESTINATION bin)
install(TARGETS lanewise_icd LIBRARY DESTINATION lib)
install(TARGETS lanewise-compiler RUNTIME DESTINATION lib/lanewise)
install(DIRECTORY ${LANEWISE_SUPPORT_DIR} DESTINATION lib PATTERN lanewise-compiler EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/src/abi/cl_lanewise.h DESTINATION include/CL)
add_library(lanewise-pyopencl MODULE pyopencl_entry.c)
if(SKBUILD)
  install(TARGETS lanewise-pyopencl LIBRARY DESTINATION lib)
  # The loader in PyOpenCL's wheel reads its own folder, and $ORIGIN is that folder.
  file(GENERATE OUTPUT lanewise.icd CONTENT "$ORIGIN/../../lanewise/lib/liblanewise-pyopencl.so\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanewise.icd DESTINATION ${SKBUILD_PLATLIB_DIR}/pyopencl/.libs)
  # pip removes an emptied folder only if it held a file of ours.
  file(GENERATE OUTPUT lanewise.txt CONTENT "Lanewise has added .libs/lanewise.icd.\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanewise.txt DESTINATION ${SKBUILD_PLATLIB_DIR}/pyopencl)
else()
  install(SCRIPT register_driver.cmake)
endif()

install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME lanewise)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/lanewise)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/lanewise)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/lanewise RENAME copyright)
install(FILES third-party.md DESTINATION share/doc/lanewise)
if(LANEWISE_PORTABLE)
  include(licences.cmake)
endif()

if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_custom_command(OUTPUT lanewise.1 DEPENDS lanewise_cli lanewise.1.in man_page.py
  COMMAND ${LANEWISE_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/man_page.py $<TARGET_FILE:lanewise_cli> lanewise.1
  VERBATIM)
add_custom_target(man_page ALL DEPENDS lanewise.1)
add_dependencies(product man_page)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lanewise.1 DESTINATION share/man/man1)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(LanewiseConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES LanewiseConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/LanewiseConfigVersion.cmake
        DESTINATION lib/cmake/Lanewise)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME lanewise)
set(CPACK_PACKAGE_CONTACT "The Lanewise authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL driver for CPUs, and kernel compiler for GPUs")
set(CPACK_PACKAGE_DESCRIPTION "Lanewise runs unmodified OpenCL programs on the CPU, with work-items on SIMD
lanes. Its command line also compiles kernels for AMD, NVIDIA and Intel GPUs.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
