// The time to read OpenCL C, from its text to its declarations, and to translate it.

#include "harness.hpp"
#include "layout/layout_text.hpp"
#include "source/declared_schema.hpp"
#include "source/translation_unit.hpp"
#include "translate/translate.hpp"

#include <stdexcept>
#include <string>

namespace {

/// Forty lines, in which each @ stands for a number that makes the names unique.
constexpr std::string_view source_module = R"(// Particles that bounce within a box, with drag.
#define DRAG_@ 0.02f
#define CLAMP_@(v, low, high) fmin(fmax((v), (low)), (high))
#if defined(DOUBLE_PRECISION) && VERSION >= 2
typedef double real_@;
#else
typedef float real_@;
#endif

enum state_@ { resting_@, moving_@, state_count_@ };
typedef struct particle_@ {
  float3 position, velocity;
  real_@ mass;
  union { uint flags; uchar4 colour; };
  int neighbours[4 * state_count_@];
} __attribute__((aligned(16))) particle_@;

/* The force on one particle, from gravity and from the air.
   Heavier particles feel the air less. */
static inline float3 force_@(global const particle_@* restrict p, float3 gravity) {
  const float speed = length(p->velocity);
  return gravity * p->mass - p->velocity * (DRAG_@ * speed);
}

kernel void step_@(global particle_@* particles, constant float4* box, float dt, uint count) {
  const size_t i = get_global_id(0);
  if (i >= count) return;
  particle_@ p = particles[i];
  p.velocity += force_@(&particles[i], (float3)(0.0f, -9.81f, 0.0f)) * (dt / p.mass);
  for (int k = 0; k < 4 * state_count_@; ++k) {
    const int j = p.neighbours[k];
    if (j < 0 || (particles[j].flags & 1u) == resting_@) continue;
    const float3 apart = p.position - particles[j].position;
    p.velocity += apart * (dt / (dot(apart, apart) + 1e-6f));
  }
  p.position = CLAMP_@(p.position + p.velocity * dt, box[0].xyz, box[1].xyz);
  p.flags = dot(p.velocity, p.velocity) > 1e-4f ? moving_@ : resting_@;
  particles[i] = p;
}

)";

namespace source = clsoa::detail::source;

/// The time to read that many lines, and then to do `more` with them.
bench::contender reading_lines(std::size_t lines,
                               void (*more)(const source::translation_unit&) = nullptr) {
  const std::size_t modules = lines / 40;
  std::string text;
  for (std::size_t number = 0; number < modules; ++number) {
    for (const char c : source_module) text += c == '@' ? std::to_string(number) : std::string{c};
  }
  return [=] {
    return bench::seconds([&] {
      source::file_snapshot files(text, "-DDOUBLE_PRECISION -DVERSION=1");
      source::driver_macros driver;
      const auto result = source::read_translation_unit(files, driver);
      const auto& unit = std::get<source::translation_unit>(result);
      if (unit.functions.size() != 2 * modules || !unit.skipped.empty()) {
        throw std::runtime_error("the source was misread");
      }
      if (more != nullptr) more(unit);
    });
  };
}

/// As before a first launch, every kernel is analysed and one is translated.
void analyse_and_translate(const source::translation_unit& unit) {
  clsoa::detail::translation::program_index index(unit);
  benchmark::DoNotOptimize(clsoa::detail::analyse(index));
  const source::data_type& particle =
      *unit.find_kernel("step_0")->type->parameters[0].type->element.base;
  const clsoa::detail::record_parameter particles{
      0, &parse_layout(source::declared_schema(particle), "columns")};
  const auto result = clsoa::detail::translate(unit, "step_0", {&particles, 1});
  if (result.index() != 0) throw std::runtime_error("the kernel was not translated");
}

void translate_source(benchmark::State& state) {
  bench::compare(
      state,
      {"reading and translating 10,000 lines", "a budget", bench::slowdown(1, bench::devices::all)},
      reading_lines(10'000, analyse_and_translate), [] { return 100e-3; });
}

void read_source(benchmark::State& state) {
  bench::compare(
      state,
      {"reading 10,000 lines of source", "a budget", bench::slowdown(1, bench::devices::all)},
      reading_lines(10'000), [] { return 30e-3; });
}

void read_long_source(benchmark::State& state) {
  // The margin is for a text that no longer fits in the caches.
  bench::compare(
      state,
      {"reading 100,000 lines of source", "10,000 lines", bench::slowdown(20, bench::devices::all)},
      reading_lines(100'000), reading_lines(10'000));
}

}  // namespace

CLSOA_BENCHMARK(read_source, 21);
CLSOA_BENCHMARK(read_long_source, 7);
CLSOA_BENCHMARK(translate_source, 21);
