/// LLVM's own libraries are not instrumented, and would not clear the marks that the inline parts
/// of its allocators leave.
extern "C" [[gnu::visibility("default")]] const char *__asan_default_options() {
  return "allow_user_poisoning=0";
}
