// A program that calls set_args once, and then enqueues its kernel as often as it likes.

#include "support/support.hpp"
#include "support/threads.hpp"

#include <atomic>

namespace {

struct Counter {
  int count;
  int key;
  friend bool operator==(const Counter&, const Counter&) = default;
};

using counters = std::vector<Counter>;

class own_kernel {
 public:
  template <class Container>
  explicit own_kernel(Container& records) {
    static const clsoa::program program = clsoa::build<Counter>(R"(
      kernel void add(SOA_PARAMS(Counter, v)) { SOA_VIEW(Counter, v); v.count[get_global_id(0)]++; })");
    kernel_ = cl::Kernel(program.native(), "add");
    set(records);
  }

  template <class Container>
  void set(Container& records) {
    clsoa::set_args(kernel_, 0, records);
  }

  /// Adds one to each of the first `count` records.
  void run(std::size_t count) const {
    REQUIRE(clsoa::default_queue().native().enqueueNDRangeKernel(kernel_, cl::NullRange, count) ==
            CL_SUCCESS);
  }

 private:
  cl::Kernel kernel_;
};

}  // namespace

TEST_CASE("read, get, write and download see each enqueue") {
  clsoa::soa_vector<Counter> v(3);
  const own_kernel add(v);
  for (int frame = 1; frame <= 3; ++frame) {
    add.run(3);
    CHECK(v.read()[2].count == frame);
  }
  add.run(3);
  CHECK(v.get(1).count == 4);
  add.run(3);
  CHECK(v.read(0, 1)[0].count == 5);
  add.run(3);
  std::vector<int> counts(3);
  v.download(&Counter::count, counts);
  CHECK(counts == std::vector{6, 6, 6});
  add.run(3);
  CHECK(v.write()[0].count == 7);
}

TEST_CASE("fetching again keeps the records that the host has changed") {
  clsoa::soa_vector<Counter> v(3);
  own_kernel add(v);
  add.run(3);
  v.set(1, {50, 5});
  v.push_back({60, 6});
  v.pop_back();
  add.run(3);
  const std::span<const Counter> read = v.read();
  CHECK(counters(read.begin(), read.end()) == counters{{2, 0}, {50, 5}, {2, 0}});
  add.set(v);
  add.run(3);
  CHECK(holds(v, counters{{3, 0}, {51, 5}, {3, 0}}));
}

TEST_CASE("threads may read at once while the columns are held", "[slow]") {
  clsoa::soa_vector<Counter> v(2000);
  const own_kernel add(v);
  for (int frame = 1; frame <= 5; ++frame) {
    add.run(v.size());
    std::atomic<int> right = 0;
    on_threads(4, [&](std::size_t) {
      for (const Counter& record : v.read()) right += record.count == frame ? 1 : 0;
    });
    CHECK(right == 4 * 2000);
  }
}

TEMPLATE_TEST_CASE("algorithms and assignment keep the buffers that a kernel holds", "",
                   clsoa::soa_vector<Counter>, clsoa::struct_of_arrays<Counter>) {
  TestType v(3);
  clsoa::for_each(v, "r.key = 3 - i; r.count = 10 * r.key;");
  const own_kernel add(v);
  clsoa::sort(v, &Counter::key);
  add.run(3);
  CHECK(holds(v, counters{{11, 1}, {21, 2}, {31, 3}}));

  clsoa::erase_if(v, "r.key == 1");
  add.run(2);
  CHECK(holds(v, counters{{22, 2}, {32, 3}}));

  TestType other(2);
  clsoa::for_each(other, "r.count = 7;");
  v = other;
  add.run(2);
  CHECK(holds(v, counters{{8, 0}, {8, 0}}));
}

TEMPLATE_TEST_CASE("a write to the buffers from before growth is reported", "",
                   clsoa::soa_vector<Counter>, clsoa::struct_of_arrays<Counter>) {
  TestType v(2);
  own_kernel add(v);
  v.resize(5000);
  clsoa::for_each(v, "r.key = 1;");
  SECTION("the kernel is enqueued as it was") {
    add.run(2);
    check_error([&] { (void)records_of(v); }, {"Counter::count", "set_args again"});
  }
  add.set(v);
  add.run(v.size());
  CHECK(holds(v, counters(5000, {1, 1})));
}

TEST_CASE("growth on the host alone, and shrink_to_fit, leave the kernel its buffers") {
  clsoa::soa_vector<Counter> v(4);
  const own_kernel add(v);
  v.reserve(1000);
  v.pop_back();
  v.shrink_to_fit();
  add.run(3);
  CHECK(holds(v, counters(3, {1, 0})));
}
