// The driver has its own copy of the unwinder, which fills a table when it first unwinds. If the
// host's copy unwinds through our frames before that, as pthread_exit() in a callback makes it do,
// ours finds the table empty and aborts.
#include <unwind.h>

namespace {

[[gnu::constructor]] void prepareUnwinder() {
  _Unwind_Backtrace([](_Unwind_Context *, void *) { return _URC_END_OF_STACK; }, nullptr);
}

} // namespace
