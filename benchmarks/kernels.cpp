// One source under each layout, against an array of structs and against hand-written arrays.

#include "harness.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <string>

using namespace bench;

namespace {

enum class layout { columns, packed, together, together_packed };

template <layout>
struct LaidOut {
  clsoa::float3 pos, color;
  float intensity;
};

}  // namespace

template <layout Layout>
struct clsoa::record_traits<LaidOut<Layout>> {
  static constexpr auto name = "Light";
  static constexpr auto options = [] {
    if constexpr (Layout == layout::columns) return clsoa::options();
    if constexpr (Layout == layout::packed) return clsoa::options(clsoa::packed());
    if constexpr (Layout == layout::together) return clsoa::options(clsoa::together());
    if constexpr (Layout == layout::together_packed)
      return clsoa::options(clsoa::together(), clsoa::packed());
  }();
};

namespace {

constexpr const char* generic_source = R"(
  kernel void one_field(SOA_PARAMS(Light, v), float f) {
    SOA_VIEW(Light, v);
    size_t i = get_global_id(0);
    if (i < v.size) SOA_FIELD(v, intensity, i) *= f;
  }
  kernel void every_field(SOA_PARAMS(Light, v), float f) {
    SOA_VIEW(Light, v);
    size_t i = get_global_id(0);
    if (i >= v.size) return;
    Light l = Light_load(v, i);
    l.pos *= f; l.color *= f; l.intensity *= f;
    Light_store(v, i, l);
  }
  kernel void gather(SOA_CONST_PARAMS(Light, v), global const uint* at, global float* out) {
    SOA_CONST_VIEW(Light, v);
    size_t i = get_global_id(0);
    if (i >= v.size) return;
    Light l = Light_load(v, at[i]);
    out[i] = dot(l.pos, l.color) * l.intensity;
  })";

constexpr const char* hand_written_source = R"(
  typedef struct { float3 pos, color; float intensity; } Light;
  kernel void one_field(global Light* restrict v, uint n, float f) {
    size_t i = get_global_id(0);
    if (i < n) v[i].intensity *= f;
  }
  kernel void every_field(global Light* restrict v, uint n, float f) {
    size_t i = get_global_id(0);
    if (i < n) { v[i].pos *= f; v[i].color *= f; v[i].intensity *= f; }
  }
  kernel void gather(global const Light* restrict v, uint n, global const uint* at, global float* out) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    Light l = v[at[i]];
    out[i] = dot(l.pos, l.color) * l.intensity;
  }
  kernel void one_array(global float* restrict intensity, uint n, float f) {
    size_t i = get_global_id(0);
    if (i < n) intensity[i] *= f;
  }
  kernel void every_array(global float* restrict pos, global float* restrict color,
                          global float* restrict intensity, uint n, float f) {
    size_t i = get_global_id(0);
    if (i >= n) return;
    float3 p = vload3(i, pos), c = vload3(i, color);
    float s = intensity[i];
    vstore3(p * f, i, pos); vstore3(c * f, i, color); intensity[i] = s * f;
  })";

/// The time of one launch, among enough to keep the device busy.
template <class... Args>
contender per_launch(const clsoa::kernel& kernel, Args&... args) {
  return [kernel, &args...] {
    const int launches = on_gpu() ? 20 : 1;
    return wall_time([&] {
             for (int k = 0; k < launches; ++k) kernel(clsoa::at_least(record_count()), args...);
           })() /
           launches;
  };
}

/// The same data in every form. It is built once, since that takes longer than the kernels.
struct workload {
  std::size_t count = record_count();
  float factor = -1;
  std::vector<Light> lights = random_lights(count);
  clsoa::program by_hand = clsoa::build<>(hand_written_source);
  cl::Buffer indices = shuffled_indices();
  cl::Buffer out = device_buffer(count * sizeof(float));
  cl::Buffer structs = padded_structs();
  cl::Buffer pos = device_buffer(count * 12, lights.data());
  cl::Buffer color = device_buffer(count * 12, lights.data());
  cl::Buffer intensity = device_buffer(count * 4, lights.data());

  [[nodiscard]] cl::Buffer shuffled_indices() const {
    std::vector<cl_uint> at(count);
    std::iota(at.begin(), at.end(), 0U);
    std::shuffle(at.begin(), at.end(), std::minstd_rand(1));
    return device_buffer(count * sizeof(cl_uint), at.data());
  }

  [[nodiscard]] cl::Buffer padded_structs() const {
    std::vector<cl_float4> padded;
    padded.reserve(3 * count);
    for (const auto& [p, c, power] : lights) {
      padded.insert(padded.end(), {{{p.x, p.y, p.z}}, {{c.x, c.y, c.z}}, {{power}}});
    }
    return device_buffer(padded.size() * sizeof(cl_float4), padded.data());
  }

  template <class... Records>
  contender run(const clsoa::kernel& kernel, const std::string& job, Records&... records) {
    return job == "gather" ? per_launch(kernel, records..., indices, out)
                           : per_launch(kernel, records..., factor);
  }
};

workload& shared_workload() {
  static workload instance;
  return instance;
}

template <layout Layout>
contender with_layout(const std::string& job) {
  using record = LaidOut<Layout>;
  workload& data = shared_workload();
  static clsoa::struct_of_arrays<record> columns = [&] {
    clsoa::struct_of_arrays<record> made(data.count);
    made.split_from(device_buffer(data.count * sizeof(Light), data.lights.data()));
    return made;
  }();
  static const clsoa::program program = clsoa::build<record>(generic_source);
  return data.run(program.kernel(job), job, columns);
}

void layouts(benchmark::State& state) {
  const std::string job = std::array{"one_field", "every_field", "gather"}.at(state.range(0));
  const auto chosen = static_cast<layout>(state.range(1));
  const auto ours = std::array{with_layout<layout::columns>, with_layout<layout::packed>,
                               with_layout<layout::together>, with_layout<layout::together_packed>}
                        .at(state.range(1));
  const std::string what =
      std::array{"scale one field", "update every field", "gather records"}.at(state.range(0));
  const char* how =
      std::array{"columns", "packed", "together", "together and packed"}.at(state.range(1));
  const target goal = job == "one_field" && chosen == layout::columns    ? speedup(6)
                      : job == "every_field" && chosen == layout::packed ? speedup(3.3)
                      : job == "gather" && chosen == layout::together    ? speedup(1)
                                                                         : target{};
  workload& data = shared_workload();
  compare(state, {what + ", " + how, "48-byte structs", goal}, ours(job),
          data.run(data.by_hand.kernel(job), job, data.structs, data.count));
}

void one_field_by_hand(benchmark::State& state) {
  workload& data = shared_workload();
  compare(state, {"scale one field, columns", "hand-written arrays", slowdown(1.03)},
          with_layout<layout::columns>("one_field"),
          per_launch(data.by_hand.kernel("one_array"), data.intensity, data.count, data.factor));
}

void one_field_plain(benchmark::State& state) {
  workload& data = shared_workload();
  const clsoa::kernel plain = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } Light;
    kernel void one_field(global Light* v, uint n, float f) {
      size_t i = get_global_id(0);
      if (i < n) v[i].intensity *= f;
    })")
                                  .kernel("one_field");
  clsoa::soa_vector<Light> lights(data.lights.begin(), data.lights.end());
  compare(state, {"plain: scale one field", "the macro kernel", slowdown(1.03)},
          per_launch(plain, lights, data.count, data.factor),
          with_layout<layout::columns>("one_field"));
}

void every_field_by_hand(benchmark::State& state) {
  workload& data = shared_workload();
  compare(state, {"update every field, packed", "hand-written vload3", slowdown(1.03)},
          with_layout<layout::packed>("every_field"),
          per_launch(data.by_hand.kernel("every_array"), data.pos, data.color, data.intensity,
                     data.count, data.factor));
}

struct Grain {
  float position, mass, force;
};

// The sum stays in a register only if the compiler knows that the columns do not overlap.
constexpr const char* neighbour_source = R"(
  #define ACCUMULATE(position, mass, force, n)             \
    size_t i = get_global_id(0);                           \
    if (i + 32 < n) {                                      \
      for (int k = 1; k <= 32; ++k)                        \
        force[i] += mass[i + k] * (position[i + k] - position[i]); \
    }                                                      \
    FINISH;
  kernel void columns(SOA_PARAMS(Grain, v)) {
    SOA_VIEW(Grain, v);
    ACCUMULATE(v.position, v.mass, v.force, v.size)
  }
  kernel void arrays(global float* restrict position, global float* restrict mass,
                     global float* restrict force, ulong n) {
    ACCUMULATE(position, mass, force, n)
  })";

void neighbours(benchmark::State& state) {
  const bool has_barrier = state.range(0) != 0;
  const clsoa::program program = clsoa::build<Grain>(
      neighbour_source, has_barrier ? "-DFINISH=barrier(CLK_GLOBAL_MEM_FENCE)" : "-DFINISH=");
  std::size_t count = record_count();
  clsoa::struct_of_arrays<Grain> grains(count, {1, 2, 0});
  // Both sides use the same buffers, whose placement would otherwise decide a close race.
  auto position = grains.field(&Grain::position);
  auto mass = grains.field(&Grain::mass);
  auto force = grains.field(&Grain::force);
  compare(state,
          {has_barrier ? "neighbour loop, with a barrier" : "neighbour loop, no barrier",
           "hand-written restrict arrays", slowdown(has_barrier ? 1.10 : 1.03)},
          per_launch(program.kernel("columns"), grains),
          per_launch(program.kernel("arrays"), position, mass, force, count));
}

}  // namespace

CLSOA_BENCHMARK(neighbours, 21)->Arg(0)->Arg(1);
CLSOA_BENCHMARK(one_field_by_hand, 21);
CLSOA_BENCHMARK(one_field_plain, 21);
CLSOA_BENCHMARK(every_field_by_hand, 21);
BENCHMARK(layouts)->Iterations(9)->UseManualTime()->Apply([](auto* family) {
  for (int job = 0; job < 3; ++job) {
    for (int each = 0; each < 4; ++each) family->Args({job, each});
  }
});
