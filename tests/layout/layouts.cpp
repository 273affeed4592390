#include "support/layouts.hpp"

#include "layout/fingerprint.hpp"
#include "layout/parameter_block_layout.hpp"
#include "layout/selection.hpp"

#include <algorithm>
#include <cstring>

using namespace clsoa::detail;

namespace {

struct Mixed {
  char tag;
  clsoa::float3 pos;
  double mass;
  float apart;
};
struct Gathered {
  clsoa::float3 pos, color;
  short a, b;
};
struct Keywords {
  int columns, declared, packed;
};

template <class T>
std::vector<std::size_t> offsets(std::string_view text) {
  std::vector<std::size_t> result;
  for (const field& leaf : schema_of<T>().fields) {
    result.push_back(layout_of<T>(text).place(leaf).offset);
  }
  return result;
}

}  // namespace

template <>
struct clsoa::record_traits<Mixed> {
  static constexpr auto options = clsoa::options(
      clsoa::together(&Mixed::tag, &Mixed::pos, &Mixed::mass), clsoa::packed(&Mixed::pos));
};

TEST_CASE("fields kept together are laid out widest first") {
  const device_layout& layout = traits_layout(schema_of<Mixed>());
  REQUIRE(layout.columns.size() == 2);
  CHECK(layout.columns[0].stride == 24);
  CHECK(offsets<Mixed>(layout.text) == std::vector<std::size_t>{20, 8, 0, 0});
}

TEST_CASE("small fields kept together fill the spare lane of a three-lane vector") {
  CHECK(layout_of<Gathered>("pos color a b").columns[0].stride == 32);
  CHECK(offsets<Gathered>("pos color a b") == std::vector<std::size_t>{0, 16, 12, 14});
}

TEST_CASE("in every layout, each byte of each field has a place of its own") {
  const std::string text = GENERATE(from_range(limb_layouts));
  CAPTURE(text);
  const device_layout& layout = with_padding(layout_of<Limb>(text));
  constexpr std::size_t count = 3;
  constexpr std::size_t pitch = 5;
  std::vector<std::vector<int>> owners;
  for (const column& each : layout.columns) owners.emplace_back(pitch * each.bytes_per_record());

  std::size_t placed = 0;
  for (const auto* list : {&layout.type->fields, &layout.type->padding}) {
    for (const field& leaf : *list) {
      const placement at = layout.place(leaf);
      for (std::size_t k = 0; k < count * leaf.elements * leaf.size; ++k, ++placed) {
        const std::size_t element = k / leaf.size;
        const std::size_t address = at.address(element % count, element / count, pitch);
        REQUIRE(address % at.alignment() == 0);
        REQUIRE(++owners[at.column].at(address + k % leaf.size) == 1);
      }
    }
  }
  CHECK(placed == count * sizeof(Limb));
}

TEST_CASE("the runs of an array reach the same bytes as its elements do") {
  const device_layout& layout = layout_of<Limb>(GENERATE(from_range(limb_layouts)));
  for (const field& leaf : layout.type->fields) {
    const placement at = layout.place(leaf);
    std::size_t element = 0;
    for (const element_run& run : at.runs(7)) {
      for (std::size_t k = 0; k < run.count; ++k) {
        CHECK(run.offset + k * run.step == at.address(0, element++, 7));
      }
    }
    CHECK(element == leaf.elements);
  }
}

TEST_CASE("the host's layout has each member at its offset") {
  const device_layout& layout = layout_of<Limb>("declared");
  const placement angle = layout.place(layout.type->fields[4]);
  CHECK(angle.address(2, 1, 0) ==
        2 * sizeof(Limb) + offsetof(Limb, joints) + sizeof(Joint) + offsetof(Joint, angle));
  CHECK(selection::of_members(layout, {}).is_verbatim());
  const byte_range mass{offsetof(Limb, mass), sizeof(float)};
  CHECK_FALSE(selection::of_members(layout, {&mass, 1}).fills_its_columns());
  CHECK(selection::of_bare_field(layout_of<Limb>("columns"), mass).is_verbatim());
}

TEST_CASE("a layout's text gives that layout back") {
  const std::string text = GENERATE(from_range(limb_layouts));
  CHECK(layout_of<Limb>(text).text == text);
  CHECK(traits_layout(schema_of<Mixed>()).text == "tag pos mass | packed(pos)");
  CHECK(traits_layout(schema_of<Limb>()).text == "columns");
}

TEST_CASE("texts that mean the same give one layout") {
  CHECK(&layout_of<Limb>(" vel|mass  pos\r\n") == &layout_of<Limb>("pos mass | vel"));
  CHECK(&layout_of<Limb>("packed()") == &layout_of<Limb>("packed(vel) | packed( pos )"));
  CHECK(&layout_of<Limb>("joints.angle joints.id") == &layout_of<Limb>("joints"));
  CHECK(layout_of<Keywords>("columns |").text == "columns |");
  CHECK(layout_of<Keywords>("packed declared").columns.size() == 2);
}

TEST_CASE("a text that is no layout is refused by the word at fault") {
  check_error([] { layout_of<Limb>("pos speed"); }, {"Limb", "\"speed\"", "joints.angle"});
  check_error([] { layout_of<Limb>("po"); }, {"\"po\""});
  check_error([] { layout_of<Limb>("pos | mass pos"); }, {"Limb::pos", "twice"});
  check_error([] { layout_of<Limb>("packed(mass)"); }, {"packed(mass)", "three-lane"});
  check_error([] { layout_of<Limb>("packed(pos"); }, {"\"packed(pos\""});
  check_error([] { layout_of<Limb>(" "); }, {"empty"});
}

TEST_CASE("padding gets a column only where there is some that would be dropped") {
  const device_layout& columns = layout_of<Limb>("columns");
  const std::size_t one_more = columns.columns.size() + 1;
  CHECK(with_padding(columns).columns.size() == one_more);
  CHECK(with_padding(columns).base == &columns);
  CHECK(&with_padding(layout_of<Limb>("declared")) == &layout_of<Limb>("declared"));
  CHECK(&with_padding(layout_of<Light>("columns")) == &layout_of<Light>("columns"));
}

TEST_CASE("a block's values are packed widest first") {
  const Mixed given{'x', {1, 2, 3}, 4, 5};
  const column& values = block_values(schema_of<Mixed>());
  struct {
    cl_float3 pos;
    double mass;
    float apart;
    char tag;
  } packed{};
  REQUIRE(values.stride == sizeof(packed));
  values.pack(reinterpret_cast<const std::byte*>(&given), reinterpret_cast<std::byte*>(&packed));
  CHECK((packed.pos.s[2] == 3 && packed.mass == 4 && packed.apart == 5 && packed.tag == 'x'));
}

TEST_CASE("a fingerprint is the one that saved kernels hold") {
  CHECK(fingerprint(schema_of<Light>()) == "9965261f");
}
