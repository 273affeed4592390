#pragma once

// What the output of generate_records.py calls. It works on schemas, as the typed containers do, so
// that hundreds of structs compile in reasonable time.

#include "schema/schema.hpp"
#include "support/support.hpp"

#include <array>
#include <cstdint>
#include <cstring>

enum class shade : std::int16_t {};

/// One scalar or vector within a record, found by the compiler and not by clsoa.
struct element {
  std::size_t offset;
  std::size_t lanes;
  std::size_t lane_size;
  int change;
  void (*store)(std::byte* lane, std::size_t value);
};

template <class Scalar>
element element_at(const void* record, const void* member, std::size_t lanes, int change) {
  const auto store = [](std::byte* lane, std::size_t value) {
    const auto converted = static_cast<Scalar>(std::is_same_v<Scalar, bool> ? value % 2 : value);
    std::memcpy(lane, &converted, sizeof(converted));
  };
  const auto offset = static_cast<const char*>(member) - static_cast<const char*>(record);
  return {static_cast<std::size_t>(offset), lanes, sizeof(Scalar), change, store};
}

/// Sends records through a kernel made of the two lists of statements, under each layout.
inline void check_record(std::initializer_list<clsoa::detail::schema_getter> layouts,
                         std::initializer_list<element> elements, const std::string& in_columns,
                         const std::string& in_record) {
  namespace detail = clsoa::detail;
  const tiny_transfers tiny;
  const std::string source =
      "kernel void change(SOA_PARAMS(R, v)) { SOA_VIEW(R, v); size_t i = get_global_id(0);\n"
      "if (i >= v.size) return;\n" +
      in_columns + "\nR r = R_load(v, i);\n" + in_record + "\nR_store(v, i, r); }";
  for (const detail::schema_getter& describe : layouts) {
    INFO("layout " << &describe - layouts.begin());
    const detail::prelude_type entry{&describe(), false};
    const clsoa::kernel change =
        detail::access::make<clsoa::program>(
            detail::build_source(detail::default_runtime(), {&entry, 1}, source, ""))
            .kernel("change");
    const std::size_t size = describe().record_size();
    // The larger count is split and joined on the device, where memory is not shared.
    for (const std::size_t count : {std::size_t{1}, detail::tuning.kernel_threshold / size + 3}) {
      std::vector<std::byte> before(count * size, std::byte{0xEE}), after = before;
      std::mt19937 random(1);
      for (std::size_t at = 0; at < before.size(); at += size) {
        for (const element& each : elements) {
          for (std::size_t lane = 0; lane < each.lanes; ++lane) {
            const std::size_t value = random() % 100,
                              place = at + each.offset + lane * each.lane_size;
            each.store(&before[place], value);
            each.store(&after[place], value + each.change);
          }
        }
      }
      detail::vector_core records(describe, nullptr);
      records.assign(before.data(), count);
      change(clsoa::at_least(count, 8),
             detail::access::make<clsoa::binding>(
                 detail::argument{.kind = detail::argument_kind::container, .source = &records}));
      std::size_t wrong = 0;
      for (std::size_t at = 0; at < after.size(); at += size) {
        for (const element& each : elements) {
          wrong += std::memcmp(records.readable() + at + each.offset, &after[at + each.offset],
                               each.lanes * each.lane_size) != 0;
        }
      }
      CHECK(wrong == 0);
    }
  }
}
