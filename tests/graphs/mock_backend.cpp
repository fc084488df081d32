#include "mock_backend.h"

#include "icd/backends.h"
#include "runtime/command.h"
#include "runtime/cpu/backend.h"
#include "runtime/cuda/backend.h"
#include "runtime/host/settings.h"

#include <condition_variable>
#include <cstring>
#include <random>
#include <thread>

using namespace lanewise;

namespace {

class MockBackend final : public Backend, SeparateMemory {
public:
  MockBackend() {
    std::thread([this] { serve(); }).detach();
  }

  Capabilities capabilities() const override {
    return {CL_DEVICE_TYPE_ACCELERATOR, 1, 1 << 30, 1 << 28, 0, 256, 0};
  }
  Identity identity() const override { return {"Mock", 0}; }
  uint32_t megahertz() const override { return 1; }
  SeparateMemory *separateMemory() override { return this; }
  Ref<Executable> load(std::shared_ptr<const ProgramCode> code) override {
    return make<Executable>(code);
  }
  KernelLimits limitsOf(const KernelManifest &) const override { return {256, 1, 1}; }
  Extent suggestLocalSize(const KernelManifest &, const Extent &) const override {
    return {1, 1, 1};
  }
  Ref<Launch> prepareLaunch(const LaunchRequest &request) override;

  Progress copy(const Place &to, const Place &from, const Extent &size,
                Completion &completion) override {
    return defer(completion, [=] {
      for (uint64_t row = 0; row < size[1] * size[2]; ++row)
        std::memcpy(to.box.row(size, row), from.box.row(size, row), size[0]);
      return CL_COMPLETE;
    });
  }

  Progress fill(const Place &to, const Pattern &pattern, const Extent &size,
                Completion &completion) override {
    return defer(completion, [=] {
      for (uint64_t row = 0; row < size[1] * size[2]; ++row)
        for (uint64_t at = 0; at < size[0]; ++at)
          to.box.row(size, row)[at] = pattern.bytes()[at % pattern.bytes().size()];
      return CL_COMPLETE;
    });
  }

  Progress defer(Completion &completion, const std::function<cl_int()> &work) {
    std::unique_lock guard(mutex_);
    if (random_() % 8 == 0) {
      guard.unlock();
      completion.complete(work());
    } else {
      pending_.emplace_back([&completion, work] { completion.complete(work()); });
      arrived_.notify_one();
    }
    return Progress::Pending;
  }

private:
  std::byte *allocate(uint64_t bytes) override {
    ++mockCounters.allocations;
    return static_cast<std::byte *>(std::memset(std::malloc(bytes), 0xa5, bytes));
  }
  void free(std::byte *start) noexcept override {
    --mockCounters.allocations;
    std::free(start);
  }
  void upload(std::byte *to, const std::byte *from, uint64_t bytes) override {
    mockCounters.uploadedBytes += static_cast<int64_t>(bytes);
    std::memcpy(to, from, bytes);
  }
  void download(std::byte *to, const std::byte *from, uint64_t bytes) override {
    mockCounters.downloadedBytes += static_cast<int64_t>(bytes);
    std::memcpy(to, from, bytes);
  }

  [[noreturn]] void serve() {
    while (true) {
      std::unique_lock guard(mutex_);
      arrived_.wait(guard, [this] { return !pending_.empty(); });
      std::swap(pending_[random_() % pending_.size()], pending_.back());
      const std::function<void()> work = std::move(pending_.back());
      pending_.pop_back();
      guard.unlock();
      work();
    }
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<std::function<void()>> pending_;
  std::minstd_rand random_;
};

class MockLaunch final : public Launch {
public:
  explicit MockLaunch(const LaunchRequest &request)
      : Launch(request), items_(request.range.global[0]) {
    std::memcpy(&salt_, &request.arguments.block()[kernel().arguments[2].offset], sizeof salt_);
  }

  Progress start(Backend &backend, Completion &completion) const override {
    auto *out = reinterpret_cast<uint32_t *>(memories()[0]->address(backend.separateMemory()));
    auto *in = reinterpret_cast<uint32_t *>(memories()[1]->address(backend.separateMemory()));
    return static_cast<MockBackend &>(backend).defer(completion, [=, this] {
      if (salt_ == kFatalSalt)
        return CL_OUT_OF_RESOURCES;
      for (uint64_t item = 0; item < items_; ++item)
        out[item] = mix(out[item], in[item], salt_);
      return CL_COMPLETE;
    });
  }

private:
  uint64_t items_;
  uint32_t salt_ = 0;
};

Ref<Launch> MockBackend::prepareLaunch(const LaunchRequest &request) {
  return make<MockLaunch>(request);
}

} // namespace

std::vector<std::unique_ptr<Backend>> lanewise::makeBackends() {
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(makeCpuBackend());
  if (settings().offersCuda)
    std::ranges::move(makeCudaBackends(), std::back_inserter(backends));
  else
    std::generate_n(std::back_inserter(backends), 2, std::make_unique<MockBackend>);
  return backends;
}
