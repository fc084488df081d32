// Runs check.cl on an NVIDIA GPU, and compares every result with one computed here.
#include "harness.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <unistd.h>

namespace {

constexpr uint64_t kWarp = 32;
constexpr size_t kQueries = 40;
constexpr size_t kResults = 12;

/// Whole and partial groups of one work-item, of just over a warp and of several warps.
const std::vector<Range> kRanges{
    {1, {0, 0, 0}, {3, 1, 1}, Extent{1, 1, 1}},
    {1, {7, 0, 0}, {70, 1, 1}, Extent{33, 1, 1}},
    {1, {1ULL << 33, 0, 0}, {256, 1, 1}, Extent{128, 1, 1}},
    {2, {1, 2, 0}, {21, 11, 1}, Extent{16, 8, 1}},
    {3, {5, 0, 9}, {9, 7, 5}, Extent{6, 4, 3}},
};

uint64_t volume(const Extent &size) { return size[0] * size[1] * size[2]; }
uint64_t divideUp(uint64_t value, uint64_t by) { return (value + by - 1) / by; }

uint64_t linear(const Extent &id, const Extent &size) {
  return id[0] + size[0] * (id[1] + size[1] * id[2]);
}
Extent unfold(uint64_t index, const Extent &size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}

struct Group {
  Extent id;
  Extent size;
  /// Global linear ids, in order of local linear id.
  std::vector<uint64_t> items;
};

std::vector<Group> groupsOf(const Range &range) {
  const Extent &local = *range.local;
  Extent counts;
  std::ranges::transform(range.global, local, counts.begin(), divideUp);
  std::vector<Group> groups(volume(counts));
  for (uint64_t index = 0; Group &group : groups) {
    group.id = unfold(index++, counts);
    for (int d = 0; d < 3; ++d)
      group.size[d] = std::min(local[d], range.global[d] - group.id[d] * local[d]);
    for (uint64_t item = 0; item < volume(group.size); ++item) {
      Extent position = unfold(item, group.size);
      for (int d = 0; d < 3; ++d)
        position[d] += group.id[d] * local[d];
      group.items.push_back(linear(position, range.global));
    }
  }
  return groups;
}

template <typename Values>
bool report(const std::string &name, const Values &actual, const Values &expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end() && wanted == expected.end())
    fmt::print("ok      {}\n", name);
  else
    fmt::print("FAILED  {}: first at element {}\n", name, got - actual.begin());
  return actual == expected;
}

std::string describe(const std::string &kernel, const Range &range) {
  return fmt::format("{}, {} in groups of {}", kernel, range.global, *range.local);
}

bool checkWorkItems(const Gpu &gpu, const Program &program, const std::string &kernel,
                    const Range &range) {
  const Extent &local = *range.local;
  std::vector<uint64_t> expected(kQueries * volume(range.global));
  for (const Group &group : groupsOf(range))
    for (uint64_t item = 0; item < group.items.size(); ++item) {
      auto out = expected.begin() + kQueries * group.items[item];
      const auto append = [&](std::initializer_list<uint64_t> values) {
        out = std::ranges::copy(values, out).out;
      };
      const Extent id = unfold(item, group.size);
      for (int d = 0; d < 3; ++d)
        append({range.offset[d] + group.id[d] * local[d] + id[d], id[d], group.id[d],
                range.global[d], group.size[d], local[d], divideUp(range.global[d], local[d]),
                range.offset[d]});
      append({0, 0, 0, 1, 1, 1, 1, 0});
      append({range.dimensions, item, item / kWarp, item % kWarp,
              std::min(kWarp, group.items.size() - item / kWarp * kWarp),
              divideUp(group.items.size(), kWarp), divideUp(volume(local), kWarp),
              std::min(kWarp, volume(local))});
    }
  const Buffer out = gpu.upload(std::vector<uint64_t>(expected.size()));
  gpu.run(program, kernel, range, {out});
  return report(describe(kernel, range), gpu.download<uint64_t>(out), expected);
}

template <typename T>
void expectCollectives(const std::vector<T> &in, std::span<const uint64_t> items, size_t source,
                       std::vector<T> &out) {
  using Limits = std::numeric_limits<T>;
  const auto scans = [&](size_t column, T total, auto combine) {
    for (const uint64_t item : items) {
      out[kResults * item + column + 2] = total;
      out[kResults * item + column + 1] = total = combine(total, in[item]);
    }
    for (const uint64_t item : items)
      out[kResults * item + column] = total;
  };
  scans(0, 0, std::plus<T>());
  scans(3, Limits::has_infinity ? Limits::infinity() : Limits::max(), std::ranges::min);
  scans(6, Limits::has_infinity ? -Limits::infinity() : Limits::min(), std::ranges::max);
  const bool hasSeven = std::ranges::any_of(items, [&](uint64_t item) { return in[item] == 7; });
  for (const uint64_t item : items)
    std::ranges::copy(std::array<T, 3>{in[items[source]], T(!hasSeven), T(hasSeven)},
                      out.begin() + kResults * item + 9);
}

template <typename T>
bool checkCollectives(const Gpu &gpu, const Program &program, const std::string &type,
                      const Range &range) {
  // Whole numbers add exactly in any order. Those of 64 bits fill both words.
  std::vector<T> values(volume(range.global));
  for (int64_t index = 0; T &value : values) {
    const int64_t small = index * 37 % 101 - 50;
    value = static_cast<T>(sizeof(T) == 8 && index % 3 == 1 ? small * (1LL << 33) : small);
    ++index;
  }
  std::vector<T> forGroups(kResults * values.size());
  std::vector<T> forWarps(forGroups.size());
  for (const auto &[id, size, items] : groupsOf(range)) {
    expectCollectives(values, items, linear({size[0] / 2, size[1] / 2, size[2] / 2}, size),
                      forGroups);
    for (size_t first = 0; first < items.size(); first += kWarp) {
      const size_t lanes = std::min(kWarp, items.size() - first);
      expectCollectives(values, std::span(items).subspan(first, lanes), lanes / 2, forWarps);
    }
  }

  const Buffer in = gpu.upload(values);
  const auto run = [&](const std::string &kernel, const std::vector<T> &expected) {
    const Buffer out = gpu.upload(std::vector<T>(expected.size()));
    gpu.run(program, kernel, range, {in, out});
    return report(describe(kernel, range), gpu.download<T>(out), expected);
  };
  const bool groupsAgree = run("work_group_" + type, forGroups);
  return run("sub_group_" + type, forWarps) && groupsAgree;
}

std::string outputOf(const std::function<void()> &work) {
  const std::unique_ptr<FILE, int (*)(FILE *)> file(std::tmpfile(), std::fclose);
  if (!file)
    throw std::runtime_error("cannot make a temporary file");
  std::fflush(stdout);
  const int usual = dup(STDOUT_FILENO);
  dup2(fileno(file.get()), STDOUT_FILENO);
  work();
  dup2(usual, STDOUT_FILENO);
  close(usual);
  return readFile(fmt::format("/proc/self/fd/{}", fileno(file.get())));
}

bool checkPrintf(const Gpu &gpu, const Program &program) {
  const Range range{.global{8, 1, 1}, .local = Extent{4, 1, 1}};
  const auto print = [&] { gpu.run(program, "print", range, {byValue(-12), byValue(2.5F)}); };
  return report("printf", outputOf(print), std::string("-12 2.50 text 3,-4 1099511627776\n"));
}

bool checkArguments(const Gpu &gpu, const Program &program) {
  constexpr int kItems = 40;
  const int8_t bias = -5;
  const struct {
    int8_t scale = 3;
    int64_t base = 1LL << 40;
    int32_t steps[3] = {10, 200, 3000};
  } settings;
  std::vector<int32_t> table(kItems);
  std::iota(table.begin(), table.end(), 70000);
  std::vector<int64_t> expected;
  for (int item = 0; item < 2 * kItems; ++item) {
    const int mirror = kItems - 1 - item % kItems;
    expected.push_back(bias + table[mirror] + 3210 + mirror + settings.base +
                       settings.scale * mirror);
  }

  const Buffer constants = gpu.upload(table);
  const Buffer out = gpu.upload(std::vector<int64_t>(expected.size()));
  gpu.run(program, "arguments", {.global{2 * kItems, 1, 1}, .local = Extent{kItems, 1, 1}},
          {byValue(bias), byValue(settings), constants, LocalMemory{4 * kItems},
           LocalMemory{8 * kItems}, out});
  return report("struct, constant and local arguments", gpu.download<int64_t>(out), expected);
}

double ulpsBetween(float result, double exact) {
  if (std::isnan(result) || std::isnan(exact))
    return std::isnan(result) && std::isnan(exact) ? 0 : INFINITY;
  // Infinity counts as the next number after the largest.
  const auto limited = [](double value) { return std::clamp(value, -0x1p128, 0x1p128); };
  const int exponent = std::clamp(std::ilogb(exact), -126, 127);
  return std::ldexp(std::abs(limited(result) - limited(exact)), 23 - exponent);
}

/// These use the GPU's approximations, whose errors no simulator has.
bool checkApproximations(const Gpu &gpu, bool isSmall) {
  struct Function {
    const char *name;
    double (*exact)(double);
    double bound;
  };
  std::vector<float> inputs{0.0F, -0.0F, INFINITY, -INFINITY};
  for (uint64_t bits = 1; bits <= UINT32_MAX; bits += isSmall ? 100'003 : 101)
    inputs.push_back(std::bit_cast<float>(static_cast<uint32_t>(bits)));
  bool allHold = true;
  for (const auto &[name, exact, bound] :
       {Function{"rsqrt", [](double x) { return 1 / std::sqrt(x); }, 2},
        Function{"exp2", [](double x) { return std::exp2(x); }, 3},
        Function{"exp", [](double x) { return std::exp(x); }, 3},
        Function{"exp10", [](double x) { return std::pow(10, x); }, 3}}) {
    const Program program =
        gpu.build("kernel void k(global float *x) { x += get_global_id(0); *x = F(*x); }",
                  std::string("-DF=") + name);
    const Buffer values = gpu.upload(inputs);
    gpu.run(program, "k", {.global{inputs.size(), 1, 1}}, {values});
    double worst = 0;
    for (size_t index = 0; const float result : gpu.download<float>(values))
      worst = std::max(worst, ulpsBetween(result, exact(inputs[index++])));
    fmt::print("{:7} {} errs by {:.2f} ulp, and may by {}\n", worst <= bound ? "ok" : "FAILED",
               name, worst, bound);
    allHold &= worst <= bound;
  }
  return allHold;
}

bool checkAll(const Gpu &gpu, bool isSmall) {
  const Program program = gpu.build(readFile(besideProgram("check.cl")), "-cl-std=CL3.0");
  std::vector<bool> results{checkPrintf(gpu, program), checkArguments(gpu, program),
                            checkApproximations(gpu, isSmall)};
  for (const Range &range : kRanges)
    results.insert(results.end(), {checkWorkItems(gpu, program, "work_items", range),
                                   checkWorkItems(gpu, program, "work_items_out_of_line", range),
                                   checkCollectives<int32_t>(gpu, program, "int", range),
                                   checkCollectives<uint32_t>(gpu, program, "uint", range),
                                   checkCollectives<int64_t>(gpu, program, "long", range),
                                   checkCollectives<uint64_t>(gpu, program, "ulong", range),
                                   checkCollectives<float>(gpu, program, "float", range),
                                   checkCollectives<double>(gpu, program, "double", range)});
  return std::ranges::all_of(results, std::identity());
}

} // namespace

int main(int count, char **arguments) { return runOnGpu(count, arguments, checkAll); }
