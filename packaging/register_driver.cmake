# Runs at install time, when the prefix is known, and writes the file by which the OpenCL loader
# finds the driver.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
if(prefix MATCHES "^/usr(/local)?$")
  set(vendors /etc/OpenCL/vendors)
else()
  set(vendors "${prefix}/etc/OpenCL/vendors")
endif()

message(STATUS "Installing: $ENV{DESTDIR}${vendors}/lanewise.icd")
file(WRITE "$ENV{DESTDIR}${vendors}/lanewise.icd" "${prefix}/lib/liblanewise.so\n")
file(CHMOD "$ENV{DESTDIR}${vendors}/lanewise.icd" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${vendors}/lanewise.icd")
