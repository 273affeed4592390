#include "baselines.hpp"
#include "cuda_timing.cuh"

#include <cub/cub.cuh>

#include <algorithm>
#include <memory>
#include <vector>

namespace bench::with_cub {
namespace {

/// A Light, padded so that it moves in two wide accesses and fills one sector.
struct alignas(16) record {
  float values[8];
};
constexpr int key_lane = 6;
constexpr int group = 256;

template <class T>
std::shared_ptr<T> allocate(std::size_t count) {
  T* block = nullptr;
  require_success(cudaMalloc(&block, count * sizeof(T)));
  return {block, cudaFree};
}

template <class T>
std::shared_ptr<T> upload(const T* values, std::size_t count) {
  const std::shared_ptr<T> block = allocate<T>(count);
  require_success(cudaMemcpy(block.get(), values, count * sizeof(T), cudaMemcpyHostToDevice));
  return block;
}

std::shared_ptr<record> upload_records(float_records given) {
  std::vector<record> padded(given.count);
  for (std::size_t k = 0; k < given.count; ++k) {
    std::copy_n(given.data + k * given.width, given.width, padded[k].values);
  }
  return upload(padded.data(), padded.size());
}

std::shared_ptr<float> upload_keys(float_records given) {
  std::vector<float> keys(given.count);
  for (std::size_t k = 0; k < given.count; ++k) keys[k] = given.key(k);
  return upload(keys.data(), keys.size());
}

/// The device writes this itself, so that a result reaches the host without a copy.
template <class T>
std::shared_ptr<T> host_result() {
  T* result = nullptr;
  require_success(cudaMallocHost(&result, sizeof(T)));
  return {result, cudaFreeHost};
}

/// `call(scratch, bytes)` is one of CUB's, whose scratch memory is allocated once.
template <class Call>
auto with_scratch(Call call) {
  std::size_t bytes = 0;
  require_success(call(nullptr, bytes));
  return [call, bytes, scratch = allocate<char>(bytes)] {
    std::size_t room = bytes;
    require_success(call(scratch.get(), room));
  };
}

template <class Work>
std::function<double()> timed(Work work) {
  return [work] { return cuda_seconds(work); };
}

__global__ void extract(const record* records, float* keys, unsigned* indices, int count) {
  const int i = blockIdx.x * group + threadIdx.x;
  if (i >= count) return;
  keys[i] = records[i].values[key_lane];
  indices[i] = i;
}

/// Two threads take each record, so that the stores coalesce.
__global__ void gather(const float4* from, const unsigned* indices, float4* to, int count) {
  const int i = blockIdx.x * group + threadIdx.x;
  if (i < 2 * count) to[i] = from[2 * indices[i / 2] + i % 2];
}

struct is_kept {
  __device__ bool operator()(const record& each) const {
    return each.values[key_lane] > key_threshold;
  }
};

struct negate {
  __device__ void operator()(float& each) const { each *= -1; }
};

struct add {
  __device__ float operator()(float a, float b) const { return a + b; }
};

}  // namespace

std::function<double()> sort(float_records given) {
  const int count = static_cast<int>(given.count);
  const int groups = (count + group - 1) / group;
  const auto from = upload_records(given), to = allocate<record>(count);
  const auto keys = allocate<float>(2 * count);
  const auto indices = allocate<unsigned>(2 * count);
  const auto sorted = std::make_shared<unsigned*>();
  const auto sort_pairs = with_scratch([=](void* scratch, std::size_t& bytes) {
    cub::DoubleBuffer<float> key_halves(keys.get(), keys.get() + count);
    cub::DoubleBuffer<unsigned> index_halves(indices.get(), indices.get() + count);
    const cudaError_t status =
        cub::DeviceRadixSort::SortPairs(scratch, bytes, key_halves, index_halves, count);
    *sorted = index_halves.Current();
    return status;
  });
  return timed([=] {
    extract<<<groups, group>>>(from.get(), keys.get(), indices.get(), count);
    sort_pairs();
    gather<<<2 * groups, group>>>(reinterpret_cast<const float4*>(from.get()), *sorted,
                                  reinterpret_cast<float4*>(to.get()), count);
  });
}

std::function<double()> copy_if(float_records given) {
  return timed(with_scratch(
      [from = upload_records(given), to = allocate<record>(given.count), kept = host_result<int>(),
       count = static_cast<int>(given.count)](void* scratch, std::size_t& bytes) {
        return cub::DeviceSelect::If(scratch, bytes, from.get(), to.get(), kept.get(), count,
                                     is_kept());
      }));
}

std::function<double()> sum(float_records given) {
  return timed(
      with_scratch([keys = upload_keys(given), total = host_result<float>(),
                    count = static_cast<int>(given.count)](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, keys.get(), total.get(), count);
      }));
}

std::function<double()> for_each(float_records given) {
  return timed([keys = upload_keys(given), count = static_cast<int>(given.count)] {
    require_success(cub::DeviceFor::ForEachN(keys.get(), count, negate()));
  });
}

std::function<double()> sum_by_key(const int* cells, float_records given) {
  const int count = static_cast<int>(given.count);
  const auto keys = upload(cells, count), run_keys = allocate<int>(count),
             runs = host_result<int>();
  const auto terms = upload_keys(given), sums = allocate<float>(count);
  return timed(with_scratch([=](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.get(), run_keys.get(), terms.get(),
                                          sums.get(), runs.get(), add(), count);
  }));
}

}  // namespace bench::with_cub
