#pragma once

#include "algorithm/tuning.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>

using clsoa::detail::algorithm::device_path;

struct Payload {
  float a;
  float v[20];
};

struct Pair {
  std::uint32_t a, b;
};

struct Contact {
  std::uint32_t index1, index2;
  cl_short4 coords;
};

struct Point {
  std::int16_t x, y;
};

/// Every kind of column, and no padding. As a template, it has no name in kernels.
template <class Mass>
struct Mixed {
  clsoa::float3 pos, vel;
  Mass mass;
  Point corners[2];
  Point cell;
  clsoa::half weight;
  bool alive;
  std::int8_t local;
};

template <class Mass>
struct clsoa::record_traits<Mixed<Mass>> {
  using M = Mixed<Mass>;
  static constexpr auto options =
      clsoa::options(clsoa::packed(&M::vel), clsoa::together(&M::pos, &M::mass));
};

using Particle = Mixed<float>;

inline std::vector<Particle> random_particles(std::size_t count) {
  std::mt19937 random(3);
  const auto real = [&] { return static_cast<float>(random() % 200) - 100; };
  const auto point = [&] {
    return Point{static_cast<std::int16_t>(real()), static_cast<std::int16_t>(random() % 7)};
  };
  std::vector<Particle> result(count);
  for (Particle& each : result) {
    each = {{real(), real(), real()},
            {real(), real(), real()},
            real(),
            {point(), point()},
            point(),
            real() / 4,
            random() % 3 == 0,
            static_cast<std::int8_t>(real())};
  }
  return result;
}

/// Any bit pattern, NaNs included.
template <class T>
std::vector<T> random_bits(std::size_t count, unsigned seed = 1) {
  std::vector<T> result(count);
  std::mt19937 random(seed);
  for (std::byte& each : std::as_writable_bytes(std::span(result))) {
    each = static_cast<std::byte>(random());
  }
  return result;
}

template <class T>
clsoa::soa_vector<T> vector_of(const std::vector<T>& records) {
  return {records.begin(), records.end()};
}

template <class T>
clsoa::struct_of_arrays<T> arrays_of(const std::vector<T>& records) {
  clsoa::struct_of_arrays<T> result(records.size());
  result.upload(records);
  return result;
}

/// For records without padding.
template <class Container, class T>
bool holds_bytes(const Container& actual, const std::vector<T>& expected) {
  const std::vector<T> found = records_of(actual);
  return found.size() == expected.size() &&
         (found.empty() ||
          std::memcmp(found.data(), expected.data(), found.size() * sizeof(T)) == 0);
}

/// Fewer records for the simulator, which is slow.
inline std::size_t many() { return on_simulator() ? 700 : 30011; }

/// While it lives, few records make many chunks, windows and bundles, on the given path.
class small_scale {
 public:
  explicit small_scale(device_path path) {
    clsoa::detail::algorithm::tuning = {
        .path = path, .largest_group = 32, .window = many() * 5 / 6, .fewest_packed = 100};
  }
  ~small_scale() { clsoa::detail::algorithm::tuning = {}; }
};

/// The paths that are right on any device. Tests without a `small_scale` take the device's own.
#define EACH_PATH GENERATE(device_path::portable, device_path::serial)
