#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <vector>

/// Runs `task(0)` to `task(count - 1)` at once, waits for all, and rethrows what one has thrown.
inline void on_threads(std::size_t count, const std::function<void(std::size_t)>& task) {
  std::vector<std::future<void>> running;
  running.reserve(count);
  for (std::size_t each = 0; each < count; ++each)
    running.push_back(std::async(std::launch::async, task, each));
  for (std::future<void>& each : running) each.get();
}
