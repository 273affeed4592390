#include "../harness.hpp"
#include "baselines.hpp"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/stable_sort_by_key.hpp>
#include <boost/compute/closure.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/types/struct.hpp>

#include <memory>

namespace compute = boost::compute;

/// A Light's 28 bytes, which OpenCL lays out as the host does.
struct flat_light {
  float x, y, z, red, green, blue, key;
};
BOOST_COMPUTE_ADAPT_STRUCT(flat_light, flat_light, (x, y, z, red, green, blue, key))

namespace bench::with_boost_compute {
namespace {

compute::command_queue default_queue() {
  return compute::command_queue(clsoa::default_queue().native().get());
}

template <class T>
std::shared_ptr<compute::vector<T>> upload(const T* first, std::size_t count) {
  compute::command_queue queue = default_queue();
  return std::make_shared<compute::vector<T>>(first, first + count, queue);
}

std::shared_ptr<compute::vector<flat_light>> upload(float_records given) {
  return upload(reinterpret_cast<const flat_light*>(given.data), given.count);
}

}  // namespace

std::function<double()> sort(float_records records) {
  std::vector<float> given(records.count);
  for (std::size_t k = 0; k < given.size(); ++k) given[k] = records.key(k);
  return [unsorted = upload(given.data(), given.size()), keys = upload(given.data(), given.size()),
          lights = upload(records)] {
    compute::command_queue queue = default_queue();
    compute::copy(unsorted->begin(), unsorted->end(), keys->begin(), queue);
    return wall_time(
        [&] { compute::stable_sort_by_key(keys->begin(), keys->end(), lights->begin(), queue); })();
  };
}

std::function<double()> copy_if(float_records records) {
  return wall_time([from = upload(records), to = upload(records)] {
    const float threshold = key_threshold;
    BOOST_COMPUTE_CLOSURE(bool, is_kept, (flat_light each), (threshold),
                          { return each.key > threshold; });
    compute::command_queue queue = default_queue();
    compute::copy_if(from->begin(), from->end(), to->begin(), is_kept, queue);
  });
}

}  // namespace bench::with_boost_compute
