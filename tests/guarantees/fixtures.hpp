#pragma once

#include "guarantees/layer.hpp"
#include "support/support.hpp"

#include <cstdint>
#include <cstdlib>
#include <vector>

enum class layout { plain, packed, partly_together, together };

/// A record with padding, a three-lane vector, an array and a bool, in each layout.
template <layout>
struct Body {
  int id;
  clsoa::float3 pos;
  std::int16_t links[3];
  bool alive;
  float mass;
  friend bool operator==(const Body&, const Body&) = default;
};

template <layout Layout>
struct clsoa::record_traits<Body<Layout>> {
  using T = Body<Layout>;
  static constexpr auto name = "Body";
  static constexpr auto options = [] {
    if constexpr (Layout == layout::plain) {
      return clsoa::options();
    } else if constexpr (Layout == layout::packed) {
      return clsoa::options(clsoa::packed());
    } else if constexpr (Layout == layout::partly_together) {
      return clsoa::options(clsoa::together(&T::id, &T::pos, &T::links));
    } else {
      return clsoa::options(clsoa::packed(), clsoa::together());
    }
  }();
};

using PlainBody = Body<layout::plain>;

template <class T>
T body_number(std::size_t index) {
  const auto n = static_cast<std::int16_t>(index * 7919 % 30011);
  const auto x = static_cast<float>(n);
  return {n, {x, x + 1, x + 2}, {n, 1, static_cast<std::int16_t>(-n)}, n % 3 != 0, x / 4};
}

template <class T>
std::vector<T> numbered_bodies(std::size_t count, std::size_t first = 0) {
  std::vector<T> result(count);
  for (T& each : result) each = body_number<T>(first++);
  return result;
}

/// `advance(bodies)`, `weigh(const bodies, out)` and `negate(column)`.
inline constexpr const char* body_source = R"(
  kernel void advance(SOA_PARAMS(Body, v)) {
    SOA_VIEW(Body, v);
    size_t i = get_global_id(0);
    if (i >= v.size) return;
    Body b = Body_load(v, i);
    b.id += 1;
    b.pos = b.pos.yzx;
    b.links[1] ^= b.links[2];
    b.alive = !b.alive;
    b.mass = -b.mass;
    Body_store(v, i, b);
  }
  kernel void weigh(SOA_CONST_PARAMS(Body, v), global float* out) {
    SOA_CONST_VIEW(Body, v);
    size_t i = get_global_id(0);
    if (i < v.size) out[i] = SOA_FIELD(v, mass, i) + SOA_AT(v, links, i, 1);
  }
  kernel void negate(global float* values, ulong count) {
    size_t i = get_global_id(0);
    if (i < count) values[i] = -values[i];
  })";

/// What the kernels do.
template <class T>
void advance(std::vector<T>& bodies) {
  for (T& b : bodies) {
    b.id += 1;
    b.pos = {b.pos.y, b.pos.z, b.pos.x};
    b.links[1] ^= b.links[2];
    b.alive = !b.alive;
    b.mass = -b.mass;
  }
}

template <class T>
std::vector<float> weights(const std::vector<T>& bodies) {
  std::vector<float> result;
  result.reserve(bodies.size());
  for (const T& b : bodies) result.push_back(b.mass + static_cast<float>(b.links[1]));
  return result;
}

/// One work-group size for every launch, since PoCL compiles a kernel again for each.
inline clsoa::grid over(std::size_t count) { return clsoa::at_least(count, 8); }

/// Call it first in a test that needs the layer, and return if it is false.
inline bool has_layer() {
  (void)clsoa::default_queue();
  return can_test("an ICD loader with layers", layer::is_loaded());
}

/// While it lives, new queues see this device. At its end, no rule may have been broken.
class disguised_device {
 public:
  explicit disguised_device(const layer::disguise& device = {}) { layer::wear(device); }
  ~disguised_device() {
    layer::wear({});
    const std::set<std::string> violations = layer::take_violations();
    CAPTURE(violations);
    if (std::uncaught_exceptions() == 0) CHECK(violations.empty());
  }
};

/// It has no vendor, since the layer's failures do not spread as NVIDIA's do.
inline layer::disguise with_shared_memory(bool shared) {
  return {.numbers = {{CL_DEVICE_HOST_UNIFIED_MEMORY, shared ? CL_TRUE : CL_FALSE},
                      {CL_DEVICE_VENDOR_ID, 0}}};
}
