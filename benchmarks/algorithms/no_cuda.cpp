// Stands in for thrust.cu and cub.cu in a build without nvcc.

#include "baselines.hpp"

namespace bench::with_thrust {

bool available() { return false; }

std::function<double()> sort(float_records /*records*/) { return {}; }
std::function<double()> copy_if(float_records /*records*/) { return {}; }
std::function<double()> count_if(float_records /*records*/) { return {}; }
std::function<double()> sum(float_records /*records*/) { return {}; }

}  // namespace bench::with_thrust

namespace bench::with_cub {

std::function<double()> sort(float_records /*records*/) { return {}; }
std::function<double()> copy_if(float_records /*records*/) { return {}; }
std::function<double()> sum(float_records /*records*/) { return {}; }
std::function<double()> for_each(float_records /*records*/) { return {}; }
std::function<double()> sum_by_key(const int* /*cells*/, float_records /*records*/) { return {}; }

}  // namespace bench::with_cub
