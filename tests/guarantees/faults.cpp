// Fails each OpenCL call of each step in turn, and looks at what is left.

#include "guarantees/fixtures.hpp"
#include "layout/layout_text.hpp"
#include "runtime/scope_exit.hpp"
#include "storage/device_access.hpp"

#include <algorithm>
#include <iostream>
#include <utility>

namespace {

using T = PlainBody;
using records = std::vector<T>;
constexpr std::size_t population = 700;  // With tiny_transfers: several slots, and two windows.

struct bench {
  explicit bench(const cl::CommandQueue& native = fresh_native_queue()) : on(native) {}

  clsoa::queue on;
  clsoa::program program = clsoa::build<T>(on, body_source);
  clsoa::kernel advance = program.kernel("advance");
  clsoa::kernel weigh = program.kernel("weigh");
  clsoa::kernel negate = program.kernel("negate");
  cl::Buffer structs{on.context(), CL_MEM_READ_WRITE, population * sizeof(T)};
};

/// Three containers of the same records, which lie on the host, on the device, and in columns
/// alone.
struct scene {
  explicit scene(const bench& tools) : b(tools) {
    b.advance(over(population), on_device);
    advance(expected);
    on_host.assign(expected.begin(), expected.end());
    columns.upload(expected);
    b.on.native().enqueueWriteBuffer(b.structs, CL_TRUE, 0, population * sizeof(T), other.data());
    b.on.finish();
  }

  const bench& b;
  records expected = numbered_bodies<T>(population);
  records other = numbered_bodies<T>(population, 5000);
  records out = records(population);
  clsoa::soa_vector<T> on_host{b.on};
  clsoa::soa_vector<T> on_device{b.on, expected.begin(), expected.end()};
  clsoa::struct_of_arrays<T> columns{b.on, population};
};

enum class target { on_host, on_device, columns };

struct step {
  std::string name;
  /// One call. It returns whether any result is right.
  std::function<bool(scene&)> call;
  target changes = target::on_host;
  std::function<void(records&)> effect = [](records&) {};
  /// It writes in place with several commands, so that a refusal too may lose records.
  bool in_place = false;
};

#define CALL(...) \
  [](scene& s) {  \
    __VA_ARGS__;  \
    return true;  \
  }
#define ASK(...) [](scene& s) { return __VA_ARGS__; }
#define EFFECT(...) [](records& r) { __VA_ARGS__; }

/// An asynchronous transfer shows its failure in its event, and throws it from the next call.
void complete(scene& s, const cl::Event& transfer) {
  layer::spare_this_thread(true);
  transfer.wait();  // On NVIDIA this succeeds even if the event has failed.
  const cl_int status = transfer.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
  layer::spare_this_thread(false);
  if (status == CL_COMPLETE) return;
  (void)std::as_const(s.columns).buffer(&T::id);
  FAIL("the call after a failed transfer did not throw");
}

template <class Container>
void convert(const Container& container) {
  const clsoa::detail::container& core = clsoa::detail::access::core(container);
  const clsoa::detail::device_access access(
      core, core.owner(), parse_layout(core.type(), "id mass"), clsoa::detail::access_mode::read);
}

std::vector<step> container_steps() {
  using enum target;
  const auto replaced = EFFECT(r = numbered_bodies<T>(population, 5000));
  return {
      {"construct",
       ASK(holds(clsoa::struct_of_arrays<T>(s.b.on, 9, s.other[1]), records(9, s.other[1])))},
      {"copy columns", ASK(holds(clsoa::struct_of_arrays<T>(s.columns), s.expected))},
      {"copy a vector", CALL(s.on_host = s.on_device)},
      {"grow columns", CALL(s.columns.resize(2 * population, body_number<T>(1))), columns,
       EFFECT(r.resize(2 * population, body_number<T>(1)))},
      {"reserve", CALL(s.columns.reserve(3 * population)), columns},
      {"fill", CALL(s.columns.fill(body_number<T>(2))), columns,
       EFFECT(r.assign(population, body_number<T>(2))), true},
      {"upload", CALL(s.columns.upload(s.other)), columns, replaced, true},
      {"upload a few", CALL(s.columns.upload(std::span(s.other).first(1), 3)), columns,
       EFFECT(r[3] = body_number<T>(5000)), true},
      {"upload a field", CALL(s.columns.upload(s.other, {&T::mass})), columns,
       EFFECT(for (std::size_t i = 0; i < population; ++i) r[i].mass =
                  body_number<T>(5000 + i).mass),
       true},
      {"upload pinned", CALL(const clsoa::pinned pin(s.b.on, s.other); s.columns.upload(s.other)),
       columns, replaced, true},
      {"upload_async", CALL(complete(s, s.columns.upload_async(s.other))), columns, replaced, true},
      {"upload_async into buffers that the program holds",
       CALL((void)std::as_const(s.columns).buffer(&T::id);
            complete(s, s.columns.upload_async(s.other))),
       columns, replaced, true},
      {"download", ASK(holds(s.columns, s.expected))},
      {"download a few",
       ASK((s.columns.download(std::span(s.out).first(2), 5), s.out[1] == s.expected[6]))},
      {"download_async", ASK((complete(s, s.columns.download_async(s.out)), s.out == s.expected))},
      {"split_from", CALL(s.columns.split_from(s.b.structs)), columns, replaced, true},
      {"join_into", CALL(s.on_host.join_into(s.b.structs))},
      {"map", CALL(s.columns.map(&T::mass)[4] = 9), columns, EFFECT(r[4].mass = 9)},
      {"map to read", ASK(std::as_const(s.on_device).map(&T::id)[4] == s.expected[4].id),
       on_device},
      {"read back", ASK(holds(s.on_device, s.expected))},
      {"read a part", ASK(s.on_device.read(10, 5)[4] == s.expected[14])},
      {"get", ASK(s.on_device.get(7) == s.expected[7])},
      {"first launch", CALL(s.b.advance(over(population), s.on_host)), on_host, advance<T>},
      {"launch again", CALL(s.b.advance(over(population), s.on_device)), on_device, advance<T>},
      {"launch on columns", CALL(s.b.advance(over(population), s.columns)), columns, advance<T>},
      {"launch on a field",
       CALL(s.b.negate(over(population), s.on_host.field(&T::mass), population)), on_host,
       EFFECT(for (T& each
                   : r) each.mass = -each.mass)},
      {"scattered changes, then a launch that reads",
       [](scene& s) {
         for (std::size_t i = 0; i < population; i += 30) s.on_device.set(i, s.expected[i]);
         clsoa::soa_vector<float> sums(s.b.on, population);
         s.b.weigh(over(population), s.on_device, clsoa::write_only(sums));
         return holds(sums, weights(s.expected));
       },
       on_device},
      {"growth, then a launch that reads",
       [](scene& s) {
         const clsoa::detail::scope_exit undo([&] { s.on_device.resize(population); });
         s.on_device.resize(2 * population, s.other[0]);
         s.b.weigh(over(population), s.on_device, s.b.structs);
         return true;
       },
       on_device},
      {"convert columns", CALL(convert(s.columns)), columns},
      {"convert a vector", CALL(convert(s.on_device)), on_device},
      {"finish and trim", CALL(s.b.on.finish(); s.b.on.trim())},
  };
}

bool is_alive(const T& body) { return body.alive; }

/// A permutation: the last record first.
clsoa::soa_vector<std::uint32_t> backwards() {
  clsoa::soa_vector<std::uint32_t> result;
  for (std::uint32_t index = population; index-- > 0;) result.push_back(index);
  return result;
}

std::vector<step> algorithm_steps() {
  using enum target;
  const auto by_id = EFFECT(std::ranges::stable_sort(r, {}, &T::id));
  const auto reversed = EFFECT(std::ranges::reverse(r));
  return {
      {"sort", CALL(clsoa::sort(s.on_host, &T::id)), on_host, by_id},
      {"sort columns that the program holds",
       CALL((void)s.columns.buffer(&T::id); clsoa::sort(s.columns, &T::id)), columns, by_id, true},
      {"sort_by_key", CALL(auto keys = backwards(); clsoa::sort_by_key(keys, s.on_device)),
       on_device, reversed},
      {"sort_by_key with keys that the program holds",
       [](scene& s) {
         const auto order = backwards();
         clsoa::soa_vector<std::uint32_t> keys(s.on_device.get_queue(), order.begin(), order.end());
         (void)keys.buffer();
         clsoa::sort_by_key(keys, s.on_device);
         return true;
       },
       on_device, reversed},
      {"bin",
       CALL(clsoa::soa_vector<std::uint32_t> starts; clsoa::bin(s.columns, starts, 30012, &T::id)),
       columns, by_id},
      {"count_if", ASK(clsoa::count_if(s.on_host, "r.alive") ==
                       static_cast<std::size_t>(std::ranges::count_if(s.expected, is_alive)))},
      {"copy_if", CALL(clsoa::copy_if(s.columns, s.on_device, "!r.alive")), on_device,
       EFFECT(std::erase_if(r, is_alive))},
      {"erase_if", CALL(clsoa::erase_if(s.columns, "r.alive")), columns,
       EFFECT(std::erase_if(r, is_alive))},
      {"partition", CALL(clsoa::partition(s.on_device, "r.alive")), on_device,
       EFFECT(std::ranges::stable_partition(r, is_alive))},
      {"for_each", CALL(clsoa::for_each(s.on_host, "r.id += n;", clsoa::arg("n", 2))), on_host,
       EFFECT(for (T& each
                   : r) each.id += 2)},
      {"gather", CALL(clsoa::gather(s.on_device, backwards(), s.on_device)), on_device, reversed},
      {"scatter", CALL(clsoa::scatter(s.columns, backwards(), s.on_device)), on_device, reversed,
       true},
      {"reduce", ASK(clsoa::reduce(s.columns, &T::id, clsoa::max) ==
                     std::ranges::max(s.expected, {}, &T::id).id)},
      {"combine", ASK(clsoa::reduce(s.on_host, &T::id, clsoa::combine("b", 0)) == s.expected.back().id)},
      {"min_element", ASK(s.expected.at(clsoa::min_element(s.on_device, &T::id)) ==
                          std::ranges::min(s.expected, {}, &T::id))},
      {"unique", CALL(clsoa::unique(s.columns, &T::alive)), columns,
       EFFECT(r.erase(std::ranges::unique(r, {}, &T::alive).begin(), r.end()))},
      {"sort_segments",
       CALL(clsoa::soa_vector<std::uint32_t> starts(2); starts[1] = population;
            clsoa::sort_segments(s.on_device, starts, &T::id)),
       on_device, by_id},
      {"reduce_by_key",
       [](scene& s) {
         clsoa::soa_vector<int> ids, sums;
         return clsoa::reduce_by_key(s.columns, &T::id, &T::id, ids, sums) == population &&
                ids.get(population - 1) == s.expected.back().id && sums.get(1) == s.expected[1].id;
       }},
      {"scans",
       [](scene& s) {
         clsoa::soa_vector<int> before, through;
         clsoa::exclusive_scan(s.on_device, before, &T::id);
         clsoa::inclusive_scan(s.on_device, through, &T::id);
         return through.get(1) == s.expected[0].id + s.expected[1].id &&
                before.get(population - 1) == through.get(population - 2);
       }},
  };
}

void check_message(const clsoa::error& failure) {
  const std::string message = failure.what();
  INFO(message);
  CHECK((message.starts_with("clsoa: ") && message.find("CL_") != std::string::npos &&
         failure.status() != CL_SUCCESS));
}

/// Returns false if `action` threw a clear error.
bool succeeds(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const clsoa::error& failure) {
    check_message(failure);
    return false;
  }
}

/// Returns false if reading throws. Wrong records fail the test.
template <class Container>
bool is_readable(const Container& container, const records& expected) {
  bool right = true;
  const bool read = succeeds([&] { right = holds(container, expected); });
  REQUIRE(right);
  return read;
}

/// The container gives right records, or else throws each time until they are replaced.
template <class Container>
void check_contents(const bench& b, Container& container, const records& expected,
                    bool may_be_lost) {
  if (is_readable(container, expected)) return;
  REQUIRE(may_be_lost);
  check_error([&] { (void)records_of(container); }, {"Body", "was lost"});
  check_error([&] { b.advance(over(container.size()), container); }, {"advance", "was lost"});

  records fresh = numbered_bodies<T>(container.size(), 77);
  if constexpr (requires { container.upload(fresh); }) {
    container.upload(fresh);
  } else {
    container.assign(fresh.begin(), fresh.end());
  }
  b.advance(over(fresh.size()), container);
  advance(fresh);
  REQUIRE(holds(container, fresh));
}

/// Returns false if the step makes no more than `skipped` calls.
bool try_fault(const bench& b, const step& each, layer::fault kind, std::size_t skipped) {
  scene s(b);
  INFO(each.name << ", after " << skipped << " calls");
  bool right = true;
  layer::arm(kind, skipped);
  const bool done = succeeds([&] { right = each.call(s); });
  const std::string victim = layer::disarm();
  INFO(victim << (done ? " failed, and the step returned" : " failed, and the step threw"));
  REQUIRE(right);
  REQUIRE((done || !victim.empty()));

  const auto expectation = [&](target which) {
    records result = s.expected;
    if (done && which == each.changes) each.effect(result);
    return result;
  };
  const bool refusal = kind == layer::fault::refusal;
  if (!refusal) {
    // Looking comes first: no explicit call is needed to notice a failure.
    is_readable(s.columns, expectation(target::columns));
    is_readable(s.on_device, expectation(target::on_device));
    is_readable(s.on_host, expectation(target::on_host));
    succeeds([&] { b.on.finish(); });
  }
  const auto check = [&](auto& container, target which) {
    check_contents(b, container, expectation(which),
                   which == each.changes && (!refusal || (each.in_place && !done)));
  };
  check(s.on_host, target::on_host);
  check(s.on_device, target::on_device);
  check(s.columns, target::columns);
  return !victim.empty();
}

void run_script(const std::vector<step>& steps, bool shared, cl_command_queue_properties properties,
                std::initializer_list<layer::fault> kinds) {
  const tiny_transfers tiny;
  const disguised_device device(with_shared_memory(shared));
  const cl::CommandQueue native = fresh_native_queue(properties);
  const layer::counts before = layer::count();
  // Slow drivers take every so many.
  const std::size_t stride = test_size("CLSOA_TEST_FAULT_STRIDE", 1);
  std::size_t points = 0;
  {
    const bench b(native);
    for (const step& each : steps) {
      try_fault(b, each, layer::fault::refusal, SIZE_MAX);  // Builds what it needs.
      for (const layer::fault kind : kinds) {
        INFO("fault kind " << static_cast<int>(kind));
        const std::size_t mappings = layer::count().mappings - layer::count().pins;
        for (std::size_t skipped = 0; try_fault(b, each, kind, skipped); skipped += stride)
          ++points;
        b.on.finish();
        b.on.trim();
        INFO(each.name);
        CHECK(layer::count().buffers == before.buffers + 1);
        CHECK(layer::count().mappings <= mappings);
      }
    }
  }
  CHECK(layer::count().references == before.references);
  std::cout << points << " fault points\n";
}

}  // namespace

TEST_CASE("any call of any step may fail", "[faults]") {
  if (!has_layer()) return;
  using enum layer::fault;
  const bool shared = GENERATE(false, true);
  INFO((shared ? "shared memory" : "discrete memory"));
  run_script(container_steps(), shared, 0, {refusal, abortion, outage});
}

TEST_CASE("any call of any algorithm may fail", "[faults]") {
  if (!has_layer()) return;
  using enum layer::fault;
  run_script(algorithm_steps(), true, 0, {refusal, abortion, outage});
}

TEST_CASE("any call may fail on an out-of-order queue", "[faults]") {
  if (!has_layer() || !has_out_of_order_queues()) return;
  run_script(container_steps(), false, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
             {layer::fault::refusal});
}

TEST_CASE("any call may fail while a queue is adopted and programs are built", "[faults]") {
  if (!has_layer()) return;
  const disguised_device device(with_shared_memory(false));
  const cl::CommandQueue native = fresh_native_queue();
  const clsoa::queue kept(fresh_native_queue());
  const char* const source = "typedef float real; kernel void k(global real* x) {}";
  const clsoa::program program = clsoa::build<>(kept, source);
  const clsoa::kernel own = program.kernel("k");
  const cl::Kernel raw = own.native();
  const cl::Buffer buffer(kept.context(), CL_MEM_READ_WRITE, 4096);
  const std::vector<std::function<void()>> steps{
      [&] { (void)clsoa::queue(native); }, [&] { (void)clsoa::build<>(kept, source).kernel("k"); },
      [&] { clsoa::set_args(raw, 0, buffer); },
      [&] {
        (void)clsoa::struct_of_arrays<float>::adopt(kept, 9, {{{}, buffer}});
      }};
  std::size_t points = 0;
  for (const auto& each : steps) {
    for (std::size_t skipped = 0;; skipped += test_size("CLSOA_TEST_FAULT_STRIDE", 1), ++points) {
      const std::size_t references = layer::count().references;
      layer::arm(layer::fault::refusal, skipped);
      const bool done = succeeds(each);
      const std::string victim = layer::disarm();
      kept.finish();
      INFO(victim << " failed after " << skipped << " calls");
      REQUIRE(layer::count().references == references);
      if (!victim.empty()) continue;
      REQUIRE(done);
      break;
    }
  }
  std::cout << points << " fault points\n";
}

TEST_CASE("a failed kernel takes with it what was computed from its results", "[faults]") {
  if (!has_layer()) return;
  const disguised_device device(with_shared_memory(true));
  const bench b;
  scene s(b);
  clsoa::soa_vector<float> sums(b.on, population);
  b.weigh(over(population), s.columns, sums);
  layer::arm(layer::fault::abortion, 0);
  b.advance(over(population), s.columns);
  REQUIRE(layer::disarm() == "clEnqueueNDRangeKernel");
  b.weigh(over(population), s.columns, sums);
  check_error([&] { b.on.finish(); }, {"kernel or transfer", "CL_OUT_OF_RESOURCES"});
  b.on.finish();

  check_error([&] { (void)sums.read(); }, {"float", "was lost", "CL_OUT_OF_RESOURCES"});
  CHECK(holds(s.on_device, s.expected));
  b.weigh(over(population), s.on_device, clsoa::write_only(sums));
  CHECK(holds(sums, weights(s.expected)));

  s.columns.upload(std::span(s.other).first(100));
  check_error([&] { s.columns.download(s.out); }, {"was lost"});
  s.columns.upload(std::span(s.other).subspan(100), 100);
  CHECK(holds(s.columns, s.other));
}

TEST_CASE("a fault among asynchronous transfers harms one at most, unless it lasts",
          "[faults][slow]") {
  if (!has_layer()) return;
  const tiny_transfers tiny;
  const disguised_device device(with_shared_memory(false));
  const bool uploads = GENERATE(true, false);
  const layer::fault kind =
      GENERATE(layer::fault::refusal, layer::fault::abortion, layer::fault::outage);
  const clsoa::queue on(fresh_native_queue());
  std::size_t most_failures = 0;
  const records expected = numbered_bodies<T>(population);
  for (std::size_t skipped = 0;; skipped += test_size("CLSOA_TEST_FAULT_STRIDE", 1)) {
    std::vector containers(3, clsoa::struct_of_arrays<T>(on, population));
    std::vector results(containers.size(), records(population));
    if (!uploads) {
      for (auto& each : containers) each.upload(expected);
    }
    cl::UserEvent gate(on.context());  // All of them fall due at once.
    on.wait_for(gate);
    std::vector<cl::Event> transfers;
    for (std::size_t k = 0; k < containers.size(); ++k) {
      transfers.push_back(uploads ? containers[k].upload_async(expected)
                                  : containers[k].download_async(results[k]));
    }
    layer::spare_this_thread(true);
    layer::arm(kind, skipped);
    gate.setStatus(CL_COMPLETE);
    for (const cl::Event& each : transfers) each.wait();
    const std::string victim = layer::disarm();
    layer::spare_this_thread(false);
    INFO(victim << " failed after " << skipped << " calls");

    succeeds([&] { on.finish(); });  // An outage may have hidden how its commands ended.
    std::size_t failures = 0;
    for (std::size_t k = 0; k < containers.size(); ++k) {
      if (transfers[k].getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_COMPLETE) {
        ++failures;
        REQUIRE(!succeeds([&] { containers[k].download(results[k]); }));
      } else {
        REQUIRE((uploads ? holds(containers[k], expected) : results[k] == expected));
      }
    }
    most_failures = std::max(most_failures, failures);
    if (!victim.empty()) continue;
    REQUIRE(failures == 0);
    break;
  }
  CHECK((kind == layer::fault::outage ? most_failures == 3 : most_failures <= 1));
}

TEST_CASE("a kernel queued behind a failed asynchronous upload is not trusted", "[faults][slow]") {
  if (!has_layer()) return;
  const disguised_device device(with_shared_memory(true));  // Else pinning would take the fault.
  const bench b;
  scene s(b);
  clsoa::soa_vector<float> sums(b.on, population);
  cl::UserEvent gate(b.on.context());
  b.on.wait_for(gate);
  s.columns.upload_async(s.other);
  b.weigh(over(population), s.columns, sums);
  layer::arm(layer::fault::abortion, 0);
  gate.setStatus(CL_COMPLETE);
  check_error([&] { b.on.finish(); }, {"failed"});
  layer::disarm();
  check_error([&] { (void)sums.read(); }, {"was lost"});
  check_error([&] { s.columns.download(s.out); }, {"CL_"});
  check_error([&] { s.columns.download(s.out); }, {"was lost"});
}
