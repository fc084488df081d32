// C++'s rules for which store a load may see, for threads that take turns. A thread's view holds
// the oldest store to each place that it may still see. Releasing and acquiring pass views on.
#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <random>
#include <vector>

class WeakMemory {
public:
  using Order = std::memory_order;

  explicit WeakMemory(unsigned seed) : random_(seed + 1) {}

  /// Gives a stale value half of the time that it may.
  uint64_t load(uint32_t thread, const void *address, Order order) {
    const Place &place = places_[address];
    size_t &oldest = views_[thread][address];
    if (order == Order::seq_cst)
      oldest = std::max(oldest, place.lastSequential);
    mayHaveReadGarbage |= oldest == 0;
    const size_t latest = place.stores.size() - 1;
    if (oldest == 0 || random_() % 2 == 0)
      oldest = latest;
    else
      oldest += random_() % (latest - oldest + 1);
    const Store &store = place.stores[oldest];
    if (acquires(order))
      merge(views_[thread], store.released);
    return store.value;
  }

  void store(uint32_t thread, const void *address, uint64_t value, Order order) {
    append(thread, address, value, dropsReleases ? Order::relaxed : order, {});
  }

  /// An update sees the latest store, and continues its release sequence.
  void update(uint32_t thread, const void *address, uint64_t value, Order order) {
    mayHaveReadGarbage |= views_[thread][address] == 0;
    const View released = places_[address].stores.back().released;
    if (acquires(order))
      merge(views_[thread], released);
    append(thread, address, value, order, released);
  }

  /// Whether some thread read a place whose first store did not happen before.
  bool mayHaveReadGarbage = false;
  /// Of plain stores. It shows that a test can fail.
  bool dropsReleases = false;

private:
  using View = std::map<const void *, size_t>;

  struct Store {
    uint64_t value = 0;
    View released;
  };

  struct Place {
    /// The first stands for what the memory held before.
    std::vector<Store> stores{1};
    size_t lastSequential = 0;
  };

  static bool acquires(Order order) { return order != Order::relaxed && order != Order::release; }

  static void merge(View &view, const View &other) {
    for (const auto &[address, oldest] : other)
      view[address] = std::max(view[address], oldest);
  }

  void append(uint32_t thread, const void *address, uint64_t value, Order order, View released) {
    Place &place = places_[address];
    views_[thread][address] = place.stores.size();
    if (order == Order::seq_cst)
      place.lastSequential = place.stores.size();
    if (order != Order::relaxed && order != Order::acquire)
      merge(released, views_[thread]);
    place.stores.push_back({value, std::move(released)});
  }

  std::minstd_rand random_;
  std::map<const void *, Place> places_;
  std::map<uint32_t, View> views_;
};
