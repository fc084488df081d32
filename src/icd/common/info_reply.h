#pragma once

#include "runtime/support/error.h"

#include <cstring>
#include <string>
#include <type_traits>

namespace lanewise {

/// Where a clGet...Info call wants its answer.
class InfoReply {
public:
  InfoReply(size_t capacity, void *out, size_t *sizeOut)
      : capacity_(capacity), out_(out), sizeOut_(sizeOut) {}

  /// Callers spell out the type, as the specification's tables do.
  template <typename T> void value(std::type_identity_t<T> answer) const {
    bytes(static_cast<const void *>(&answer), sizeof(T));
  }
  template <typename Range> void list(const Range &items) const {
    bytes(static_cast<const void *>(items.data()),
          items.size() * sizeof(typename Range::value_type));
  }
  /// Returns false if `name` is not among those of `answers`.
  template <typename T>
  bool valueAmong(cl_uint name, std::initializer_list<std::pair<cl_uint, T>> answers) const {
    for (const auto &[known, answer] : answers)
      if (known == name) {
        value<T>(answer);
        return true;
      }
    return false;
  }
  void flag(bool answer) const { value<cl_bool>(answer ? CL_TRUE : CL_FALSE); }
  void text(const std::string &answer) const { bytes(answer.c_str(), answer.size() + 1); }

  /// For an answer that the caller writes itself. Null if the host asked only for the size.
  void *reserve(size_t size) const {
    require(!out_ || capacity_ >= size, CL_INVALID_VALUE);
    if (sizeOut_)
      *sizeOut_ = size;
    return out_;
  }
  size_t capacity() const { return capacity_; }

private:
  void bytes(const void *data, size_t size) const {
    if (void *out = reserve(size); out && size != 0)
      std::memcpy(out, data, size);
  }

  size_t capacity_;
  void *out_;
  size_t *sizeOut_;
};

} // namespace lanewise
