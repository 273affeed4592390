#pragma once

// Records and layouts for the tests of the layers that work with any layout.

#include "layout/layout_text.hpp"
#include "support/support.hpp"

#include <cstdint>
#include <random>
#include <vector>

struct Joint {
  short id;
  std::int64_t angle;
};

/// It has padding, three-lane vectors, and an array of padded structs.
struct Limb {
  char tag;
  clsoa::float3 pos, vel;
  Joint joints[3];
  std::uint8_t flags[5];
  float mass;
};

template <class T>
const clsoa::detail::device_layout& layout_of(std::string_view text) {
  const clsoa::detail::schema& type = clsoa::detail::schema_of<T>();
  return text == "declared" ? host_layout(type) : parse_layout(type, text);
}

inline const std::vector<std::string> limb_layouts{"columns",
                                                   "declared",
                                                   "packed(pos vel)",
                                                   "tag pos mass | joints",
                                                   "tag pos vel joints flags mass | packed(vel)",
                                                   "vel | joints.id flags"};

/// Seeded records, in which every byte is random, padding included.
template <class T>
std::vector<T> random_bytes(std::size_t count) {
  std::vector<T> records(count);
  std::minstd_rand random(1);
  for (std::byte& each : std::as_writable_bytes(std::span(records))) {
    each = static_cast<std::byte>(random() % 255 + 1);
  }
  return records;
}
