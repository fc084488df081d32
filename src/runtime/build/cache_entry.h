// The format of a file in the cache: a reply's code, the rest of the reply, the code's length, the
// entry's key and a digest of all that. The code comes first so that dlopen, gdb and perf can read
// a variant's entry as the shared object that it is.
#pragma once

#include "abi/messages.h"

#include <span>

namespace lanewise {

Bytes writeCacheEntry(std::string_view key, Reply reply);
/// Empty if the bytes are damaged, or were written for another key.
std::optional<Reply> readCacheEntry(std::string_view key, std::span<const uint8_t> bytes);

} // namespace lanewise
