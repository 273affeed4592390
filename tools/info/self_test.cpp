#include "self_test.hpp"

#include <clsoa/clsoa.hpp>

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace clsoa::info {
namespace {

struct Body {
  float3 pos;
  int key;
  char kind;
  friend bool operator==(const Body&, const Body&) = default;
};

/// There are enough for many work-groups, and no group size divides their number.
std::vector<Body> bodies() {
  std::vector<Body> result(100'003);
  for (int index = 0; Body & each : result) {
    const auto x = static_cast<float>(index++);
    each = {{x, x + 1, x + 2}, index * 7919 % 1009 - 500, static_cast<char>(index % 100)};
  }
  return result;
}

void require_equal(const soa_vector<Body>& got, const std::vector<Body>& expected) {
  const auto [left, right] = std::ranges::mismatch(got, expected);
  if (left == got.end() && right == expected.end()) return;
  throw std::runtime_error("record " + std::to_string(left - got.begin()) + " is wrong");
}

/// `source` has a kernel `step_all`, which does what the loop here does.
template <class... Types>
void try_kernel(const char* source, const char* layout) {
  std::vector<Body> expected = bodies();
  soa_vector<Body> records(expected.begin(), expected.end());
  records.set_layout(layout);
  build<Types...>(source).kernel("step_all")(records.size(), records);
  for (Body& each : expected) each.pos.y += static_cast<float>(each.key + each.kind);
  require_equal(records, expected);
}

constexpr const char* plain_source = R"(
  typedef struct { float3 pos; int key; char kind; } Body;
  kernel void step_all(global Body* bodies) {
    global Body* body = bodies + get_global_id(0);
    body->pos.y += body->key + body->kind;
  })";

constexpr const char* macro_source = R"(
  kernel void step_all(SOA_PARAMS(Body, bodies)) {
    SOA_VIEW(Body, bodies);
    const size_t i = get_global_id(0);
    bodies.pos[i].y += bodies.key[i] + bodies.kind[i];
  })";

void try_transfers() {
  const std::vector<Body> sent = bodies();
  std::vector<Body> received(sent.size());
  struct_of_arrays<Body> columns(sent.size());
  columns.upload_async(sent);
  columns.download_async(received).wait();
  if (received != sent) throw std::runtime_error("the records came back changed");
}

void try_sort() {
  std::vector<Body> expected = bodies();
  soa_vector<Body> records(expected.begin(), expected.end());
  sort(records, &Body::key);
  std::ranges::stable_sort(expected, {}, &Body::key);
  require_equal(records, expected);
}

void try_filter() {
  std::vector<Body> expected = bodies();
  soa_vector<Body> records(expected.begin(), expected.end());
  erase_if(records, "r.key < 0");
  std::erase_if(expected, [](const Body& each) { return each.key < 0; });
  require_equal(records, expected);
}

void try_sum() {
  const std::vector<Body> given = bodies();
  const soa_vector<Body> records(given.begin(), given.end());
  const auto add = [](std::int64_t total, const Body& each) { return total + each.key; };
  const std::int64_t expected = std::accumulate(given.begin(), given.end(), std::int64_t{}, add);
  if (reduce(records, &Body::key, sum) != expected) throw std::runtime_error("the sum is wrong");
}

struct trial {
  const char* name;
  void (*run)();
};

constexpr trial trials[]{
    {"transfers", try_transfers},
    {"plain kernel, as declared", [] { try_kernel(plain_source, "declared"); }},
    {"plain kernel, on columns", [] { try_kernel(plain_source, "columns"); }},
    {"macro kernel", [] { try_kernel<Body>(macro_source, "columns"); }},
    {"sort", try_sort},
    {"erase_if", try_filter},
    {"reduce", try_sum},
};

}  // namespace

bool run_self_test(std::ostream& out) {
  bool passed = true;
  for (const auto& [name, run] : trials) {
    // The name comes first, in case the driver crashes.
    out << "  " << std::left << std::setw(28) << name << std::flush;
    const auto start = std::chrono::steady_clock::now();
    try {
      run();
      const auto taken = std::chrono::steady_clock::now() - start;
      out << "passed in " << taken / std::chrono::milliseconds(1) << " ms\n";
    } catch (const std::exception& failure) {
      out << "FAILED: " << failure.what() << '\n';
      passed = false;
    }
  }
  return passed;
}

}  // namespace clsoa::info
