// Streams a data set through two small containers, as for data larger than the device. While one
// chunk is on its way up, the one before is computed and on its way down.

#include <clsoa/clsoa.hpp>

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>
#include <vector>

struct Reading {
  int sensor;
  float raw, calibrated;
};

int main() {
  std::vector<Reading> readings(3'000'001);
  for (std::size_t i = 0; i < readings.size(); ++i) readings[i] = {int(i % 7), float(i % 1000), 0};

  auto calibrate = clsoa::build<Reading>(R"(
    kernel void calibrate(SOA_PARAMS(Reading, r)) {
      SOA_VIEW(Reading, r);
      size_t i = get_global_id(0);
      if (i < r.size) r.calibrated[i] = 2 * r.raw[i] + r.sensor[i];
    })")
                       .kernel("calibrate");

  // Optional: the device then reaches this memory itself, and no thread has to copy it.
  const clsoa::pinned pin(clsoa::default_queue(), readings);

  constexpr std::size_t chunk = 1 << 19;
  std::array both{clsoa::struct_of_arrays<Reading>(chunk), clsoa::struct_of_arrays<Reading>(chunk)};
  for (std::size_t first = 0; first < readings.size(); first += chunk) {
    const auto part = std::span(readings).subspan(first, std::min(chunk, readings.size() - first));
    auto& columns = both[first / chunk % 2];
    columns.resize(part.size());
    columns.upload_async(part);
    calibrate(clsoa::at_least(part.size()), columns);
    columns.download_async(part);
  }
  clsoa::default_queue().finish();

  const auto wrong = std::count_if(readings.begin(), readings.end(), [](const Reading& each) {
    return each.calibrated != 2 * each.raw + float(each.sensor);
  });
  std::printf("%td of %zu readings are wrong\n", wrong, readings.size());
  return wrong == 0 ? 0 : 1;
}
