#pragma once

#include "runtime/runtime.hpp"
#include "transfer/lane.hpp"

#include <cstddef>

namespace clsoa::detail::mpi {

/// Host memory for the rows of a message. Pinning takes longer than many messages do, so the queue
/// keeps the memory for the next call.
class staging {
 public:
  staging(runtime& owner, std::size_t size);
  staging(const staging&) = delete;
  staging& operator=(const staging&) = delete;
  ~staging();

  [[nodiscard]] std::byte* data() const noexcept { return memory_.data.get(); }

 private:
  class pool;

  pool& pool_;
  slot memory_;
};

}  // namespace clsoa::detail::mpi
