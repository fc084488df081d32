// The library that PyOpenCL's loader finds in its own folder, whatever the environment says. It
// stands for the driver unless that is offered already, since that loader would list it twice.

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void *Lookup(const char *name);

static int isOfferedAlready(void) {
  const char *chosen = getenv("OCL_ICD_VENDORS");
  if (chosen && strstr(chosen, "/liblanewise.so"))
    return 1;
  const int folder =
      open(chosen ? chosen : "/etc/OpenCL/vendors", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return 0;
  const int hasEntry = faccessat(folder, "lanewise.icd", R_OK, 0) == 0;
  close(folder);
  return hasEntry;
}

void *clGetExtensionFunctionAddress(const char *name) {
  void *driver = isOfferedAlready() ? NULL : dlopen("$ORIGIN/liblanewise.so", RTLD_LAZY);
  if (!driver)
    return NULL;
  void *exported = dlsym(driver, name);
  return exported ? exported : ((Lookup *)dlsym(driver, "clGetExtensionFunctionAddress"))(name);
}
