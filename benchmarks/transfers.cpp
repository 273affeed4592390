#include "harness.hpp"
#include "link.hpp"

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

using namespace bench;

namespace {

struct Pixel {
  std::uint8_t r, g, b;
};
struct Payload {
  float a;
  float v[20];
};
struct Cell {
  clsoa::float3 corners[4];
  int neighbours[4];
  float table[4][37];
};
static_assert(sizeof(Pixel) == 3 && sizeof(Payload) == 84 && sizeof(Cell) == 656);

/// Kernels that do nothing, so that a launch costs only its transfers.
template <class T>
class binders {
 public:
  explicit binders(const std::string& name)
      : program_(clsoa::build<T>("kernel void look(SOA_CONST_PARAMS(R, v)) {}\n"
                                 "kernel void touch(SOA_PARAMS(R, v)) {}",
                                 "-DR=" + name)) {}

  contender upload(clsoa::soa_vector<T>& records) const {
    return wall_time([&] {
      (void)records.write();
      look_(1, records);
    });
  }
  contender readback(clsoa::soa_vector<T>& records) const {
    return [&] {
      touch_(1, records);
      return wall_time([&] { (void)records.read(); })();
    };
  }
  contender round_trip(clsoa::soa_vector<T>& records) const {
    return [&] { return upload(records)() + readback(records)(); };
  }

 private:
  clsoa::program program_;
  clsoa::kernel look_ = program_.kernel("look");
  clsoa::kernel touch_ = program_.kernel("touch");
};

std::vector<Light>& lights() {
  static std::vector<Light> shared = random_lights(record_count());
  return shared;
}

clsoa::soa_vector<Light> light_vector() { return {lights().begin(), lights().end()}; }

/// Each test has two instances, the first for the way up.
bool goes_up(const benchmark::State& state) { return state.range(0) == 0; }

template <class T>
void against_the_link(benchmark::State& state, const std::string& name, const std::string& what,
                      double share) {
  // Without a GPU there may be no room for 11 GB, and the target does not apply.
  const std::size_t count =
      on_gpu() ? record_count() : std::min(record_count(), (256U << 20) / sizeof(T));
  clsoa::soa_vector<T> records;
  records.reserve(count);
  const auto sample = std::as_bytes(std::span(lights()).first(1 << 16));
  for (std::size_t k = 0; k < count; ++k) {
    T record;
    std::memcpy(&record, &sample[k % 1000 * sizeof(T)], sizeof(T));
    records.push_back(record);
  }
  const binders<T> bind(name);
  const pinned_link link(count * sizeof(T));
  const bool up = goes_up(state);
  compare(
      state,
      {what + (up ? " upload" : " readback"), up ? "pinned write" : "pinned read", speedup(share)},
      up ? bind.upload(records) : bind.readback(records), link.move(up));
}

void vector_of_lights(benchmark::State& state) {
  against_the_link<Light>(state, "Light", "soa_vector", 0.9);
}
void vector_of_3_bytes(benchmark::State& state) {
  against_the_link<Pixel>(state, "Pixel", "3-byte records,", 0.85);
}
void vector_of_84_bytes(benchmark::State& state) {
  against_the_link<Payload>(state, "Payload", "84-byte records,", 0.85);
}
void vector_of_656_bytes(benchmark::State& state) {
  against_the_link<Cell>(state, "Cell", "656-byte records,", 0.85);
}

void first_upload(benchmark::State& state) {
  const binders<Light> bind("Light");
  const pinned_link link(lights().size() * sizeof(Light));
  const auto ours = [&] {
    clsoa::soa_vector<Light> fresh = light_vector();
    return bind.upload(fresh)();
  };
  compare(state, {"soa_vector first upload (allocates, pins)", "pinned write"}, ours,
          link.move(true));
}

void plain_vector(benchmark::State& state) {
  clsoa::struct_of_arrays<Light> columns(lights().size());
  columns.upload(lights());
  const plain_link link(lights());
  if (goes_up(state)) {
    compare(state, {"struct_of_arrays upload from std::vector", "plain write", speedup(3)},
            wall_time([&] { columns.upload(lights()); }), wall_time([&] { link.write(); }));
  } else {
    compare(state, {"struct_of_arrays download to std::vector", "plain read", speedup(2.5)},
            wall_time([&] { columns.download(lights()); }), wall_time([&] { link.read(); }));
  }
}

void vector_round_trip(benchmark::State& state) {
  clsoa::soa_vector<Light> records = light_vector();
  const binders<Light> bind("Light");
  const plain_link link(lights());
  compare(state, {"soa_vector round trip", "plain write and read", slowdown(1.25, devices::all)},
          bind.round_trip(records), link.round_trip());
}

void sized_round_trip(benchmark::State& state) {
  const auto bytes = static_cast<std::size_t>(state.range(0));
  if (!on_gpu() && bytes > 100'000'000) return state.SkipWithError("it needs a GPU");
  std::vector<Light> records(bytes / sizeof(Light));
  for (std::size_t k = 0; k < records.size(); ++k) records[k] = lights()[k % 4096];
  clsoa::struct_of_arrays<Light> columns(records.size());
  const plain_link link(records);
  const std::string size = bytes < 1'000'000       ? std::to_string(bytes / 1000) + " KB"
                           : bytes < 1'000'000'000 ? std::to_string(bytes / 1'000'000) + " MB"
                                                   : std::to_string(bytes / 1'000'000'000) + " GB";
  compare(
      state,
      {"round trip of " + size, "plain write and read", slowdown(1.25, devices::gpu, 3 * 20e-6)},
      wall_time([&] {
        columns.upload(records);
        columns.download(records);
      }),
      link.round_trip());
}

clsoa::kernel partial_kernel(std::string_view name) {
  static const clsoa::program program = clsoa::build<Light>(R"(
    kernel void set_all(global float* intensity) { intensity[get_global_id(0)] = get_global_id(0); }
    kernel void bump(SOA_PARAMS(Light, v), uint i) { SOA_VIEW(Light, v); v.intensity[i] += 1; })");
  return program.kernel(name);
}

void one_field(benchmark::State& state) {
  clsoa::soa_vector<Light> records = light_vector();
  const binders<Light> bind("Light");
  const clsoa::kernel set_all = partial_kernel("set_all");
  std::vector<float> values(records.size());
  const bool maps = state.range(0) == 1;
  const auto ours = [&] {
    set_all(records.size(), records.field(&Light::intensity));
    if (maps) {
      values[0] = std::as_const(records).map(&Light::intensity)[5];
    } else {
      records.download(&Light::intensity, values);
    }
  };
  compare(state,
          {std::string("kernel writes a field, host ") + (maps ? "maps it" : "downloads it"),
           "full readback", speedup(4)},
          wall_time(ours), bind.readback(records));
}

void one_record(benchmark::State& state) {
  clsoa::soa_vector<Light> records = light_vector();
  const binders<Light> bind("Light");
  const clsoa::kernel bump = partial_kernel("bump");
  const contender full = bind.round_trip(records);
  const auto ours = [&] {
    records.set(12345, lights()[0]);
    bump(1, records, 12345);
    benchmark::DoNotOptimize(records.get(12345));
  };
  compare(state, {"set, launch, get of one record", "full round trip", speedup(30, devices::all)},
          wall_time(ours), full);
}

}  // namespace

CLSOA_BENCHMARK(vector_of_lights, 31)->DenseRange(0, 1);
CLSOA_BENCHMARK(first_upload, 3);
CLSOA_BENCHMARK(plain_vector, 9)->DenseRange(0, 1);
CLSOA_BENCHMARK(vector_round_trip, 9);
CLSOA_BENCHMARK(one_field, 11)->DenseRange(0, 1);
CLSOA_BENCHMARK(one_record, 11);
CLSOA_BENCHMARK(vector_of_3_bytes, 21)->DenseRange(0, 1);
CLSOA_BENCHMARK(vector_of_84_bytes, 5)->DenseRange(0, 1);
CLSOA_BENCHMARK(vector_of_656_bytes, 3)->DenseRange(0, 1);
CLSOA_BENCHMARK(sized_round_trip, 101)->RangeMultiplier(10)->Range(1000, 10'000'000);
CLSOA_BENCHMARK(sized_round_trip, 3)->Arg(100'000'000)->Arg(1'000'000'000)->Arg(4'000'000'000);
