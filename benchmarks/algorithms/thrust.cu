#include "baselines.hpp"
#include "cuda_timing.cuh"

#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <map>
#include <memory>
#include <vector>

namespace bench::with_thrust {
namespace {

template <std::size_t Width>
struct record {
  float values[Width];
};

struct is_kept {
  template <std::size_t Width>
  __device__ bool operator()(const record<Width>& each) const {
    return each.values[Width - 1] > key_threshold;
  }
};

/// After the first run, Thrust allocates nothing.
class caching_allocator {
 public:
  using value_type = char;

  caching_allocator() = default;
  caching_allocator(const caching_allocator&) = delete;
  ~caching_allocator() {
    for (const auto& [size, block] : idle_) cudaFree(block);
  }

  char* allocate(std::size_t size) {
    char* block = nullptr;
    if (const auto found = idle_.find(size); found != idle_.end()) {
      block = idle_.extract(found).mapped();
    } else {
      require_success(cudaMalloc(&block, size));
    }
    return block;
  }
  void deallocate(char* block, std::size_t size) { idle_.emplace(size, block); }

 private:
  std::multimap<std::size_t, char*> idle_;
};

template <class T>
using shared_vector = std::shared_ptr<thrust::device_vector<T>>;

template <std::size_t Width>
shared_vector<record<Width>> upload(float_records given) {
  const auto* first = reinterpret_cast<const record<Width>*>(given.data);
  return std::make_shared<thrust::device_vector<record<Width>>>(first, first + given.count);
}

shared_vector<float> upload_keys(float_records given) {
  std::vector<float> keys(given.count);
  for (std::size_t k = 0; k < given.count; ++k) keys[k] = given.key(k);
  return std::make_shared<thrust::device_vector<float>>(keys);
}

/// `work` is given an execution policy that waits only where a result needs it.
template <class Work>
std::function<double()> timed(
    Work work, std::function<void()> reset = [] {}) {
  return [=, allocator = std::make_shared<caching_allocator>()] {
    reset();
    return cuda_seconds([&] { work(thrust::cuda::par_nosync(*allocator)); });
  };
}

template <std::size_t Width>
std::function<double()> sort_as(float_records given) {
  const auto keys = upload_keys(given);
  const auto records = upload<Width>(given);
  return timed(
      [=](auto policy) {
        thrust::stable_sort_by_key(policy, keys->begin(), keys->end(), records->begin());
      },
      // Only the order of the keys bears on the time.
      [keys, unsorted = upload_keys(given)] { *keys = *unsorted; });
}

template <std::size_t Width>
std::function<double()> copy_if_as(float_records given) {
  return timed([from = upload<Width>(given), to = upload<Width>(given)](auto policy) {
    thrust::copy_if(policy, from->begin(), from->end(), to->begin(), is_kept());
  });
}

}  // namespace

bool available() {
  int devices = 0;
  return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0;
}

std::function<double()> sort(float_records records) {
  return records.width == 7 ? sort_as<7>(records) : sort_as<21>(records);
}

std::function<double()> copy_if(float_records records) {
  return records.width == 7 ? copy_if_as<7>(records) : copy_if_as<9>(records);
}

std::function<double()> count_if(float_records records) {
  return timed([all = upload<7>(records)](auto policy) {
    (void)thrust::count_if(policy, all->begin(), all->end(), is_kept());
  });
}

std::function<double()> sum(float_records records) {
  return timed([keys = upload_keys(records)](auto policy) {
    (void)thrust::reduce(policy, keys->begin(), keys->end());
  });
}

}  // namespace bench::with_thrust
