#include "../harness.hpp"
#include "baselines.hpp"

#include <cstdint>
#include <string>
#include <vector>

/// A Light whose columns hold no more bytes than the struct.
struct PackedLight {
  clsoa::float3 pos, color;
  float intensity;
};

template <>
struct clsoa::record_traits<PackedLight> {
  static constexpr auto options =
      clsoa::options(clsoa::packed(&PackedLight::pos, &PackedLight::color));
};

namespace {

struct Payload {
  float v[20];
  float a;
};

std::size_t record_count() { return std::size_t{1} << (bench::on_gpu() ? 24 : 21); }

bool has_cuda() { return bench::on_gpu() && bench::with_thrust::available(); }

/// Enough for the widest record. The keys are spread evenly over [0, 1).
bench::float_records random_records(std::size_t width, std::size_t count = record_count()) {
  static const std::vector<float> values = [] {
    std::vector<float> result(record_count() * sizeof(Payload) / sizeof(float));
    std::uint64_t state = 1;
    for (float& each : result) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      each = static_cast<float>(static_cast<std::int32_t>(state >> 40)) * 0x1p-24F;
    }
    return result;
  }();
  return {values.data(), count, width};
}

template <class T>
bench::float_records random_records(std::size_t count = record_count()) {
  return random_records(sizeof(T) / sizeof(float), count);
}

template <class T>
clsoa::struct_of_arrays<T> random_columns(std::size_t count = record_count()) {
  clsoa::struct_of_arrays<T> result(count);
  result.upload({reinterpret_cast<const T*>(random_records<T>().data), result.size()});
  return result;
}

template <class T>
bench::contender our_sort(float T::*key, std::size_t count = record_count()) {
  return [key, records = random_columns<T>(count), unsorted = random_columns<T>(count)]() mutable {
    clsoa::copy_if(unsorted, records, "true");
    return bench::wall_time([&] { clsoa::sort(records, key); })();
  };
}

template <class T>
bench::contender our_copy_if(std::size_t count = record_count()) {
  return bench::wall_time(
      [from = random_columns<T>(count), to = clsoa::struct_of_arrays<T>()]() mutable {
        clsoa::copy_if(from, to, "r.intensity > limit", clsoa::arg("limit", bench::key_threshold));
      });
}

/// A GPU takes over 100 us to switch between CUDA and OpenCL, and its caches are then cold. So
/// each contender runs four times, and the last run counts.
bench::contender settled(const bench::contender& run) {
  return [&run] {
    for (int k = 0; k < 3 && bench::on_gpu(); ++k) run();
    return run();
  };
}

void compare(benchmark::State& state, const bench::row& label, const bench::contender& ours,
             const bench::contender& baseline) {
  bench::compare(state, label, settled(ours), settled(baseline));
  clsoa::default_queue().trim();  // Later benchmarks should find the memory free.
}

void sort_vs_boost_compute(benchmark::State& state) {
  compare(state,
          {"sort Lights", "Boost.Compute stable_sort_by_key",
           bench::speedup(bench::on_gpu() ? 15 : 2, bench::devices::all)},
          our_sort(&Light::intensity), bench::with_boost_compute::sort(random_records<Light>()));
}
CLSOA_BENCHMARK(sort_vs_boost_compute, 5);

void copy_if_vs_boost_compute(benchmark::State& state) {
  compare(state,
          {"copy_if Lights, half kept", "Boost.Compute copy_if",
           bench::speedup(2, bench::devices::cpu)},
          our_copy_if<Light>(), bench::with_boost_compute::copy_if(random_records<Light>()));
}
CLSOA_BENCHMARK(copy_if_vs_boost_compute, 15);

void sort_vs_thrust(benchmark::State& state) {
  compare(state, {"sort Lights", "Thrust stable_sort_by_key", bench::speedup(2)},
          our_sort(&Light::intensity), bench::with_thrust::sort(random_records<Light>()));
}

void sort_wide_vs_thrust(benchmark::State& state) {
  compare(state, {"sort 84-byte records", "Thrust stable_sort_by_key", bench::speedup(2)},
          our_sort(&Payload::a), bench::with_thrust::sort(random_records<Payload>()));
}

void copy_if_vs_thrust(benchmark::State& state) {
  compare(state, {"copy_if Lights (36 bytes), half kept", "Thrust, 36 bytes", bench::speedup(1)},
          our_copy_if<Light>(), bench::with_thrust::copy_if(random_records(9)));
}

void copy_if_packed_vs_thrust(benchmark::State& state) {
  compare(state,
          {"copy_if packed Lights (28 bytes), half kept", "Thrust, 28 bytes", bench::speedup(1)},
          our_copy_if<PackedLight>(), bench::with_thrust::copy_if(random_records<Light>()));
}

/// For calls that return a result, and so have waited for the device.
template <class Work>
bench::contender result_time(Work work) {
  return [work] { return bench::seconds([&] { benchmark::DoNotOptimize(work()); }); };
}

void count_if_vs_thrust(benchmark::State& state) {
  const auto lights = random_columns<Light>();
  compare(state, {"count_if on one field", "Thrust over the structs", bench::speedup(3)},
          result_time([&] {
            return clsoa::count_if(lights, "r.intensity > limit",
                                   clsoa::arg("limit", bench::key_threshold));
          }),
          bench::with_thrust::count_if(random_records<Light>()));
}

void sum_vs_thrust(benchmark::State& state) {
  const auto lights = random_columns<Light>();
  compare(state, {"sum of a column", "Thrust reduce of a float array", bench::speedup(1)},
          result_time([&] { return clsoa::reduce(lights, &Light::intensity, clsoa::sum); }),
          bench::with_thrust::sum(random_records<Light>()));
}

struct Deposit {
  int cell;
  float energy;
};

std::size_t size_of_row(const benchmark::State& state) { return std::size_t{1} << state.range(0); }

void compare_with_cub(benchmark::State& state, const std::string& what,
                      const bench::contender& ours, const bench::contender& cub) {
  compare(state,
          {what + ", 2^" + std::to_string(state.range(0)), "CUB",
           bench::slowdown(1.05, bench::devices::gpu, 15e-6)},
          ours, cub);
}

void sort_vs_cub(benchmark::State& state) {
  const std::size_t count = size_of_row(state);
  compare_with_cub(state, "sort", our_sort(&Light::intensity, count),
                   bench::with_cub::sort(random_records<Light>(count)));
}

void copy_if_vs_cub(benchmark::State& state) {
  const std::size_t count = size_of_row(state);
  compare_with_cub(state, "copy_if", our_copy_if<Light>(count),
                   bench::with_cub::copy_if(random_records<Light>(count)));
}

void sum_vs_cub(benchmark::State& state) {
  const auto lights = random_columns<Light>(size_of_row(state));
  compare_with_cub(state, "reduce", result_time([&] {
                     return clsoa::reduce(lights, &Light::intensity, clsoa::sum);
                   }),
                   bench::with_cub::sum(random_records<Light>(lights.size())));
}

void for_each_vs_cub(benchmark::State& state) {
  auto lights = random_columns<Light>(size_of_row(state));
  compare_with_cub(state, "for_each",
                   bench::wall_time([&] { clsoa::for_each(lights, "r.intensity *= -1;"); }),
                   bench::with_cub::for_each(random_records<Light>(lights.size())));
}

/// A run has 16 records on average.
void reduce_by_key_vs_cub(benchmark::State& state) {
  const bench::float_records energies = random_records<Light>(size_of_row(state));
  std::vector<int> cells;
  clsoa::soa_vector<Deposit> deposits;
  for (std::size_t k = 0; k < energies.count; ++k) {
    cells.push_back(k == 0 ? 0 : cells.back() + (energies.data[k] < 1.F / 16 ? 1 : 0));
    deposits.push_back({cells.back(), energies.key(k)});
  }
  clsoa::soa_vector<int> keys;
  clsoa::soa_vector<float> sums;
  compare_with_cub(state, "reduce_by_key", result_time([&] {
                     return clsoa::reduce_by_key(deposits, &Deposit::cell, &Deposit::energy, keys,
                                                 sums);
                   }),
                   bench::with_cub::sum_by_key(cells.data(), energies));
}

/// Leaves the row out where Thrust and CUB cannot run.
template <void (*Benchmark)(benchmark::State&)>
void if_cuda(benchmark::State& state) {
  if (has_cuda()) return Benchmark(state);
  state.SkipWithError("needs nvcc and a CUDA device");
}
CLSOA_BENCHMARK(if_cuda<sort_vs_thrust>, 15);
CLSOA_BENCHMARK(if_cuda<sort_wide_vs_thrust>, 9);
CLSOA_BENCHMARK(if_cuda<copy_if_vs_thrust>, 25);
CLSOA_BENCHMARK(if_cuda<copy_if_packed_vs_thrust>, 25);
CLSOA_BENCHMARK(if_cuda<count_if_vs_thrust>, 101);
CLSOA_BENCHMARK(if_cuda<sum_vs_thrust>, 101);
CLSOA_BENCHMARK(if_cuda<sort_vs_cub>, 25)->DenseRange(10, 24, 2);
CLSOA_BENCHMARK(if_cuda<copy_if_vs_cub>, 25)->DenseRange(10, 24, 2);
CLSOA_BENCHMARK(if_cuda<sum_vs_cub>, 25)->DenseRange(10, 24, 2);
CLSOA_BENCHMARK(if_cuda<for_each_vs_cub>, 25)->DenseRange(10, 24, 2);
CLSOA_BENCHMARK(if_cuda<reduce_by_key_vs_cub>, 25)->DenseRange(10, 24, 2);

}  // namespace
