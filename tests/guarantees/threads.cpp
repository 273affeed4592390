// These are meant for ThreadSanitizer too. Oclgrind is not thread-safe, so all are tagged [slow].

#include "support/threads.hpp"
#include "guarantees/fixtures.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace {

using T = PlainBody;
constexpr std::size_t threads = 4;

/// Catch's assertions are for one thread only, so each task returns whether all was well.
bool all_threads(const std::function<bool(std::size_t)>& task) {
  std::atomic<std::size_t> passed = 0;
  on_threads(threads, [&](std::size_t each) { passed += task(each) ? 1 : 0; });
  return passed == threads;
}

clsoa::kernel body_kernel(std::string_view name) {
  static const clsoa::program program = clsoa::build<T>(body_source);
  return program.kernel(name);
}

}  // namespace

TEST_CASE("threads may map and download one container at once", "[threads][slow]") {
  const clsoa::struct_of_arrays<int> sevens(20'000, 7);
  std::atomic<int> wrong{0};
  const auto read = [&] {
    std::vector<int> found(sevens.size());
    for (int round = 0; round < 100; ++round) {
      sevens.download_async(found).wait();
      const auto mapped = sevens.map();
      sevens.download(found);
      wrong += mapped[round] != 7 || found[round] != 7;
    }
  };
  std::thread other(read);
  read();
  other.join();
  CHECK(wrong == 0);
}

TEST_CASE("threads may reach their own records in any way after a launch", "[threads][slow]") {
  const tiny_transfers tiny;
  constexpr std::size_t share = 200;
  const clsoa::kernel advance_all = body_kernel("advance");
  std::vector<T> expected = numbered_bodies<T>(threads * share);
  clsoa::soa_vector<T> v(expected.begin(), expected.end());
  for (std::size_t round = 0; round < 60; ++round) {
    advance_all(over(v.size()), v);
    advance(expected);
    REQUIRE(all_threads([&](std::size_t thread) {
      const std::size_t first = thread * share;
      const std::size_t way = round % 5 == 0 ? 0 : (round + thread) % 4;
      if (way == 1) {
        for (T& each : v.write(first, share)) each.id += 3;
      }
      for (std::size_t i = first; i < first + share && way != 1; ++i) {
        if (way == 0) {
          v[i].id += 3;
        } else {
          T body = way == 2 ? v.get(i) : std::as_const(v)[i];
          body.id += 3;
          v.set(i, body);
        }
      }
      return true;
    }));
    for (T& each : expected) each.id += 3;
  }
  CHECK(holds(v, expected));
}

TEST_CASE("threads may share one kernel, one queue and one const vector", "[threads][slow]") {
  const tiny_transfers tiny;
  const clsoa::kernel advance_all = body_kernel("advance"), weigh = body_kernel("weigh");
  const std::vector<T> common = numbered_bodies<T>(300);
  const clsoa::soa_vector<T> shared(common.begin(), common.end());
  REQUIRE(all_threads([&](std::size_t thread) {
    std::vector<T> expected = numbered_bodies<T>(100 + 150 * thread, thread);
    clsoa::soa_vector<T> own(expected.begin(), expected.end());
    bool right = true;
    for (std::size_t round = 0; round < 50; ++round) {
      advance_all(over(own.size()), own);
      advance(expected);
      own.push_back(expected.emplace_back(shared[round]));
      clsoa::soa_vector<float> sums(shared.size());
      weigh(over(shared.size()), shared, sums);
      right = right && holds(sums, weights(common)) && holds(clsoa::soa_vector<T>(shared), common);
      if (round % 7 == thread) clsoa::default_queue().trim();
    }
    return right && holds(own, expected);
  }));
}

TEST_CASE("threads may stream their own containers through one new queue", "[threads][slow]") {
  const tiny_transfers tiny;
  const cl::CommandQueue native = fresh_native_queue();
  const clsoa::kernel advance_all =
      clsoa::build<T>(clsoa::queue(native), body_source).kernel("advance");
  const clsoa::struct_of_arrays<T> shared(clsoa::queue(native), 300, body_number<T>(1));
  REQUIRE(all_threads([&](std::size_t thread) {
    const clsoa::queue on(native);
    std::vector<T> expected = numbered_bodies<T>(500, thread), records = expected,
                   copy(shared.size());
    for (int round = 0; round < 30; ++round) {
      clsoa::struct_of_arrays<T> own(on, records.size());
      const cl::Event copied = shared.download_async(copy);
      own.upload_async(records);
      advance_all(over(own.size()), own);
      own.download_async(records);
      advance(expected);
      copied.wait();
      if (round % 10 == 0) on.finish();
    }
    return records == expected && copy == std::vector(copy.size(), body_number<T>(1));
  }));
}

TEST_CASE("the program's own clFinish may wait behind an asynchronous transfer",
          "[threads][slow]") {
  const clsoa::kernel advance_all = body_kernel("advance");
  std::vector<T> expected = numbered_bodies<T>(500);
  clsoa::struct_of_arrays<T> bodies(expected.size());
  for (int round = 0; round < 200; ++round) {
    advance_all(over(bodies.size()), bodies);
    bodies.upload_async(expected);
    advance_all(over(bodies.size()), bodies);
    REQUIRE(clsoa::default_queue().native().finish() == CL_SUCCESS);
  }
  std::vector<T> found(expected.size());
  bodies.download(found);
  advance(expected);
  CHECK(found == expected);
}

TEST_CASE("a container on another queue of the same context is refused by name", "[threads]") {
  const clsoa::queue& first = clsoa::default_queue();
  const clsoa::queue second(cl::CommandQueue(first.context(), first.device()));
  const std::vector<T> expected = numbered_bodies<T>(10);
  clsoa::soa_vector<T> v(second, expected.begin(), expected.end());
  clsoa::struct_of_arrays<T> columns(second, 10);
  const clsoa::kernel advance_all = body_kernel("advance");
  check_error([&] { advance_all(over(10), v); }, {"advance", "\"v\"", "another queue"});
  check_error([&] { advance_all(over(10), columns); }, {"advance", "\"v\"", "another queue"});
  CHECK(holds(v, expected));
}
