#include "runtime/cuda/gpu.h"

#include "runtime/context.h"
#include "runtime/host/settings.h"

#include <bit>
#include <cstdio>

namespace lanewise::nvidia {
namespace {

// Values from cuda.h.
constexpr unsigned kNonBlockingStream = 1;
constexpr unsigned kUntimedEvent = 2;
constexpr unsigned kAttachGlobal = 1;
constexpr unsigned kPortable = 1;
constexpr uint64_t kMaxPitch = INT32_MAX;

/// CU_STREAM_PER_THREAD, so that a copy waits for no kernel and for no other thread.
Handle ownStream() { return std::bit_cast<Handle>(uintptr_t{2}); }

void startCopy(const Strided &to, const Strided &from, Extent size) {
  if (to.pitches.leaveNoGaps(size))
    size = from.pitches.merged(size);
  const bool isPlane = size[1] > 1 && std::max(to.pitches.row, from.pitches.row) <= kMaxPitch;
  for (uint64_t row = 0; size[0] != 0 && row < size[1] * size[2]; row += isPlane ? size[1] : 1) {
    const PlaneCopy plane{{.address = from.row(size, row), .pitch = from.pitches.row},
                          {.address = to.row(size, row), .pitch = to.pitches.row},
                          size[0],
                          size[1]};
    if (isPlane)
      library().copyPlane(&plane, ownStream());
    else
      library().copy(to.row(size, row), from.row(size, row), size[0], ownStream());
  }
}

} // namespace

Gpu::Gpu(int number) {
  library().getDevice(&device_, number);
  const uint32_t generation = attribute(Attribute::Generation);
  if (generation < 8)
    throw Failure(CL_DEVICE_NOT_FOUND, name() + " is older than sm_80");
  // NVIDIA's driver compiles this PTX for any later GPU.
  target_ = findTarget(generation == 8 ? "sm_80" : "sm_90");
  maxGroups_ = {attribute(Attribute::MaxGroupsX), attribute(Attribute::MaxGroupsY),
                attribute(Attribute::MaxGroupsZ)};
}

uint32_t Gpu::attribute(Attribute name) const {
  int value = 0;
  library().deviceAttribute(&value, static_cast<int>(name), device_);
  return value;
}

std::string Gpu::name() const {
  std::array<char, 256> text{};
  library().deviceName(text.data(), text.size() - 1, device_);
  return text.data();
}

uint64_t Gpu::memoryBytes() const {
  size_t bytes = 0;
  library().deviceBytes(&bytes, device_);
  return bytes;
}

void Gpu::use(FunctionRef<void()> work, const Context *listener) {
  try {
    std::unique_lock guard(mutex_);
    // The primary context is the one that CUDA's runtime library uses, so the two can share memory.
    if (!context_)
      library().retainContext(&context_, device_);
    library().pushContext(context_);
    const auto pop = [](Handle context) { library().popContext.attempt(&context); };
    const std::unique_ptr<void, decltype(pop)> pushed(context_);
    if (!kernelStream_)
      library().createStream(&kernelStream_, kNonBlockingStream);
    guard.unlock();
    work();
  } catch (const Failure &failure) {
    if (listener)
      listener->report(failure.reason);
    else if (settings().logsErrors)
      std::fprintf(stderr, "lanewise: %s\n", failure.reason.c_str());
    throw;
  }
}

void Gpu::afterKernels(const Context &listener, std::function<void()> then,
                       Completion &completion) {
  Handle event = nullptr;
  library().createEvent(&event, kUntimedEvent);
  std::shared_ptr<void> owned(event, [](Handle spent) { library().destroyEvent.attempt(spent); });
  library().recordEvent(event, kernelStream_);
  watcher_.post(
      [this, &listener, &completion, owned = std::move(owned), then = std::move(then)]() mutable {
        const auto finish = [&] {
          library().awaitEvent(owned.get());
          then();
        };
        const cl_int status = guarded([&] { use(finish, &listener); });
        then = nullptr;
        completion.complete(status);
      });
}

void Gpu::copy(const Strided &to, const Strided &from, const Extent &size) {
  use([&] {
    startCopy(to, from, size);
    library().awaitStream(ownStream());
  });
}

/// What has been filled is copied after itself, along each dimension in turn.
void Gpu::fill(const Strided &to, const Pattern &pattern, const Extent &size) {
  constexpr uint64_t kSeedBytes = 4096;
  if (size[0] * size[1] * size[2] == 0)
    return;
  std::array<std::byte, kSeedBytes> seed{};
  for (size_t index = 0; index < seed.size(); ++index)
    seed[index] = pattern.bytes()[index % pattern.bytes().size()];
  use([&] {
    Extent done{std::min(size[0], kSeedBytes), 1, 1};
    startCopy(to, {seed.data(), {}}, done);
    const Extent steps{1, to.pitches.row, to.pitches.slice};
    for (int d = 0; d < 3; ++d)
      while (done[d] < size[d]) {
        Extent more = done;
        more[d] = std::min(done[d], size[d] - done[d]);
        startCopy({to.start + done[d] * steps[d], to.pitches}, to, more);
        done[d] += more[d];
      }
    library().awaitStream(ownStream());
  });
}

std::shared_ptr<std::byte> Gpu::borrow(uint64_t bytes) {
  bytes = std::bit_ceil(bytes);
  std::unique_lock guard(mutex_);
  const auto kept = spare_.extract(bytes);
  guard.unlock();
  return {kept ? kept.mapped() : allocate(bytes), [this, bytes](std::byte *start) {
            const std::lock_guard guard(mutex_);
            guarded([&] { spare_.emplace(bytes, start); });
          }};
}

std::byte *Gpu::allocate(uint64_t bytes) {
  std::byte *start = nullptr;
  use([&] { library().allocate(&start, bytes); });
  return start;
}

void Gpu::free(std::byte *start) noexcept {
  guarded([&] { use([&] { library().free.attempt(start); }); });
}

void Gpu::upload(std::byte *to, const std::byte *fromHost, uint64_t bytes) {
  copy({to, {}}, {const_cast<std::byte *>(fromHost), {}}, {bytes, 1, 1});
}

void Gpu::download(std::byte *toHost, const std::byte *from, uint64_t bytes) {
  upload(toHost, from, bytes);
}

std::shared_ptr<std::byte> Gpu::allocateShared(SharedBlock::Kind kind, uint64_t bytes) {
  std::byte *start = nullptr;
  if (kind == SharedBlock::Kind::UnifiedHost) {
    use([&] { library().allocatePinned(&start, bytes, kPortable); });
    return {start, [this](std::byte *spent) {
              guarded([&] { use([&] { library().freePinned.attempt(spent); }); });
            }};
  }
  if (kind == SharedBlock::Kind::UnifiedDevice)
    start = allocate(bytes);
  else
    use([&] { library().allocateManaged(&start, bytes, kAttachGlobal); });
  return {start, [this](std::byte *spent) { free(spent); }};
}

} // namespace lanewise::nvidia
