// Runs the random kernels that `tests/generator/run --export` has put in the folder `generated`,
// and compares every byte with the oracle's. tests/generator/export.py describes the files.
#include "harness.h"

#include <algorithm>
#include <set>
#include <sstream>

namespace {

constexpr size_t kSmallCount = 20;

Bytes take(std::istream &in, size_t count) {
  Bytes bytes(count);
  if (!in.read(reinterpret_cast<char *>(bytes.data()), static_cast<std::streamsize>(count)))
    throw std::runtime_error("its data are cut short");
  return bytes;
}

Range readRange(std::istream &in) {
  Range range{.local = Extent{}};
  in >> range.dimensions;
  for (Extent *extent : {&range.offset, &range.global, &*range.local})
    for (size_t &size : *extent)
      in >> size;
  if (range.local->front() == 0)
    range.local.reset();
  return range;
}

void replay(const Gpu &gpu, std::filesystem::path path) {
  const std::string source = readFile(path);
  std::istringstream data(readFile(path.replace_extension("bin")));
  std::string options;
  std::string line;
  std::getline(std::getline(data, options), line);
  std::istringstream launch(line);
  const Range range = readRange(launch);

  std::vector<Argument> arguments;
  std::vector<std::pair<size_t, Bytes>> expected;
  std::string kind;
  for (int32_t number = 0; launch >> kind >> number;) {
    if (kind == "buffer") {
      arguments.emplace_back(gpu.upload(take(data, number)));
      expected.emplace_back(arguments.size() - 1, take(data, number));
    } else if (kind == "same") {
      arguments.push_back(arguments.at(number));
    } else if (kind == "local") {
      arguments.emplace_back(LocalMemory{static_cast<size_t>(number)});
    } else {
      arguments.emplace_back(byValue(number));
    }
  }

  gpu.run(gpu.build(source, options), "k", range, arguments);
  for (const auto &[index, wanted] : expected)
    if (const Bytes got = gpu.download<std::byte>(std::get<Buffer>(arguments[index]));
        got != wanted)
      throw std::runtime_error(fmt::format("argument {} differs, first at byte {}", index,
                                           std::ranges::mismatch(got, wanted).in1 - got.begin()));
}

bool replayAll(const Gpu &gpu, bool isSmall) {
  std::set<std::filesystem::path> paths;
  for (const auto &entry : std::filesystem::directory_iterator(besideProgram("generated")))
    if (entry.path().extension() == ".cl")
      paths.insert(entry.path());
  size_t right = 0;
  size_t wrong = 0;
  for (const std::filesystem::path &path : paths) {
    if (isSmall && right + wrong == kSmallCount)
      break;
    try {
      replay(gpu, path);
      ++right;
    } catch (const std::runtime_error &error) {
      fmt::print("FAILED  {}: {}\n", path.filename().string(), error.what());
      ++wrong;
    }
  }
  fmt::print("{} kernels give the expected bits, {} do not\n", right, wrong);
  return right != 0 && wrong == 0;
}

} // namespace

int main(int count, char **arguments) { return runOnGpu(count, arguments, replayAll); }
