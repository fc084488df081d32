// Compiler replies on disk. Any number of processes may share the folder without locks: an entry
// appears whole or not at all, and is checked when read. No failure here is an error.
#pragma once

#include "abi/messages.h"

namespace lanewise {

/// Empty if the entry is missing or damaged, if another user could have written it, or if a file
/// that the build read or a library of the compiler has since changed.
std::optional<Reply> loadFromCache(const std::string &key);
/// Returns whether the entry is there now. Now and then, also prunes the least recently used.
bool storeInCache(const std::string &key, const Reply &reply);
/// The same for an entry whose contents change.
bool replaceInCache(const std::string &key, const Reply &reply);
/// The entry's file. Empty if another user could replace it before the system's loader opens it.
std::string loadablePath(const std::string &key);

struct CacheUsage {
  uint64_t entries = 0;
  uint64_t bytes = 0;
};

CacheUsage cacheUsage();
/// Removes every entry, and nothing else that the folder may hold.
void clearCache();

} // namespace lanewise
