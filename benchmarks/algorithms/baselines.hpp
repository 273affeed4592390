#pragma once

// What other libraries do with the same records, as arrays of structs. A record is `width` floats,
// of which the last is the key. Each function returns a contender, which times one run.

#include <cstddef>
#include <functional>

namespace bench {

struct float_records {
  const float* data;
  std::size_t count;
  std::size_t width;

  [[nodiscard]] float key(std::size_t index) const { return data[(index + 1) * width - 1]; }
};

/// The filters keep records whose key is above this.
inline constexpr float key_threshold = 0.5F;

/// With a caching allocator.
namespace with_thrust {

/// Whether it was built, and has a device.
bool available();

/// 7 or 21 floats wide.
std::function<double()> sort(float_records records);
/// 7 or 9 floats wide.
std::function<double()> copy_if(float_records records);
/// 7 floats wide.
std::function<double()> count_if(float_records records);
/// Of the keys, as an array of their own.
std::function<double()> sum(float_records records);

}  // namespace with_thrust

/// Wherever Thrust is available. Records are 7 floats wide, and are padded to 8.
namespace with_cub {

/// It extracts keys and indices, sorts those, and gathers the records.
std::function<double()> sort(float_records records);
std::function<double()> copy_if(float_records records);
/// The next three work on the keys, as an array of their own.
std::function<double()> sum(float_records records);
std::function<double()> for_each(float_records records);
std::function<double()> sum_by_key(const int* cells, float_records records);

}  // namespace with_cub

/// On clsoa's default queue, and 7 floats wide.
namespace with_boost_compute {

std::function<double()> sort(float_records records);
std::function<double()> copy_if(float_records records);

}  // namespace with_boost_compute
}  // namespace bench
