// What every OpenCL object has: the loader's dispatch pointer, a kind and a reference count.
#pragma once

#include "runtime/support/opencl.h"

#include <atomic>
#include <functional>
#include <utility>
#include <vector>

namespace lanewise {

/// Unlikely values, so that a stray pointer is seldom taken for an object.
enum class ObjectKind : uint32_t {
  Destroyed = 0,
  Platform = 0x4c570a01,
  Device,
  Context,
  Queue,
  Memory,
  Sampler,
  Program,
  Kernel,
  Event,
  CommandBuffer,
  MutableLaunch,
};

/// The loader finds the driver through the first word of a handle.
struct HandleHeader {
  /// The entry points set this before they make any object.
  static inline std::atomic<const void *> dispatchTable = nullptr;

  const void *dispatch = dispatchTable.load(std::memory_order_relaxed);
  volatile ObjectKind kind = ObjectKind::Destroyed;
};

} // namespace lanewise

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): Khronos's names.
struct _cl_platform_id : lanewise::HandleHeader {};
struct _cl_device_id : lanewise::HandleHeader {};
struct _cl_context : lanewise::HandleHeader {};
struct _cl_command_queue : lanewise::HandleHeader {};
struct _cl_mem : lanewise::HandleHeader {};
struct _cl_sampler : lanewise::HandleHeader {};
struct _cl_program : lanewise::HandleHeader {};
struct _cl_kernel : lanewise::HandleHeader {};
struct _cl_event : lanewise::HandleHeader {};
struct _cl_command_buffer_khr : lanewise::HandleHeader {};
struct _cl_mutable_command_khr : lanewise::HandleHeader {};
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace lanewise {

/// Starts with one reference, and deletes itself when the last is released.
class Counted {
public:
  Counted() = default;
  Counted(const Counted &) = delete;
  Counted &operator=(const Counted &) = delete;

  void retain() { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1)
      delete this;
  }
  /// For an object found in a list that it leaves only as it is destroyed.
  bool retainUnlessDying() {
    cl_uint count = references_.load(std::memory_order_relaxed);
    while (count != 0)
      if (references_.compare_exchange_weak(count, count + 1, std::memory_order_relaxed))
        return true;
    return false;
  }
  /// For callers that hold a lock, under which no destructor may run.
  bool releaseUnlessLast() {
    cl_uint count = references_.load(std::memory_order_relaxed);
    while (count > 1)
      if (references_.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel))
        return true;
    return false;
  }
  cl_uint referenceCount() const { return references_.load(std::memory_order_relaxed); }

protected:
  virtual ~Counted() = default;

private:
  std::atomic<cl_uint> references_ = 1;
};

template <typename Handle, ObjectKind Kind, cl_int InvalidCode>
class Object : public Counted, public Handle {
public:
  static constexpr ObjectKind kKind = Kind;
  /// What an entry point returns for a handle that is not one of these.
  static constexpr cl_int kInvalid = InvalidCode;

  Handle *handle() const { return const_cast<Object *>(this); }

protected:
  Object() { this->kind = Kind; }
  ~Object() override { this->kind = ObjectKind::Destroyed; }
};

/// Holds one reference.
template <typename T> class Ref {
public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(T *object) : object_(object) {
    if (object_)
      object_->retain();
  }
  Ref(T &object) : Ref(&object) {}
  Ref(const Ref &other) : Ref(other.object_) {}
  Ref(Ref &&other) noexcept : object_(other.leak()) {}
  template <typename Derived> Ref(Ref<Derived> &&other) : object_(other.leak()) {}
  Ref &operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_)
      object_->release();
  }

  /// Takes over a reference that the caller holds.
  static Ref adopt(T *object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  /// Hands the reference to the caller.
  T *leak() { return std::exchange(object_, nullptr); }

  T *get() const { return object_; }
  T *operator->() const { return object_; }
  T &operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

private:
  T *object_ = nullptr;
};

template <typename T, typename... Arguments> Ref<T> make(Arguments &&...arguments) {
  return Ref<T>::adopt(new T(std::forward<Arguments>(arguments)...));
}

/// The host's callbacks for an object's end.
class DestructorCallbacks {
public:
  void add(std::function<void()> callback);
  /// Calls the latest first.
  void run();

private:
  std::vector<std::function<void()>> callbacks_;
};

} // namespace lanewise
