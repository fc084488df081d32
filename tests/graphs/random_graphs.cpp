// Random commands on random queues of all devices, ordered only where they touch the same words,
// must give what running them one by one on an array gives. GRAPH_COUNT and GRAPH_SEED set how many
// graphs run, and the first one's seed.
#include "devices.h"

#include <bitset>
#include <deque>
#include <random>

namespace {

constexpr size_t kBuffers = 3;
constexpr size_t kBufferWords = 256;
constexpr size_t kAlignedWords = 32;
constexpr size_t kWord = sizeof(cl_uint);
constexpr size_t kRowWords = 16;

using Words = std::vector<cl_uint>;
/// All buffers lie side by side in the oracle's memory.
using WordSet = std::bitset<kBuffers * kBufferWords>;

/// A buffer or a sub-buffer.
struct View {
  cl_mem handle;
  size_t start;
  size_t words;
};

/// Rows of a view, each kRowWords after the last.
struct Part {
  View view;
  size_t offset;
  size_t width;
  size_t rows = 1;

  size_t size() const { return width * rows; }
  size_t at(size_t index) const {
    return view.start + offset + index / width * kRowWords + index % width;
  }
  Triple origin() const { return {kWord * offset, 0, 0}; }
  Triple region() const { return {kWord * width, rows, 1}; }
  WordSet words() const {
    WordSet set;
    for (size_t index = 0; index < size(); ++index)
      set.set(at(index));
    return set;
  }
};

/// As the last parameters of an enqueue call.
struct Order {
  cl_uint count;
  const cl_event *list;
  cl_event *event;
};

struct Step {
  WordSet reads;
  WordSet writes;
  std::function<void(Words &memory)> model;
  std::function<cl_int(cl_command_queue, Order)> enqueue;
  /// Empty if it cannot be recorded.
  std::function<void(const Recording &)> record;
};

/// What the host does between a map and its unmap.
struct MappedWork {
  std::function<void()> work;
  cl_event done;

  static void run(cl_event, cl_int status, void *self) {
    const auto &[work, done] = *static_cast<MappedWork *>(self);
    if (status == CL_COMPLETE)
      work();
    EXPECT_CL(clSetUserEventStatus(done, status));
  }
};

class RandomGraphs : public AllDevices {
protected:
  void runGraph(unsigned seed) {
    random_.seed(seed);
    makeObjects();
    for (size_t left = 5 + below(40); left != 0; --left)
      add(anyStep());
    std::ranges::shuffle(gates_, random_);
    for (const auto &[gate, status] : gates_)
      EXPECT_CL(clSetUserEventStatus(gate, status));
    for (const Node &node : nodes_) {
      clWaitForEvents(1, &node.event);
      EXPECT_EQ(statusOf(node.event) == CL_COMPLETE, node.runs);
    }
    for (const auto &[seen, expected] : readings_)
      EXPECT_EQ(seen, expected);
    Words final(memory_.size());
    for (const View &view : std::span(views_).first(kBuffers))
      EXPECT_CL(clEnqueueReadBuffer(pick(queues_), view.handle, CL_TRUE, 0, kWord * view.words,
                                    &final[view.start], 0, nullptr, nullptr));
    EXPECT_EQ(final, memory_);
    releaseObjects();
  }

private:
  struct Node {
    WordSet reads;
    WordSet writes;
    cl_command_queue queue;
    cl_event event;
    bool runs;
  };

  size_t below(size_t limit) { return random_() % limit; }
  template <typename T> T pick(const std::vector<T> &items) { return items[below(items.size())]; }

  Words anyWords(size_t count) {
    Words words(count);
    std::ranges::generate(words, std::ref(random_));
    return words;
  }

  void makeObjects() {
    hostMemory_ = memory_ = anyWords(kBuffers * kBufferWords);
    for (size_t start = 0; start < memory_.size(); start += kBufferWords)
      views_.push_back(
          {clCreateBuffer(context, below(2) ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR,
                          kWord * kBufferWords, &hostMemory_[start], nullptr),
           start, kBufferWords});
    for (int count = 0; count < 6; ++count) {
      const View parent = views_[below(kBuffers)];
      const size_t offset = kAlignedWords * below(kBufferWords / kAlignedWords);
      const size_t words = std::min(kAlignedWords + below(64), kBufferWords - offset);
      const cl_buffer_region region{kWord * offset, kWord * words};
      views_.push_back(
          {clCreateSubBuffer(parent.handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr),
           parent.start + offset, words});
    }
    for (size_t left = 2 + below(4); left != 0; --left)
      queues_.push_back(clCreateCommandQueue(
          context, pick(devices), below(2) * CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  }

  void releaseObjects() {
    for (const View &view : std::exchange(views_, {}))
      EXPECT_CL(clReleaseMemObject(view.handle));
    for (cl_command_queue made : std::exchange(queues_, {}))
      EXPECT_CL(clReleaseCommandQueue(made));
    for (cl_event event : std::exchange(events_, {}))
      EXPECT_CL(clReleaseEvent(event));
    nodes_.clear();
    gates_.clear();
    readings_.clear();
    mappedWork_.clear();
  }

  cl_event userEvent() { return events_.emplace_back(clCreateUserEvent(context, nullptr)); }

  void add(const Step &step) {
    Node node{step.reads, step.writes, pick(queues_), nullptr, true};
    const bool isInOrder =
        info<cl_bitfield>(clGetCommandQueueInfo, node.queue, CL_QUEUE_PROPERTIES) == 0;
    std::vector<cl_event> waits;
    for (const Node &earlier : nodes_) {
      const bool conflicts =
          ((earlier.writes & (step.reads | step.writes)) | (earlier.reads & step.writes)).any();
      if ((conflicts && !(isInOrder && earlier.queue == node.queue)) || below(40) == 0) {
        waits.push_back(earlier.event);
        node.runs &= earlier.runs;
      }
    }
    if (below(12) == 0) {
      gates_.emplace_back(waits.emplace_back(userEvent()), below(4) == 0 ? -1 : CL_COMPLETE);
      node.runs &= gates_.back().second == CL_COMPLETE;
    }
    ASSERT_EQ(step.enqueue(node.queue, {cl_uint(waits.size()),
                                        waits.empty() ? nullptr : waits.data(), &node.event}),
              CL_SUCCESS);
    if (node.runs)
      step.model(memory_);
    events_.push_back(node.event);
    nodes_.push_back(node);
  }

  Part partOf(size_t width, size_t rows) {
    const View view = pick(views_);
    return {view, below(view.words - (rows - 1) * kRowWords - width + 1), width, rows};
  }
  Part anyRun() { return partOf(1 + below(kAlignedWords), 1); }
  Part anyBox() { return partOf(1 + below(kRowWords), 1 + below(2)); }

  Step anyStep() {
    constexpr std::array kMakers{&RandomGraphs::mixStep,    &RandomGraphs::copyStep,
                                 &RandomGraphs::fillStep,   &RandomGraphs::readStep,
                                 &RandomGraphs::writeStep,  &RandomGraphs::mapStep,
                                 &RandomGraphs::replayStep, &RandomGraphs::migrateStep};
    return (this->*kMakers[below(kMakers.size())])();
  }

  Step mixStep() {
    const View out = pick(views_);
    View in = pick(views_);
    if (in.start / kBufferWords == out.start / kBufferWords)
      in = out;
    const size_t items = 1 + below(std::min(in.words, out.words));
    const cl_uint salt = below(1000);
    return {Part{in, 0, in.words}.words(), Part{out, 0, out.words}.words(),
            [=](Words &memory) {
              for (size_t item = 0; item < items; ++item)
                memory[out.start + item] =
                    mix(memory[out.start + item], memory[in.start + item], salt);
            },
            [=, this](cl_command_queue on, Order order) {
              setArguments(out.handle, in.handle, salt);
              return clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &items, nullptr, order.count,
                                            order.list, order.event);
            },
            [=, this](const Recording &recording) {
              setArguments(out.handle, in.handle, salt);
              recording.launch(kernel, items);
            }};
  }

  Step copyStep() {
    const Part from = anyBox();
    const Part to = partOf(from.width, from.rows);
    if ((from.words() & to.words()).any())
      return copyStep();
    Step step{from.words(), to.words(),
              [=](Words &memory) {
                for (size_t index = 0; index < to.size(); ++index)
                  memory[to.at(index)] = memory[from.at(index)];
              },
              [=](cl_command_queue on, Order order) {
                return clEnqueueCopyBufferRect(
                    on, from.view.handle, to.view.handle, from.origin().data(), to.origin().data(),
                    to.region().data(), kWord * kRowWords, 0, kWord * kRowWords, 0, order.count,
                    order.list, order.event);
              },
              nullptr};
    if (to.rows == 1)
      step.record = [=](const Recording &recording) {
        EXPECT_CL(recording.copy(from.view.handle, to.view.handle, kWord * from.offset,
                                 kWord * to.offset, kWord * to.width));
      };
    return step;
  }

  Step fillStep() {
    const Part to = anyRun();
    const cl_uint value = random_();
    return {{},
            to.words(),
            [=](Words &memory) { std::fill_n(&memory[to.at(0)], to.width, value); },
            [=](cl_command_queue on, Order order) {
              return clEnqueueFillBuffer(on, to.view.handle, &value, kWord, kWord * to.offset,
                                         kWord * to.width, order.count, order.list, order.event);
            },
            [=](const Recording &recording) {
              EXPECT_CL(recording.fill(to.view.handle, value, kWord * to.offset, kWord * to.width));
            }};
  }

  Step readStep() {
    const Part from = anyBox();
    auto &[seen, expected] = readings_.emplace_back(Words(from.size()), Words(from.size()));
    return {from.words(),
            {},
            [from, &expected](Words &memory) {
              for (size_t index = 0; index < from.size(); ++index)
                expected[index] = memory[from.at(index)];
            },
            [from, &seen](cl_command_queue on, Order order) {
              return clEnqueueReadBufferRect(on, from.view.handle, CL_FALSE, from.origin().data(),
                                             Triple{}.data(), from.region().data(),
                                             kWord * kRowWords, 0, 0, 0, seen.data(), order.count,
                                             order.list, order.event);
            },
            nullptr};
  }

  Step writeStep() {
    const Part to = anyRun();
    const Words words = anyWords(to.width);
    const Words &source = readings_.emplace_back(words, words).first;
    return {{},
            to.words(),
            [=](Words &memory) { std::ranges::copy(words, &memory[to.at(0)]); },
            [to, &source](cl_command_queue on, Order order) {
              return clEnqueueWriteBuffer(on, to.view.handle, CL_FALSE, kWord * to.offset,
                                          kWord * to.width, source.data(), order.count, order.list,
                                          order.event);
            },
            nullptr};
  }

  Step mapStep() {
    const Part part = anyRun();
    const auto flags =
        pick<cl_map_flags>({CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION});
    auto &[seen, expected] = readings_.emplace_back();
    const auto use = [flags, part](cl_uint *words, Words &reading) {
      if (flags != CL_MAP_WRITE_INVALIDATE_REGION)
        reading.assign(words, words + part.width);
      if (flags != CL_MAP_READ)
        std::fill_n(words, flags == CL_MAP_WRITE ? 1 : part.width, part.offset);
    };
    return {
        part.words(), flags == CL_MAP_READ ? WordSet() : part.words(),
        [=, &expected](Words &memory) { use(&memory[part.at(0)], expected); },
        [=, this, &seen](cl_command_queue on, Order order) {
          cl_event &mapped = events_.emplace_back();
          auto *words = static_cast<cl_uint *>(
              clEnqueueMapBuffer(on, part.view.handle, CL_FALSE, flags, kWord * part.offset,
                                 kWord * part.width, order.count, order.list, &mapped, nullptr));
          cl_event map = mapped;
          MappedWork &work =
              mappedWork_.emplace_back([=, &seen] { use(words, seen); }, userEvent());
          EXPECT_CL(clSetEventCallback(map, CL_COMPLETE, MappedWork::run, &work));
          return clEnqueueUnmapMemObject(on, part.view.handle, words, 1, &work.done, order.event);
        },
        nullptr};
  }

  Step migrateStep() {
    const View view = pick(views_);
    const cl_mem_migration_flags flags = below(2) * CL_MIGRATE_MEM_OBJECT_HOST;
    return {Part{view, 0, view.words}.words(),
            {},
            [](Words &) {},
            [=](cl_command_queue on, Order order) {
              return clEnqueueMigrateMemObjects(on, 1, &view.handle, flags, order.count, order.list,
                                                order.event);
            },
            nullptr};
  }

  Step replayStep() {
    Step whole;
    std::vector<Step> steps;
    for (size_t left = below(8); left != 0; --left)
      if (const Step step = (this->*pick<Step (RandomGraphs::*)()>({&RandomGraphs::mixStep,
                                                                    &RandomGraphs::copyStep,
                                                                    &RandomGraphs::fillStep}))();
          step.record) {
        whole.reads |= step.reads;
        whole.writes |= step.writes;
        steps.push_back(step);
      }
    whole.model = [=](Words &memory) {
      for (const Step &step : steps)
        step.model(memory);
    };
    whole.enqueue = [=, this](cl_command_queue on, Order order) {
      const Recording recording(platform, on);
      for (const Step &step : steps)
        step.record(recording);
      EXPECT_CL(recording.finalise());
      return recording.enqueue(order.count, order.list, order.event);
    };
    return whole;
  }

  std::mt19937 random_;
  Words memory_;
  Words hostMemory_;
  std::vector<View> views_;
  std::vector<cl_command_queue> queues_;
  std::vector<cl_event> events_;
  std::vector<Node> nodes_;
  std::vector<std::pair<cl_event, cl_int>> gates_;
  /// What the host has seen, and what it should have.
  std::deque<std::pair<Words, Words>> readings_;
  std::deque<MappedWork> mappedWork_;
};

unsigned setting(const char *name, unsigned otherwise) {
  return std::getenv(name) ? std::stoul(std::getenv(name)) : otherwise;
}

} // namespace

TEST_F(RandomGraphs, AgreeWithASerialOracle) {
  const unsigned first = setting("GRAPH_SEED", 0);
  for (unsigned seed = first; seed < first + setting("GRAPH_COUNT", 500) && !HasFailure(); ++seed) {
    SCOPED_TRACE("GRAPH_SEED=" + std::to_string(seed));
    runGraph(seed);
  }
}
