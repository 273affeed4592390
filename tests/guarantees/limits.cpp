// Lifetimes, limits, and devices smaller than any at hand.

#include "guarantees/fixtures.hpp"
#include "runtime/command_log.hpp"
#include "runtime/runtime.hpp"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstring>
#include <fstream>
#include <future>
#include <iostream>
#include <thread>

namespace {

using T = PlainBody;
constexpr std::size_t mebibyte = std::size_t{1} << 20;

std::size_t heap_in_use() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

std::size_t address_space_in_use() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * static_cast<std::size_t>(getpagesize());
}

/// As `ulimit -v` does, until the end of the scope.
class address_space_limit {
 public:
  explicit address_space_limit(std::size_t room) {
    getrlimit(RLIMIT_AS, &before_);
    const rlimit tight{address_space_in_use() + room, before_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
  }
  ~address_space_limit() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

struct Sample {
  int id;
  double weight;
};

}  // namespace

TEST_CASE("a launch after growth uses the new buffers", "[limits]") {
  const clsoa::kernel advance_all = clsoa::build<T>(body_source).kernel("advance");
  std::vector<T> expected = numbered_bodies<T>(10);
  clsoa::soa_vector<T> v(expected.begin(), expected.end());
  clsoa::struct_of_arrays<T> columns(10);
  columns.upload(expected);
  for (const std::size_t size : {10U, 300U, 1000U}) {
    v.resize(size, body_number<T>(size));
    columns.resize(size, body_number<T>(size));
    expected.resize(size, body_number<T>(size));
    advance_all(over(size), v);
    advance_all(over(size), columns);
    advance(expected);
  }
  CHECK(holds(v, expected));
  CHECK(holds(columns, expected));
}

TEST_CASE("trim unpins vectors, and leaves the program's own pins", "[limits]") {
  if (!has_layer()) return;
  const tiny_transfers tiny;
  const disguised_device device(with_shared_memory(false));
  const clsoa::queue on(fresh_native_queue());
  const std::size_t before = layer::count().pins;
  std::vector<T> own = numbered_bodies<T>(700);
  const clsoa::pinned pin(on, own);
  clsoa::soa_vector<T> v(on, own.begin(), own.end());
  clsoa::build<T>(on, body_source).kernel("advance")(over(v.size()), v);
  CHECK(layer::count().pins >= before + 2);
  on.trim();
  CHECK(layer::count().pins == before + 1);
}

TEST_CASE("records set here and there in a resized vector take few commands", "[limits]") {
  if (!has_layer()) return;
  std::vector<T> expected(3000, body_number<T>(1));
  clsoa::soa_vector<T> v(expected.size(), expected[0]);
  for (std::size_t i = 1; i < v.size(); i += 3) v.set(i, expected[i] = body_number<T>(i));
  const std::size_t before = layer::count().commands;
  clsoa::build<T>(body_source).kernel("advance")(over(v.size()), v);
  CHECK(layer::count().commands - before < 256);
  advance(expected);
  CHECK(holds(v, expected));
}

TEST_CASE("a fill past 2 GiB does without the driver's", "[limits]") {
  if (!has_layer()) return;
  const disguised_device device;
  const clsoa::queue& on = clsoa::default_queue();
  constexpr std::size_t offset = 2048 * mebibyte - 8;
  std::array<int, 5> found{};
  const cl_ulong largest = on.device().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  if (!can_test("a buffer of over 2 GiB", largest >= offset + sizeof found)) return;
  const cl::Buffer mostly_untouched(on.context(), CL_MEM_READ_WRITE, offset + sizeof found);
  const std::array seven{7};
  clsoa::detail::default_runtime()->stream().fill(
      mostly_untouched(), std::as_bytes(std::span(seven)), offset, sizeof found);
  on.native().enqueueReadBuffer(mostly_untouched, CL_TRUE, offset, sizeof found, found.data());
  CHECK(found == std::array{7, 7, 7, 7, 7});
}

TEST_CASE("an out-of-order queue gives in-order results 1,000 times in 1,000", "[limits][slow]") {
  if (!has_out_of_order_queues()) return;
  const clsoa::queue on(fresh_native_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  const clsoa::kernel advance_all = clsoa::build<T>(on, body_source).kernel("advance");
  std::vector<T> expected = numbered_bodies<T>(2000);
  clsoa::soa_vector<T> v(on, expected.begin(), expected.end());
  for (std::size_t round = 0; round < 1000; ++round) {
    v.set(round, expected[round] = body_number<T>(round + 1));
    for (int launch = 0; launch < 2; ++launch) {
      advance_all(over(v.size()), v);
      advance(expected);
    }
    REQUIRE(std::ranges::equal(v.read(), expected));
  }
}

TEST_CASE("too many records are refused before any work, also under ulimit -v",
          "[limits][memory][slow]") {
  const clsoa::queue& on = clsoa::default_queue();
  const std::vector<T> expected = numbered_bodies<T>(100);
  clsoa::soa_vector<T> hosted(expected.begin(), expected.end()),
      queued(on, expected.begin(), expected.end());
  clsoa::struct_of_arrays<T> columns(on, 100);
  columns.upload(expected);
  on.finish();
  const std::size_t too_many = on.device().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>() / 16 + 1;
  const std::size_t commands = layer::count().commands;
  {
    const address_space_limit limit(64 * mebibyte);
    check_error([&] { columns.resize(too_many); }, {"largest allocation", "pos"});
    check_error([&] { columns.reserve(std::size_t{1} << 61); }, {"largest allocation"});
    check_error([&] { queued.resize(too_many); }, {"largest allocation", "pos"});
    CHECK_THROWS_AS(queued.resize(std::size_t{1} << 61), std::length_error);
    CHECK_THROWS_AS(hosted.resize(too_many), std::bad_alloc);
    CHECK_THROWS_AS(hosted.reserve(too_many), std::bad_alloc);
    CHECK_THROWS_AS(hosted.insert(hosted.cbegin(), too_many, T{}), std::bad_alloc);
    CHECK_THROWS_AS(clsoa::soa_vector<T>(too_many), std::bad_alloc);
    CHECK(layer::count().commands == commands);
    if (on.device_name().starts_with("pthread")) {  // PoCL's memory is the process's.
      check_error([&] { columns.resize(too_many - 1); }, {"allocating", "CL_"});
    }
  }
  CHECK((holds(hosted, expected) && holds(queued, expected) && holds(columns, expected)));
}

TEST_CASE("a vector that only kernels touch never allocates its host copy",
          "[limits][memory][slow]") {
  const clsoa::kernel negate = clsoa::build<T>(body_source).kernel("negate");
  constexpr std::size_t count = 4 * mebibyte;
  // Of these, only the buffers of a CPU device come from the heap.
  const auto growth = [&](auto make) {
    clsoa::default_queue().finish();
    const std::size_t before = heap_in_use();
    auto values = make();
    negate(over(8), values, 8);
    auto copy = values;
    negate(over(8), copy, 8);
    float last = 0;
    if constexpr (requires { copy.get(0); }) {
      last = copy.get(count - 1);
    } else {
      copy.download({&last, 1}, count - 1);
    }
    CHECK(last == 2);
    return std::max(heap_in_use(), before) - before;
  };
  const std::size_t columns_alone = growth([] { return clsoa::struct_of_arrays<float>(count, 2); });
  CHECK(growth([] { return clsoa::soa_vector<float>(count, 2); }) < columns_alone + mebibyte);
}

TEST_CASE("memory is flat over 100,000 cycles of create, launch and destroy",
          "[limits][memory][slow]") {
  const clsoa::kernel negate = clsoa::build<T>(body_source).kernel("negate");
  const auto after = [&](std::size_t cycles) {
    for (std::size_t cycle = 0; cycle < cycles; ++cycle) {
      clsoa::soa_vector<float> values{1, 2, 3};
      negate(over(3), values, 3);
    }
    clsoa::default_queue().finish();
    return std::pair{heap_in_use(), layer::count().references};
  };
  const auto [heap, references] = after(1000);
  const auto [later_heap, later_references] = after(test_size("CLSOA_TEST_CYCLES", 100000));
  std::cout << "heap " << heap << " bytes, then " << later_heap << '\n';
  CHECK(later_heap < heap + mebibyte);
  CHECK(later_references == references);
}

TEST_CASE("a container keeps no reference to a launch's event", "[limits][slow]") {
  if (!has_layer()) return;
  const clsoa::queue on(fresh_native_queue());
  const clsoa::kernel negate = clsoa::build<T>(on, body_source).kernel("negate");
  clsoa::struct_of_arrays<float> values(on, 3);
  on.finish();
  const std::size_t references = layer::count().references;
  negate(over(3), values, 3);
  on.finish();
  CHECK(layer::count().references == references);
}

TEST_CASE("no buffer is released while its queue waits for an unset user event", "[limits]") {
  if (!has_layer()) return;
  const clsoa::queue on(fresh_native_queue());
  const std::size_t before = layer::count().buffers;
  cl::UserEvent gate(on.context());
  {
    clsoa::struct_of_arrays<float> values(on, 100);
    on.wait_for(gate);
    values.fill(1);
    values.reserve(1000);
  }
  CHECK(layer::count().buffers == before + 2);
  gate.setStatus(CL_COMPLETE);
  on.finish();
  CHECK(layer::count().buffers == before);
}

TEST_CASE("queued work is bounded, in commands and in released memory", "[limits][slow]") {
  if (!has_layer()) return;
  const disguised_device device({.numbers = {{CL_DEVICE_GLOBAL_MEM_SIZE, 64 * mebibyte}}});
  const clsoa::queue on(fresh_native_queue());
  const bool allocates = GENERATE(false, true);
  const std::size_t bound = allocates ? 10 : clsoa::detail::command_log::capacity;
  clsoa::struct_of_arrays<float> values(on, 1);
  cl::UserEvent gate(on.context());
  on.wait_for(gate);
  std::atomic<std::size_t> rounds{0};
  auto producer = std::async(std::launch::async, [&] {
    for (; rounds < 2 * bound; ++rounds) {
      allocates ? void(clsoa::struct_of_arrays<float>(on, mebibyte / 4)) : values.fill(1);
    }
  });
  // A slow machine can only make this pass too easily.
  for (std::size_t seen = SIZE_MAX; std::exchange(seen, rounds) != rounds;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  CHECK(rounds <= bound);
  gate.setStatus(CL_COMPLETE);
  producer.get();
}

TEST_CASE("a double is refused by name on a device without fp64", "[limits]") {
  if (!has_layer()) return;
  const disguised_device device({.numbers = {}, .has_double = false});
  const clsoa::queue on(fresh_native_queue());
  check_error([&] { (void)clsoa::build<Sample>(on, ""); }, {"Sample::weight", "cl_khr_fp64"});
  clsoa::struct_of_arrays<Sample> samples(on, 3);
  check_error([&] { clsoa::for_each(samples, "r.weight += 1;"); },
              {"Sample::weight", "cl_khr_fp64"});
  // Transfers move bytes, and so need no doubles.
  const clsoa::struct_of_arrays<Sample> columns(on, 3, {1, 0.1});
  CHECK(records_of(columns)[2].weight == 0.1);
}

TEST_CASE("a device of the other byte order is refused", "[limits]") {
  if (!has_layer()) return;
  const disguised_device device({.numbers = {{CL_DEVICE_ENDIAN_LITTLE, CL_FALSE}}});
  check_error([] { (void)clsoa::queue(fresh_native_queue()); }, {"orders its bytes"});
}

TEST_CASE("the limits of a very small device are kept to, or refused by name", "[limits]") {
  if (!has_layer()) return;
  const tiny_transfers tiny;
  const disguised_device device({.numbers = {{CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE},
                                             {CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU},
                                             {CL_DEVICE_MAX_WORK_GROUP_SIZE, 12},
                                             {CL_DEVICE_VENDOR_ID, 0},
                                             {CL_DEVICE_ADDRESS_BITS, 32},
                                             {CL_DEVICE_LOCAL_MEM_SIZE, 1024},
                                             {CL_DEVICE_MAX_PARAMETER_SIZE, 1024},
                                             {CL_DEVICE_MAX_CONSTANT_ARGS, 2},
                                             {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 1024},
                                             {CL_DEVICE_MAX_MEM_ALLOC_SIZE, mebibyte}}});
  const clsoa::queue on(fresh_native_queue());
  std::string wide = "kernel void wide(int a0";
  for (int k = 1; k < 129; ++k) wide += ", int a" + std::to_string(k);
  const clsoa::program program = clsoa::build<T>(on, body_source + wide + R"() {}
    kernel void tables(constant float* a, constant float* b, constant float* c) {}
    kernel void lookup(constant float* table) {}
    kernel void scratch(local float* some) {}
    kernel void hoard(global float* out) {
      local volatile float all[512];
      all[get_local_id(0)] = out[0];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_id(0)] = all[0];
    })");
  const clsoa::kernel advance_all = program.kernel("advance");
  std::vector<T> expected = numbered_bodies<T>(1009);
  clsoa::soa_vector<T> v(on, expected.begin(), expected.end());
  advance_all(clsoa::at_least(v.size()), v);
  advance(expected);

  clsoa::sort(v, &T::id);
  std::ranges::stable_sort(expected, {}, &T::id);
  CHECK(clsoa::erase_if(v, "r.alive") ==
        std::erase_if(expected, [](const T& b) { return b.alive; }));

  check_error([&] { advance_all(clsoa::grid{16, 16}, v); }, {"advance", "limit of 12"});
  check_error([&] { advance_all(std::size_t{1} << 32, v); }, {"advance", "work-items exceed"});
  check_error([&] { v.resize(mebibyte / 16 + 1); }, {"largest allocation", "pos"});
  check_error([&] { (void)program.kernel("wide"); }, {"wide", "129 parameters", "128"});
  check_error([&] { (void)program.kernel("tables"); }, {"tables", "3 constant", "allows 2"});
  check_error([&] { program.kernel("scratch")(1, cl::Local(1025)); }, {"scratch", "local memory"});
  check_error([&] { (void)program.kernel("hoard"); }, {"hoard", "local memory", "has 1024"});
  check_error([&] { program.kernel("lookup")(1, v.field(&T::mass)); },
              {"table", "constant", "1024"});
  CHECK(holds(v, expected));
}

TEST_CASE("without pinned memory, transfers carry on", "[limits]") {
  if (!has_layer()) return;
  const tiny_transfers tiny;
  layer::disguise looks = with_shared_memory(false);
  looks.allows_pins = false;
  const disguised_device device(looks);
  const clsoa::queue on(fresh_native_queue());
  std::vector<T> expected = numbered_bodies<T>(1000);
  CHECK(!clsoa::pinned(on, expected));
  clsoa::soa_vector<T> v(on, expected.begin(), expected.end());
  clsoa::build<T>(on, body_source).kernel("advance")(over(v.size()), v);
  advance(expected);
  CHECK(holds(v, expected));
}

TEST_CASE("small round trips pin no more slots after the first", "[limits]") {
  if (!has_layer()) return;
  const disguised_device device(with_shared_memory(false));
  const clsoa::queue on(fresh_native_queue());
  std::vector<Light> lights = numbered_lights(100);
  clsoa::struct_of_arrays<Light> columns(on, lights.size());
  const auto pins_after_round_trip = [&] {
    columns.upload(lights);
    columns.download(lights);
    return layer::count().pins;
  };
  const std::size_t first = pins_after_round_trip();
  CHECK(first > 0);
  CHECK(pins_after_round_trip() == first);
  CHECK(lights == numbered_lights(100));
}

TEST_CASE("slots and windows stay within 256 MB when every lane is in use", "[limits][slow]") {
  if (!has_layer()) return;
  const disguised_device device(with_shared_memory(false));
  const clsoa::queue on(fresh_native_queue());
  const std::vector<Light> expected = numbered_lights(80 * mebibyte / sizeof(Light));
  clsoa::struct_of_arrays<Light> columns(on, expected.size());
  std::vector<Light> results(expected.size());
  const std::size_t before = layer::count().buffer_bytes;

  columns.upload(expected);
  columns.upload_async(expected);
  columns.download_async(results);
  on.finish();
  CHECK((results == expected));
  CHECK(layer::count().buffer_bytes - before <= 256'000'000);
  on.trim();
  CHECK(layer::count().buffer_bytes <= before);
}

// The device is never pinned for again, so this runs in a process of its own.
TEST_CASE("pins and scratch memory are given up before an allocation fails", "[.shortage]") {
  if (!has_layer()) return;
  const tiny_transfers tiny;
  layer::disguise looks = with_shared_memory(false);
  looks.memory = 4 * mebibyte;
  const disguised_device device(looks);
  const clsoa::queue on(fresh_native_queue());
  const clsoa::kernel advance_all = clsoa::build<T>(on, body_source).kernel("advance");
  std::vector<T> expected = numbered_bodies<T>(30000);
  clsoa::soa_vector<T> v(on, expected.begin(), expected.end());
  advance_all(over(v.size()), v);
  advance(expected);
  REQUIRE(layer::count().pins > 0);

  const std::size_t left = looks.memory - layer::count().buffer_bytes;
  const clsoa::struct_of_arrays<char> large(on, left + v.size() * sizeof(T) / 2);
  CHECK(layer::count().pins == 0);
  check_error([&] { (void)clsoa::struct_of_arrays<char>(on, mebibyte); },
              {"allocating", "CL_MEM_OBJECT_ALLOCATION_FAILURE"});
  CHECK(holds(v, expected));
}

TEST_CASE("a full device still takes and gives records, even while the queue waits for them",
          "[.shortage]") {
  if (!has_layer()) return;
  const tiny_transfers tiny;
  layer::disguise looks = with_shared_memory(false);
  const disguised_device device(looks);
  const clsoa::queue on(fresh_native_queue());
  const std::vector<T> records = numbered_bodies<T>(1000);
  clsoa::struct_of_arrays<T> columns(on, records.size());
  looks.memory = layer::count().buffer_bytes;
  layer::wear(looks);
  cl::UserEvent gate(on.context());
  on.wait_for(gate);
  const cl::Event done = columns.upload_async(records);
  (void)columns.buffer(&T::id);
  gate.setStatus(CL_COMPLETE);
  CHECK(done.wait() == CL_SUCCESS);
  CHECK(holds(columns, records));
}

TEST_CASE("a launch proves only that earlier launches succeeded, and only where failures spread",
          "[limits]") {
  const bool spreads = GENERATE(false, true);
  const bool failed_is_launch = GENERATE(false, true);
  clsoa::detail::command_log log;
  if (spreads) log.rely_on_later_launches();
  for (int k = 0; k < 200; ++k) {
    cl::UserEvent command(clsoa::default_queue().context());
    const bool fails = k == 70 || (k > 70 && spreads && failed_is_launch);
    command.setStatus(fails ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
    log.add(command(), k != 70 || failed_is_launch);
  }
  log.collect(log.now());
  CHECK(log.failures().status_before(70, 0) == CL_SUCCESS);
  CHECK(log.failures().status_before(71, 0) == CL_OUT_OF_RESOURCES);
}
