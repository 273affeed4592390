// These need a GPU, or all of one. They run only when named by their tags.

#include "guarantees/fixtures.hpp"
#include "runtime/pinning.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <iostream>

namespace {

struct Flagged {
  std::uint8_t value;
  bool flag = false;
};

template <class Record, class... Path>
void check_indexing(std::size_t count, Path... path) {
  const clsoa::kernel number = clsoa::build<>(R"(
    kernel void number(global uchar* values, ulong count) {
      size_t i = get_global_id(0);
      if (i < count) values[i] += i % 251;
    })")
                                   .kernel("number");
  clsoa::soa_vector<Record> v(clsoa::default_queue(), count, Record{9});
  for (const std::size_t times : {1U, 2U}) {
    number(clsoa::at_least(count), v.field(path...), count);
    // This makes the host's copy current, and has all of it uploaded again.
    const auto* bytes = reinterpret_cast<const unsigned char*>(v.write().data());
    for (std::size_t i = 0; i < 251; ++i) CHECK(bytes[i * sizeof(Record)] == (9 + times * i) % 256);
    const std::size_t period = 251 * sizeof(Record);
    CHECK(std::memcmp(bytes, bytes + period, count * sizeof(Record) - period) == 0);
  }
  number(clsoa::at_least(count), v.field(path...), count);
  CHECK(std::bit_cast<std::array<unsigned char, sizeof(Record)>>(v.get(count - 1))[0] ==
        (9 + 3 * ((count - 1) % 251)) % 256);
}

constexpr std::size_t past_31_bits = (std::size_t{1} << 31) + 1001;
constexpr std::size_t past_32_bits = (std::size_t{1} << 32) + 1001;

}  // namespace

TEST_CASE("launches and transfers index past 31 bits", "[.huge]") {
  check_indexing<std::uint8_t>(past_31_bits);
}

TEST_CASE("launches and transfers index past 32 bits", "[.huge]") {
  check_indexing<std::uint8_t>(past_32_bits);
}

TEST_CASE("splits and joins index past 32 bits", "[.huge]") {
  check_indexing<Flagged>(past_32_bits, &Flagged::value);
}

TEST_CASE("algorithms index past 31 and 32 bits", "[.huge]") {
  const std::size_t count = GENERATE(past_31_bits, past_32_bits);
  const auto how_many = [&](std::size_t value) { return count / 251 + (value < count % 251); };
  std::uint64_t total = 0;
  for (std::size_t value = 0; value < 251; ++value) total += value * how_many(value);

  clsoa::struct_of_arrays<std::uint8_t> v(count);
  clsoa::for_each(v, "r = i % 251;");
  CHECK(clsoa::count_if(v, "r == 7") == how_many(7));
  CHECK(clsoa::reduce(v, clsoa::sum) == total);

  clsoa::struct_of_arrays<std::uint8_t> kept;
  CHECK(clsoa::copy_if(v, kept, "r != 0") == count - how_many(0));
  CHECK(clsoa::count_if(kept, "r != i % 250 + 1") == 0);

  clsoa::sort(v);
  std::size_t first = 0;
  for (std::uint8_t value = 0; value < 251; first += how_many(value++)) {
    std::array<std::uint8_t, 2> ends{};
    v.download(std::span(ends).first(1), first);
    v.download(std::span(ends).last(1), first + how_many(value) - 1);
    CHECK(ends == std::array{value, value});
  }
  CHECK(clsoa::reduce(v, clsoa::sum) == total);
}

TEST_CASE("a real device that runs out of memory gives up its pins, and loses nothing", "[.full]") {
  constexpr std::size_t mib = std::size_t{1} << 20;
  const clsoa::queue& on = clsoa::default_queue();
  const std::size_t memory = on.device().getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  clsoa::soa_vector<Light> lights(on, 256 * mib / sizeof(Light), light_number(1));
  const Light* const records = lights.write().data();
  light_kernel("dim")(clsoa::at_least(lights.size()), lights, 2);
  const auto is_pinned = [&] {
    return clsoa::detail::find_pin(*clsoa::detail::default_runtime(), records, 1) != nullptr;
  };
  REQUIRE(is_pinned());

  std::vector<clsoa::struct_of_arrays<char>> ballast;
  std::size_t taken = 0;
  for (const std::size_t size : {4096 * mib, 256 * mib, 16 * mib}) {
    check_error(
        [&] {
          for (; taken < memory; taken += size) ballast.emplace_back(on).reserve(size);
        },
        {"allocating", "CL_"});
  }
  std::cout << taken / mib << " of " << memory / mib << " MiB were allocated\n";
  CHECK(!is_pinned());
  CHECK(lights.read().back().intensity == 2 * light_number(1).intensity);
}

// It ends the default context, so it must run alone.
TEST_CASE("a download behind a kernel that traps on NVIDIA fails", "[.trap_download]") {
  const clsoa::kernel trap = clsoa::build<>(R"(
    kernel void trap(global volatile int* values) {
      for (int k = 0; k < 20000; ++k) ++values[0];
      __asm__ volatile("trap;");
    })")
                                 .kernel("trap");
  std::vector<int> values(1 << 22);
  clsoa::struct_of_arrays<int> column(values.size());
  REQUIRE(column.download_async(values).wait() == CL_SUCCESS);
  trap(1, column);
  const cl::Event download = column.download_async(values);
  download.wait();
  CHECK(download.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() != CL_COMPLETE);
  CHECK_THROWS_AS(column.download(values), clsoa::error);
}

// So does this.
TEST_CASE("after a kernel traps on NVIDIA, nothing it wrote is returned", "[.trap]") {
  const clsoa::kernel bump = clsoa::build<>(R"(
    kernel void bump(global int* values, int traps) {
      if (traps) __asm__ volatile("trap;");
      ++values[0];
    })")
                                 .kernel("bump");
  clsoa::soa_vector<int> values(1);
  CHECK_THROWS_AS(
      [&] {
        for (int k = 0; k < 200; ++k) bump(1, values, k == 70);
        (void)values.read();
      }(),
      clsoa::error);
  CHECK_THROWS_AS(values.read(), clsoa::error);
  CHECK_THROWS_AS(values.get(0), clsoa::error);
}
