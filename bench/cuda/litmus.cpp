// Runs litmus.cl, and fails on an outcome that the memory model forbids. A control, built with
// every order relaxed, shows whether this GPU would have revealed a missing fence.
#include "harness.h"

namespace {

constexpr size_t kGroupItems = 64;
constexpr const char *kOrdered =
    "-DACQUIRE=memory_order_acquire -DRELEASE=memory_order_release -DBOTH=memory_order_acq_rel "
    "-DTOTAL=memory_order_seq_cst -DGRID_BARRIER=grid_barrier()";
constexpr const char *kControl =
    "-DACQUIRE=RELAXED -DRELEASE=RELAXED -DBOTH=RELAXED -DTOTAL=RELAXED -DGRID_BARRIER=barrier(0)";

struct Tally {
  uint32_t met;
  uint32_t forbidden;
};

Tally repeat(const Gpu &gpu, const Program &program, const char *test, int launches) {
  // All of them run at once.
  const size_t items = kGroupItems * std::max(2U, gpu.computeUnits() & ~1U);
  const std::vector<int32_t> cells(items);
  const Buffer met = gpu.upload(std::vector{0});
  const Buffer forbidden = gpu.upload(std::vector{0});
  for (int launch = 0; launch < launches; ++launch)
    gpu.run(program, test, {.global{items, 1, 1}, .local = Extent{kGroupItems, 1, 1}},
            {gpu.upload(cells), gpu.upload(cells), gpu.upload(cells), met, forbidden});
  return {gpu.download<uint32_t>(met)[0], gpu.download<uint32_t>(forbidden)[0]};
}

bool runAll(const Gpu &gpu, bool isSmall) {
  const std::string source = readFile(besideProgram("litmus.cl"));
  const Program ordered = gpu.build(source, std::string("-cl-std=CL3.0 ") + kOrdered);
  const Program control = gpu.build(source, std::string("-cl-std=CL3.0 ") + kControl);
  const int launches = isSmall ? 20 : 500;
  bool allHold = true;
  for (const char *test :
       {"message_by_store", "message_by_update", "message_by_fence", "buffering_of_stores",
        "buffering_past_a_fence", "lock", "last_group", "whole_grid"}) {
    const auto [met, forbidden] = repeat(gpu, ordered, test, launches);
    // A test whose work-items never met has shown nothing.
    const bool holds = met != 0 && forbidden == 0;
    fmt::print("{:7} {}: {} of {} outcomes are forbidden; {} in the control\n",
               holds ? "ok" : "FAILED", test, forbidden, met,
               repeat(gpu, control, test, launches).forbidden);
    allHold &= holds;
  }
  return allHold;
}

} // namespace

int main(int count, char **arguments) { return runOnGpu(count, arguments, runAll); }
