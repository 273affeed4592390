// Random programs, run on clsoa's containers and on std::vector side by side.

#include "guarantees/fixtures.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace {

template <class T>
class twins {
 public:
  twins(const clsoa::program& program, const clsoa::queue& on, unsigned seed)
      : random_(seed),
        advance_(program.kernel("advance")),
        weigh_(program.kernel("weigh")),
        negate_(program.kernel("negate")),
        ours_(on),
        our_spare_(on),
        our_columns_(on) {}

  void step() {
    switch (below(12)) {
      case 0:
      case 1:
      case 2:
        return run_kernel(ours_, theirs_);
      case 3:
      case 4:
        return change_size();
      case 5:
      case 6:
        return touch_records();
      case 7:
        return use_iterators();
      case 8:
        return use_whole();
      case 9:
        return run_algorithm(ours_, theirs_);
      default:
        return use_columns();
    }
  }

  // A copy is compared, so that looking does not change the state under test.
  [[nodiscard]] bool agree() const { return holds(clsoa::soa_vector<T>(ours_), theirs_); }

 private:
  static constexpr bool mass_has_a_column = !std::is_same_v<T, Body<layout::together>>;

  std::size_t below(std::size_t limit) { return random_() % limit; }
  T any_body() { return body_number<T>(below(100000)); }

  template <class Call>
  void on_both(Call call) {
    call(ours_);
    call(theirs_);
  }

  template <class Container>
  void run_kernel(Container& ours, std::vector<T>& theirs) {
    const std::size_t choice = below(mass_has_a_column && !theirs.empty() ? 5 : 2);
    if (choice == 0) {
      advance_(over(ours.size()), ours);
      advance(theirs);
    } else if (choice == 1) {
      clsoa::soa_vector<float> sums(ours.size());
      weigh_(over(ours.size()), ours, clsoa::write_only(sums));
      REQUIRE(holds(sums, weights(theirs)));
    } else if (choice == 2) {
      const std::size_t index = below(theirs.size());
      ours.map(&T::mass)[index] = theirs[index].mass = any_body().mass;
    } else {
      if (choice == 3) {
        negate_(over(ours.size()), ours.field(&T::mass), ours.size());
      } else {
        negate_(over(ours.size()), ours.buffer(&T::mass), ours.size());
      }
      for (T& each : theirs) each.mass = -each.mass;
    }
  }

  template <class Container>
  void run_algorithm(Container& ours, std::vector<T>& theirs) {
    const int divisor = 2 + static_cast<int>(below(9));
    const clsoa::arg n("n", divisor);
    const auto divides = [=](const T& body) { return body.id % divisor == 0; };
    switch (below(6)) {
      case 0:
        clsoa::sort(ours, &T::id);
        std::ranges::stable_sort(theirs, {}, &T::id);
        break;
      case 1:
        REQUIRE(clsoa::erase_if(ours, "r.id % n == 0", n) == std::erase_if(theirs, divides));
        break;
      case 2:
        clsoa::partition(ours, "r.id % n == 0", n);
        std::ranges::stable_partition(theirs, divides);
        break;
      case 3:
        clsoa::copy_if(our_spare_, ours, "r.id % n == 0", n);
        theirs.clear();
        std::ranges::copy_if(their_spare_, std::back_inserter(theirs), divides);
        break;
      case 4:
        clsoa::for_each(ours, "r.id += n;", n);
        for (T& each : theirs) each.id += divisor;
        break;
      default:
        REQUIRE(clsoa::count_if(ours, "r.id % n == 0", n) ==
                static_cast<std::size_t>(std::ranges::count_if(theirs, divides)));
    }
  }

  /// Transfers here stay in flight over later steps.
  void use_columns() {
    const std::size_t first = below(their_columns_.size() + 1);
    const std::size_t count = below(their_columns_.size() - first + 1);
    const std::span part = std::span(their_columns_).subspan(first, count);
    flight& next = flights_.at(turn_++ % flights_.size());
    next.land();
    next.records = numbered_bodies<T>(count, below(1000));
    switch (below(8)) {
      case 0:
        our_columns_.resize(next.records.empty() ? below(400) : count, body_number<T>(first));
        return their_columns_.resize(our_columns_.size(), body_number<T>(first));
      case 1:
        our_columns_.upload(next.records, first, {&T::id, &T::alive});
        for (std::size_t k = 0; k < count; ++k) {
          part[k].id = next.records[k].id;
          part[k].alive = next.records[k].alive;
        }
        return;
      case 2:
      case 3:
        next.expected = next.records;
        next.done = our_columns_.upload_async(next.records, first);
        std::copy(next.records.begin(), next.records.end(), part.begin());
        return;
      case 4:
      case 5:
        next.expected.assign(part.begin(), part.end());
        next.done = our_columns_.download_async(next.records, first);
        return;
      case 6:
        return run_algorithm(our_columns_, their_columns_);
      default:
        return run_kernel(our_columns_, their_columns_);
    }
  }

  void change_size() {
    const T body = any_body();
    const std::size_t count = below(400);
    switch (below(8)) {
      case 0:
        return on_both([&](auto& v) { v.resize(count); });
      case 1:
        return on_both([&](auto& v) { v.resize(count, body); });
      case 2:
        return on_both([&](auto& v) { v.reserve(2 * count); });
      case 3:
        return on_both([&](auto& v) { v.shrink_to_fit(); });
      case 4:
        return on_both([&](auto& v) { v.empty() ? void() : v.pop_back(); });
      case 5:
        return on_both([&](auto& v) { count < 100 ? v.clear() : v.assign(count, body); });
      default:
        for (std::size_t k = 0; k <= count % 90; ++k)
          on_both([&](auto& v) { v.push_back(body_number<T>(count + k)); });
    }
  }

  void touch_records() {
    if (theirs_.empty()) return;
    const std::size_t index = below(theirs_.size());
    const std::size_t count = below(theirs_.size() - index + 1);
    switch (below(6)) {
      case 0:
        REQUIRE(ours_.get(index) == theirs_[index]);
        break;
      case 1:
        for (std::size_t k = 0; k <= count % 30; ++k) {
          const std::size_t at = below(theirs_.size());
          ours_.set(at, theirs_[at] = any_body());
        }
        break;
      case 2:
        for (T& each : ours_.write(index, count)) each.pos.x += 1;
        for (T& each : std::span(theirs_).subspan(index, count)) each.pos.x += 1;
        break;
      case 3:
        REQUIRE(
            std::equal(&theirs_[index], &theirs_[index] + count, ours_.read(index, count).begin()));
        break;
      case 4:
        REQUIRE(std::as_const(ours_).at(index) == theirs_[index]);
        break;
      default:
        on_both([&](auto& v) { v[index].links[1] ^= 1; });
    }
  }

  void use_iterators() {
    const auto index = static_cast<std::ptrdiff_t>(below(theirs_.size() + 1));
    const auto count = static_cast<std::ptrdiff_t>(below(theirs_.size() - index + 1));
    const std::vector<T> more = numbered_bodies<T>(below(50), below(1000));
    const T body = any_body();
    switch (below(5)) {
      case 0:
        return on_both([&](auto& v) { v.insert(v.cbegin() + index, more.begin(), more.end()); });
      case 1:
        return on_both([&](auto& v) { v.insert(v.begin() + index, more.size(), body); });
      case 2:
        return on_both([&](auto& v) { v.erase(v.cbegin() + index, v.cbegin() + index + count); });
      case 3:
        return on_both([&](auto& v) { v.emplace_back(body).mass += 1; });
      default:
        return on_both([&](auto& v) { std::reverse(v.begin(), v.end()); });
    }
  }

  void use_whole() {
    const std::vector<T> more = numbered_bodies<T>(below(300), below(1000));
    switch (below(5)) {
      case 0:
        return on_both([&](auto& v) { v.assign(more.begin(), more.end()); });
      case 1:
        return on_both([](auto& v) { v = std::remove_reference_t<decltype(v)>(v); });
      case 2:
        swap(ours_, our_spare_);
        return swap(theirs_, their_spare_);
      case 3:
        ours_ = our_spare_;
        theirs_ = their_spare_;
        return;
      default:
        our_spare_ = ours_;
        their_spare_ = theirs_;
    }
  }

  struct flight {
    std::vector<T> records, expected;
    cl::Event done;

    void land() {
      if (done() == nullptr) return;
      REQUIRE(std::exchange(done, {}).wait() == CL_SUCCESS);
      REQUIRE((records == expected));
    }
  };

  std::mt19937 random_;
  clsoa::kernel advance_, weigh_, negate_;
  std::array<flight, 4> flights_;
  std::size_t turn_ = 0;
  clsoa::soa_vector<T> ours_, our_spare_;
  clsoa::struct_of_arrays<T> our_columns_;
  std::vector<T> theirs_, their_spare_, their_columns_;
};

/// What the rules say has to cross the link, for each column of each record.
class traffic_model {
 public:
  /// Of PlainBody: id, pos, links, alive and mass.
  static constexpr std::array<std::size_t, 5> column_bytes{4, 16, 6, 1, 4};
  static constexpr unsigned all = 0b11111, mass = 0b10000;

  std::size_t uploaded = 0, downloaded = 0;

  [[nodiscard]] std::size_t size() const { return records_.size(); }
  void resize(std::size_t size) { records_.resize(size, {0, all}); }
  void peek(std::size_t index) { downloaded += bytes(records_[index].stale_on_host); }
  void read(std::size_t first, std::size_t count) {
    for (auto& each : std::span(records_).subspan(first, count))
      downloaded += bytes(std::exchange(each.stale_on_host, 0));
  }
  void overwrite(std::size_t first, std::size_t count) {
    std::fill_n(records_.begin() + static_cast<std::ptrdiff_t>(first), count, record{0, all});
  }
  void bind(unsigned reads, unsigned writes) {
    for (record& each : records_) {
      uploaded += bytes(each.stale_on_device & reads);
      each.stale_on_device &= ~(reads | writes);
      each.stale_on_host |= writes;
    }
  }

 private:
  struct record {
    unsigned stale_on_host, stale_on_device;
  };

  static std::size_t bytes(unsigned columns) {
    std::size_t total = 0;
    for (std::size_t k = 0; k < column_bytes.size(); ++k)
      total += (columns >> k & 1U) * column_bytes[k];
    return total;
  }

  std::vector<record> records_;
};

}  // namespace

TEMPLATE_TEST_CASE("random programs give what std::vector gives", "[random]", PlainBody,
                   Body<layout::packed>, Body<layout::partly_together>, Body<layout::together>) {
  const tiny_transfers tiny;
  const disguised_device rules;
  const clsoa::program program = clsoa::build<TestType>(body_source);
  constexpr std::size_t steps_per_seed = 1000;
  const std::size_t steps = test_size("CLSOA_TEST_STEPS", on_simulator() ? 60 : 2000);
  for (unsigned seed = 0; seed * steps_per_seed < steps; ++seed) {
    twins<TestType> both(program, clsoa::default_queue(), seed);
    for (std::size_t step = 0; step < std::min(steps, steps_per_seed); ++step) {
      INFO("seed " << seed << ", step " << step);
      both.step();
      REQUIRE(both.agree());
    }
  }
}

TEST_CASE("a random program gives the same on an out-of-order queue", "[random][slow]") {
  if (!has_out_of_order_queues()) return;
  const tiny_transfers tiny;
  const clsoa::queue on(fresh_native_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  twins<PlainBody> both(clsoa::build<PlainBody>(on, body_source), on, 1);
  for (int step = 0; step < 1000; ++step) {
    INFO("step " << step);
    both.step();
    REQUIRE(both.agree());
  }
}

TEST_CASE("no byte crosses the link that the rules say need not", "[traffic]") {
  if (!has_layer()) return;
  const disguised_device device(with_shared_memory(false));
  const clsoa::queue on(fresh_native_queue());
  const clsoa::program program = clsoa::build<PlainBody>(on, body_source);
  const auto advance = program.kernel("advance"), weigh = program.kernel("weigh"),
             negate = program.kernel("negate");
  // Few enough that no transfer trades bytes for speed, by moving whole records or bridging gaps.
  constexpr std::size_t most = 50;
  const cl::Buffer sums(on.context(), CL_MEM_READ_WRITE, most * sizeof(float));
  clsoa::soa_vector<PlainBody> v(on);
  traffic_model model;
  std::mt19937 random(1);
  const layer::counts start = layer::count();

  for (std::size_t step = 0; step < test_size("CLSOA_TEST_STEPS", on_simulator() ? 200 : 4000);
       ++step) {
    const std::size_t size = v.size();
    const std::size_t first = size == 0 ? 0 : random() % size;
    const std::size_t count = random() % (size - first + 1);
    const std::size_t choice = size == 0 ? 0 : random() % 14;
    switch (choice) {
      case 0:
        for (std::size_t k = random() % most; v.size() < k;)
          v.push_back(body_number<PlainBody>(step));
        model.resize(v.size());
        break;
      case 1:
        v.resize(first + count);
        model.resize(v.size());
        break;
      case 2:
        v.reserve(random() % (4 * most));
        break;
      case 3:
        v.shrink_to_fit();
        v = clsoa::soa_vector<PlainBody>(v);
        break;
      case 4:
        (void)v.get(first);
        model.peek(first);
        break;
      case 5:
        v.set(first, body_number<PlainBody>(step));
        model.overwrite(first, 1);
        break;
      case 6:
        (void)v.read(first, count);
        model.read(first, count);
        break;
      case 7:
        (void)v.write(first, count);
        model.read(first, count);
        model.overwrite(first, count);
        break;
      case 8:
        (void)std::as_const(v)[first];
        model.read(0, size);
        break;
      case 9:
        v[first].id = 1;
        model.read(0, size);
        model.overwrite(0, size);
        break;
      case 10:
        advance(over(size), v);
        model.bind(model.all, model.all);
        break;
      case 11:
        weigh(over(size), v, sums);
        model.bind(model.all, 0);
        break;
      case 12:
        negate(over(size), v.field(&PlainBody::mass), size);
        model.bind(model.mass, model.mass);
        break;
      default:
        weigh(over(size), clsoa::struct_of_arrays<PlainBody>(on, size),
              clsoa::write_only(v.field(&PlainBody::mass)));
        model.bind(0, model.mass);
    }
    INFO("step " << step << ", choice " << choice);
    const layer::counts now = layer::count();
    REQUIRE(now.bytes_written - start.bytes_written == model.uploaded);
    REQUIRE(now.bytes_read - start.bytes_read == model.downloaded);
  }
  CHECK(on.transfers().bytes_uploaded == model.uploaded);
  CHECK(on.transfers().bytes_downloaded == model.downloaded);
}

TEST_CASE("a record that was added and removed raises no alarm when an algorithm reuses its place",
          "[random]") {
  clsoa::soa_vector<int> v(10), all(10, 7);
  v[0] = 1;
  (void)std::as_const(v).buffer();
  v.resize(5);
  v.push_back(3);
  v.pop_back();
  clsoa::copy_if(all, v, "r == 7");
  CHECK(holds(v, std::vector(10, 7)));
}
