// What every entry point does at the edge: check handles, and turn exceptions into error codes.
#pragma once

#include "runtime/object.h"
#include "runtime/support/error.h"

#include <span>
#include <string_view>

namespace lanewise {

/// The object behind `handle`. Throws `invalid` if it is null or of another kind.
template <typename T, typename Handle> T &unwrap(Handle *handle, cl_int invalid = T::kInvalid) {
  require(handle && handle->kind == T::kKind, invalid);
  return *static_cast<T *>(handle);
}

template <typename T, typename Handle> cl_int retainHandle(Handle *handle) {
  return guarded([&] { unwrap<T>(handle).retain(); });
}

template <typename T, typename Handle> cl_int releaseHandle(Handle *handle) {
  return guarded([&] { unwrap<T>(handle).release(); });
}

inline void setStatus(cl_int *out, cl_int status) {
  if (out)
    *out = status;
}

/// For a call that returns a new object, and its status through a pointer.
template <typename Factory> auto create(cl_int *status, const Factory &factory) {
  decltype(factory()->handle()) handle = nullptr;
  setStatus(status, guarded([&] { handle = factory().leak()->handle(); }));
  return handle;
}

/// A count and a pointer, which must both be there or both be absent.
template <typename T>
std::span<T> optionalList(cl_uint count, T *items, cl_int invalid = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), invalid);
  return {items, count};
}

template <typename T> std::span<T> requiredList(cl_uint count, T *items) {
  require(count != 0 && items, CL_INVALID_VALUE);
  return {items, count};
}

/// Calls `visit` with each name and value of a zero-ended property list, which may be null. Throws
/// `repeated` if a name occurs twice. Returns a copy of the list.
template <typename Property, typename Visit>
std::vector<Property> readProperties(const Property *list, cl_int repeated, const Visit &visit) {
  if (!list)
    return {};
  size_t end = 0;
  for (; list[end] != 0; end += 2) {
    for (size_t earlier = 0; earlier < end; earlier += 2)
      require(list[earlier] != list[end], repeated);
    visit(list[end], list[end + 1]);
  }
  return {list, list + end + 1};
}

template <typename Function> void *addressOf(Function *function) {
  return reinterpret_cast<void *>(function);
}

/// For the calls of extensions. Null if `name` is not among them.
inline void *findCall(std::string_view name,
                      std::initializer_list<std::pair<std::string_view, void *>> calls) {
  for (const auto &[known, address] : calls)
    if (known == name)
      return address;
  return nullptr;
}

template <typename T> auto handlesOf(const std::vector<Ref<T>> &objects) {
  std::vector<decltype(objects[0]->handle())> handles;
  handles.reserve(objects.size());
  for (const Ref<T> &object : objects)
    handles.push_back(object->handle());
  return handles;
}

} // namespace lanewise
