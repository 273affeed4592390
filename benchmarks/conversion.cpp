// Converting records between layouts on the device, against a copy of as many bytes.

#include "harness.hpp"
#include "layout/layout_text.hpp"
#include "transfer/device_convert.hpp"

#include <array>
#include <string>

using namespace bench;

namespace {

constexpr std::array layout_texts{"columns", "declared", "packed(pos color)",
                                  "pos color intensity"};

clsoa::detail::device_columns lights_in(clsoa::detail::runtime& owner, std::string_view text) {
  const clsoa::detail::schema& type = clsoa::detail::schema_of<Light>();
  const clsoa::detail::device_layout& layout =
      text == "declared" ? host_layout(type) : parse_layout(type, text);
  clsoa::detail::device_columns result = allocate_columns(owner, layout, record_count());
  static const cl::Buffer lights =
      device_buffer(record_count() * sizeof(Light), random_lights(record_count()).data());
  copy_records(owner, {type, lights()}, result, record_count());
  return result;
}

void conversion(benchmark::State& state) {
  clsoa::detail::runtime& owner = *clsoa::detail::default_runtime();
  const auto from = lights_in(owner, layout_texts.at(state.range(0)));
  const auto to = lights_in(owner, layout_texts.at(state.range(1)));
  // The copy reads and writes as many bytes in all as the conversion does.
  const std::size_t bytes = (from.bytes() + to.bytes()) / 2;
  const cl::Buffer source = device_buffer(bytes);
  const cl::Buffer target = device_buffer(bytes);
  const cl::CommandQueue queue = clsoa::default_queue().native();
  compare(state,
          {"convert " + from.layout->text + " to " + to.layout->text, "device copy", speedup(0.7)},
          wall_time([&] { copy_records(owner, from, to, record_count()); }), wall_time([&] {
            require_success(queue.enqueueCopyBuffer(source, target, 0, 0, bytes));
          }));
}

}  // namespace

BENCHMARK(conversion)->Iterations(15)->UseManualTime()->Apply([](auto* family) {
  for (int from = 0; from < std::ssize(layout_texts); ++from) {
    for (int to = 0; to < std::ssize(layout_texts); ++to) {
      if (from != to) family->Args({from, to});
    }
  }
});
