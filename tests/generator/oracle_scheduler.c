// Runs an NDRange one work-item at a time. If the kernel has barriers, each is a coroutine.
#include <stdbool.h>
#include <stdlib.h>
#include <ucontext.h>

enum { kMaxGroupSize = 256, kStackBytes = 1 << 16 };

typedef void Entry(const long *arguments);

typedef struct {
  long size[3], local[3], offset[3];
} Range;

typedef struct {
  Range range;
  long group[3], groupSize[3], id[3];
} Position;

/// The built-ins compute every work-item function from this.
static Position position;
const Position *currentPosition(void) { return &position; }

static ucontext_t scheduler, items[kMaxGroupSize], *running;
static _Alignas(64) char stacks[kMaxGroupSize][kStackBytes];
static long waiting;

void waitAtBarrier(void) {
  ++waiting;
  swapcontext(running, &scheduler);
}

static long volume(const long *sizes) { return sizes[0] * sizes[1] * sizes[2]; }

/// Splits the `step`th index of a walk through `sizes` into coordinates.
static void locate(long step, const long *sizes, bool backwards, long *coordinates) {
  long index = backwards ? volume(sizes) - 1 - step : step;
  for (int d = 0; d < 3; index /= sizes[d++])
    coordinates[d] = index % sizes[d];
}

static void runTogether(Entry *entry, const long *arguments, bool backwards) {
  const long count = volume(position.groupSize);
  for (long i = 0; i < count; ++i) {
    getcontext(&items[i]);
    items[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = kStackBytes};
    items[i].uc_link = &scheduler;
    makecontext(&items[i], (void (*)(void))entry, 1, arguments);
  }
  do {
    waiting = 0;
    for (long i = 0; i < count; ++i) {
      locate(i, position.groupSize, backwards, position.id);
      running = &items[i];
      swapcontext(&scheduler, running);
    }
    if (waiting != 0 && waiting != count)
      abort(); // The barrier is divergent.
  } while (waiting != 0);
}

void runRange(Entry *entry, const long *arguments, const Range *range, bool hasBarriers,
              bool backwards) {
  position.range = *range;
  long groups[3];
  for (int d = 0; d < 3; ++d)
    groups[d] = (range->size[d] + range->local[d] - 1) / range->local[d];

  for (long group = 0; group < volume(groups); ++group) {
    locate(group, groups, backwards, position.group);
    for (int d = 0; d < 3; ++d) {
      const long left = range->size[d] - position.group[d] * range->local[d];
      position.groupSize[d] = left < range->local[d] ? left : range->local[d];
    }
    if (hasBarriers) {
      runTogether(entry, arguments, backwards);
      continue;
    }
    for (long i = 0; i < volume(position.groupSize); ++i) {
      locate(i, position.groupSize, backwards, position.id);
      entry(arguments);
    }
  }
}
