#pragma once

#include <chrono>
#include <thread>

namespace clsoa::detail {

/// The pause between two polls. Most waits are shorter than a sleep, but a kernel may take minutes.
class backoff {
 public:
  void pause() const {
    using namespace std::chrono_literals;
    if (std::chrono::steady_clock::now() - since_ < 2ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(50us);
    }
  }

 private:
  std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

}  // namespace clsoa::detail
