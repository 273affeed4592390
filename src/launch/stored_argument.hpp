#pragma once

#include <clsoa/detail/argument.hpp>
#include <clsoa/detail/handle.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace clsoa::detail {

/// An argument that outlives the call that gave it. It copies values, retains buffers and samplers,
/// and watches containers.
class stored_argument {
 public:
  explicit stored_argument(const argument& given);

  /// Throws clsoa::error if a container that the argument names has been destroyed.
  [[nodiscard]] argument get() const;

 private:
  void keep_handles_of_block();

  argument argument_;
  std::vector<std::byte> bytes_;
  std::vector<handle<cl_mem>> buffers_;
  handle<cl_sampler> sampler_;
  std::vector<std::weak_ptr<const void>> containers_;
};

}  // namespace clsoa::detail
