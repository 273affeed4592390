#pragma once

#include "translate/translate.hpp"
#include "tune/record_bytes.hpp"
#include "tune/written_launch.hpp"

#include <map>
#include <set>
#include <span>
#include <tuple>
#include <vector>

namespace clsoa::profiler {

/// A buffer on the device, which can be put back as the launch found it.
struct replay_buffer {
  std::size_t input = 0;
  const device_layout* layout = nullptr;  ///< Null if the buffer is the whole input.
  std::size_t column = 0;
  byte_vector made{};
  std::span<const std::byte> initial{};  ///< In the capture, or in `made`.
  handle<cl_mem> working{};
  handle<cl_mem> pristine{};  ///< Null until a kernel is seen to change the buffer.
};

/// The buffers of one launch. Its variants share those that their layouts have in common.
class launch_memory {
 public:
  launch_memory(const written_launch& launch, replay_device& device)
      : launch_(launch), device_(device) {}

  /// The input's elements, as an array of its type.
  std::span<const std::byte> whole(std::size_t input);
  /// Null for an input without records.
  replay_buffer* buffer(std::size_t input, const device_layout* layout, std::size_t column);

 private:
  const written_launch& launch_;
  replay_device& device_;
  std::map<std::size_t, byte_vector> joined_;
  std::map<std::tuple<std::size_t, const device_layout*, std::size_t>, replay_buffer> buffers_;
};

/// The inputs that a launch changed, each as an array of its type.
using launch_outputs = std::map<std::size_t, byte_vector>;

/// A launch, built and bound with the records of one type in some layout.
class launch_variant {
 public:
  /// With a null `layout`, every input has the layout that it had. Throws clsoa::error if the
  /// kernel cannot be translated or built.
  launch_variant(const written_launch& launch, const device_layout* layout, launch_memory& memory,
                 replay_device& device);

  /// Restores the buffers that kernels are known to change, and runs the kernel. Returns its time.
  [[nodiscard]] double run() const;
  /// Call after a run, before any other. A kernel may cast const away, so only one that has been
  /// seen to leave its const inputs alone may skip them.
  launch_outputs read_outputs(bool skips_const);

 private:
  struct bound_parameter {
    std::string value{};
    std::size_t size =
        0;  ///< Of local memory or of a null pointer, if there is no value or buffer.
    replay_buffer* buffer = nullptr;
  };

  [[nodiscard]] const device_layout* layout_of(const launch_input& input) const;
  bound_parameter column_parameter(std::size_t input, std::size_t column);
  void add_view(const written_argument& view, std::vector<bound_parameter>& parameters);
  void translate_onto_columns(std::span<const record_parameter> records, program_text& text,
                              std::vector<bound_parameter>& parameters);
  void bind(std::span<const bound_parameter> parameters);

  const written_launch& launch_;
  const device_layout* layout_;
  launch_memory& memory_;
  replay_device& device_;
  handle<cl_kernel> kernel_;
  std::set<replay_buffer*> buffers_;
};

}  // namespace clsoa::profiler
