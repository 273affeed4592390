#include "schema/schema.hpp"

#include "support/support.hpp"

#include <array>
#include <cmath>
#include <cstdint>

using clsoa::detail::schema_of;

namespace {

struct V {
  float x, y;
};
struct Collides {
  V pos, vel;
  int pos_x;
};
struct Link {
  int to;
  long offset;
};
struct Linked {
  int n;
  Link links[26];
};
struct Awkward {
  int size, size_, kernel, step;
};
struct Padded {
  char tag;
  cl_float3 pos[2];
  Link link;
  bool seen;
};
struct Misdeclared {
  float mass;
};
struct Unpackable {
  cl_float3 pos;
};
template <class T>
struct Box {
  T value;
};

namespace other {
struct V {
  int x;
};
}  // namespace other

template <class T>
std::vector<std::string> paths() {
  std::vector<std::string> result;
  for (const auto& leaf : schema_of<T>().fields) result.push_back(leaf.path);
  return result;
}

}  // namespace

template <>
struct clsoa::record_traits<Padded> {
  static constexpr auto options = clsoa::options(clsoa::vec3(&Padded::pos));
};
template <>
struct clsoa::record_traits<Misdeclared> {
  static constexpr auto options = clsoa::options(clsoa::vec3(&Misdeclared::mass));
};
template <>
struct clsoa::record_traits<Unpackable> {
  static constexpr auto options = clsoa::options(clsoa::packed(&Unpackable::pos));
};

TEST_CASE("each leaf is a field, even where flattened names would collide") {
  CHECK(paths<Collides>() == std::vector<std::string>{"pos.x", "pos.y", "vel.x", "vel.y", "pos_x"});
  CHECK(schema_of<Collides>().fields[3].host_offset == offsetof(Collides, vel) + offsetof(V, y));
}

TEST_CASE("an array of records has a field for each leaf") {
  const auto& type = schema_of<Linked>();
  REQUIRE(paths<Linked>() == std::vector<std::string>{"n", "links.to", "links.offset"});
  CHECK(type.fields[2].elements == 26);
  CHECK(type.fields[2].host_offset_of(7) ==
        offsetof(Linked, links) + 7 * sizeof(Link) + offsetof(Link, offset));
}

TEST_CASE("reserved names gain underscores until they are unique") {
  CHECK(paths<Awkward>() == std::vector<std::string>{"size__", "size_", "kernel_", "step"});
}

TEST_CASE("a function-local struct is reflected") {
  struct Local {
    std::array<short, 3> counts;
    bool seen;
  };
  CHECK(paths<Local>() == std::vector<std::string>{"counts", "seen"});
  CHECK(schema_of<Local>().root.type_name == "Local");
}

TEST_CASE("fields and padding together cover each byte of a record once") {
  const auto check = [](const clsoa::detail::schema& type) {
    std::vector<int> owners(type.record_size());
    for (const auto* list : {&type.fields, &type.padding}) {
      for (const auto& leaf : *list) {
        for (std::size_t k = 0; k < leaf.elements * leaf.size; ++k)
          ++owners.at(leaf.host_offset_of(k / leaf.size) + k % leaf.size);
      }
    }
    CHECK(owners == std::vector<int>(type.record_size(), 1));
  };
  check(schema_of<Linked>());
  check(schema_of<Padded>());
  CHECK(schema_of<Light>().padding.empty());
}

TEST_CASE("options that cannot apply name the member") {
  check_error([] { schema_of<Misdeclared>(); }, {"vec3", "Misdeclared::mass"});
  check_error([] { schema_of<Unpackable>(); }, {"packed", "Unpackable::pos", "clsoa::vec3"});
}

TEST_CASE("a prelude needs one name for each type") {
  check_error([] { (void)clsoa::prelude<Box<int>>(); }, {"Box<int>", "record_traits", "name"});
  check_error([] { (void)clsoa::prelude<V, other::V>(); }, {"both called V", "record_traits"});
}

TEST_CASE("the parameter list has the size and a restrict pointer for each column") {
  const std::string list = clsoa::parameter_list<Light>("lights");
  CHECK(list.starts_with("ulong lights"));
  CHECK(std::count(list.begin(), list.end(), ',') == 3);
  CHECK(list.find("global float3* restrict lights") != std::string::npos);
}

TEST_CASE("every half survives a trip through float") {
  int changed = 0;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
    const float value = clsoa::half::from_bits(static_cast<std::uint16_t>(bits));
    changed += !std::isnan(value) && clsoa::half(value).bits() != bits ? 1 : 0;
  }
  CHECK(changed == 0);
  CHECK(clsoa::half(1.5F).bits() == 0x3E00);
  CHECK(clsoa::half(1 + 0x1p-11F).bits() == 0x3C00);
  CHECK(clsoa::half(1 + 0x3p-11F).bits() == 0x3C02);
  CHECK(clsoa::half(0x1p-24F).bits() == 1);
  CHECK(clsoa::half(65520.F).bits() == 0x7C00);
  CHECK(std::isnan(static_cast<float>(clsoa::half(NAN))));
}
