// Upload, kernel and download at once, in chunks, through containers that hold a quarter of the
// data.

#include "harness.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

using namespace bench;

namespace {

constexpr std::size_t chunks = 40;
constexpr std::size_t chunks_on_device = chunks / 4;

struct kernel_length {
  const char* name;
  int steps;
};

// On an H200, the medium kernel takes as long as a transfer.
constexpr std::array<kernel_length, 3> lengths{{{"short", 256}, {"medium", 660}, {"long", 1536}}};

constexpr const char* shade_source = R"(
  kernel void shade(SOA_PARAMS(Light, v), int steps) {
    SOA_VIEW(Light, v);
    Light light = Light_load(v, get_global_id(0));
    for (int k = 0; k < steps; ++k) light.color = sqrt(light.color + light.pos);
    Light_store(v, get_global_id(0), light);
  }
  kernel void shade_in_place(global float* records, int steps) {
    global float* light = records + 7 * get_global_id(0);
    float3 pos = vload3(0, light), color = vload3(1, light);
    for (int k = 0; k < steps; ++k) color = sqrt(color + pos);
    vstore3(color, 1, light);
  })";

class light_stream {
 public:
  light_stream(bool pins, int steps) : steps_(steps) {
    if (!pins) return;
    pins_.emplace_back(clsoa::default_queue(), lights_);
    pins_.emplace_back(clsoa::default_queue(), results_);
  }

  contender streamed() {
    ring_.assign(chunks_on_device, clsoa::struct_of_arrays<Light>(chunk_));
    return wall_time([this] {
      for_each_chunk([&](std::size_t turn, std::span<const Light> from, std::span<Light> to) {
        ring_[turn].upload_async(from);
        shade_(from.size(), ring_[turn], steps_);
        ring_[turn].download_async(to);
      });
    });
  }

  /// Throws unless `stream` gives what the three parts do one after another.
  contender checked(contender stream) {
    std::vector<Light> expected(lights_.size());
    whole_.upload(lights_);
    shade_(whole_.size(), whole_, steps_);
    whole_.download(expected);
    std::ranges::fill(results_, Light{});
    stream();
    if (!std::ranges::equal(std::as_bytes(std::span(results_)), std::as_bytes(std::span(expected))))
      throw std::runtime_error("a stream gave wrong records");
    return stream;
  }

  /// Three queues joined by events. The records stay whole, so nothing is split or joined.
  contender by_hand() {
    const clsoa::queue& on = clsoa::default_queue();
    const cl::CommandQueue up(on.context(), on.device());
    const cl::CommandQueue down(on.context(), on.device());
    std::array<cl::Buffer, chunks_on_device> buffers;
    for (cl::Buffer& each : buffers) each = device_buffer(chunk_ * sizeof(Light));
    return wall_time([=, this, run = on.native(),
                      shade = program_.kernel("shade_in_place").native()]() mutable {
      std::array<std::vector<cl::Event>, chunks_on_device> last_use;
      for_each_chunk([&](std::size_t turn, std::span<const Light> from, std::span<Light> to) {
        cl::Event done;
        const auto enqueued = [&](const cl::CommandQueue& queue, cl_int status) {
          require_success(status | queue.flush());
          last_use[turn] = {done};
        };
        require_success(shade.setArg(0, buffers[turn]) | shade.setArg(1, steps_));
        enqueued(up, up.enqueueWriteBuffer(buffers[turn], CL_FALSE, 0, from.size_bytes(),
                                           from.data(), &last_use[turn], &done));
        enqueued(run, run.enqueueNDRangeKernel(shade, {}, from.size(), {}, &last_use[turn], &done));
        // NVIDIA reports this sooner than the kernel.
        enqueued(run, run.enqueueBarrierWithWaitList(nullptr, &done));
        enqueued(down, down.enqueueReadBuffer(buffers[turn], CL_FALSE, 0, to.size_bytes(),
                                              to.data(), &last_use[turn], &done));
      });
      require_success(down.finish());
    });
  }

 private:
  template <class Work>
  void for_each_chunk(Work work) {
    for (std::size_t first = 0; first < lights_.size(); first += chunk_) {
      const std::size_t count = std::min(chunk_, lights_.size() - first);
      work(first / chunk_ % chunks_on_device, std::span(lights_).subspan(first, count),
           std::span(results_).subspan(first, count));
    }
  }

  int steps_;
  std::vector<Light> lights_ = random_lights(record_count());
  std::vector<Light> results_ = std::vector<Light>(lights_.size());
  std::deque<clsoa::pinned> pins_;
  std::size_t chunk_ = (lights_.size() / chunks / 256 + 1) * 256;  // Whole work-groups.
  clsoa::program program_ = clsoa::build<Light>(shade_source);
  clsoa::kernel shade_ = program_.kernel("shade");
  std::vector<clsoa::struct_of_arrays<Light>> ring_;
  clsoa::struct_of_arrays<Light> whole_{lights_.size()};
};

std::string label(bool pins, const kernel_length& length) {
  return std::string("streamed, ") + (pins ? "pinned, " : "pageable, ") + length.name + " kernel";
}

void streamed(benchmark::State& state) {
  if (!on_gpu()) return state.SkipWithError("it needs a GPU");
  const bool pins = state.range(0) == 1;
  const kernel_length& length = lengths.at(state.range(1));
  light_stream work(pins, length.steps);
  compare(state,
          {label(pins, length), "three queues by hand",
           slowdown(1.15, pins ? devices::gpu : devices::none)},
          work.checked(work.streamed()), work.checked(work.by_hand()));
}

}  // namespace

// By hand, a stream of pageable memory is slow, so it gets fewer rounds.
CLSOA_BENCHMARK(streamed, 11)->ArgsProduct({{0}, {0, 1, 2}});
CLSOA_BENCHMARK(streamed, 31)->ArgsProduct({{1}, {0, 1, 2}});
