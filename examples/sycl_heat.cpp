// Heat spreading over a plate, in SYCL with unified shared memory. See docs/sycl.md.
#include <sycl/sycl.hpp>

#include <cmath>
#include <iostream>
#include <utility>

int main() {
  constexpr size_t kSide = 500;
  constexpr int kSteps = 200;
  sycl::queue queue{sycl::cpu_selector_v, sycl::property::queue::in_order()};
  float *now = sycl::malloc_shared<float>(kSide * kSide, queue);
  float *next = sycl::malloc_shared<float>(kSide * kSide, queue);
  float *total = sycl::malloc_shared<float>(1, queue);
  queue.fill(now, 0.0F, kSide * kSide);
  queue.fill(next, 0.0F, kSide * kSide).wait();
  now[kSide * kSide / 2 + kSide / 2] = 1000;
  *total = 0;

  for (int step = 0; step < kSteps; ++step) {
    queue.parallel_for(sycl::range(kSide - 2, kSide - 2), [=](sycl::id<2> inner) {
      const size_t at = (inner[0] + 1) * kSide + inner[1] + 1;
      next[at] = (now[at] + now[at - 1] + now[at + 1] + now[at - kSide] + now[at + kSide]) / 5;
    });
    std::swap(now, next);
  }
  queue
      .parallel_for(sycl::range(kSide * kSide), sycl::reduction(total, sycl::plus<>()),
                    [=](sycl::id<1> at, auto &sum) { sum += now[at]; })
      .wait();

  // No heat has reached the edge yet, so none is lost.
  const bool isRight = std::abs(*total - 1000) < 0.1;
  std::cout << "The plate holds " << *total << " of 1000 units of heat, on "
            << queue.get_device().get_platform().get_info<sycl::info::platform::name>() << "\n";
  for (float *memory : {now, next, total})
    sycl::free(memory, queue);
  return isRight ? 0 : 1;
}
