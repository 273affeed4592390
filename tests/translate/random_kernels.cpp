// CLSOA_RANDOM_KERNELS sets the number of kernels, and CLSOA_FIRST_SEED the seed of the first.

#include "translate/comparison.hpp"
#include "translate/kernel_generator.hpp"

#include <iostream>

namespace {

/// Some fields go into two groups, and three-lane vectors may be packed.
std::string random_layout(const std::string& text, std::mt19937& random) {
  const reading program(text);
  const auto& type =
      declared_schema(*program->find_kernel("k")->type->parameters[0].type->element.base);
  std::vector<clsoa::detail::field_option> options(type.fields.size());
  const bool groups = random() % 2 == 0;
  const bool packs = random() % 2 == 0;
  for (std::size_t index = 0; index < options.size(); ++index) {
    const bool can_be_named = !type.fields[index].hidden;
    options[index] = {groups && can_be_named ? random() % 3 : 0,
                      packs && type.fields[index].type.lanes == 3};
  }
  return options_text(type, options);
}

}  // namespace

TEST_CASE("random kernels give the same bytes when they are translated") {
  const std::size_t first = test_size("CLSOA_FIRST_SEED", 1);
  const std::size_t count = test_size("CLSOA_RANDOM_KERNELS", 6);
  const bool copies_structs = can_translate_struct_copies();
  for (auto seed = static_cast<std::uint32_t>(first); seed < first + count; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    comparison compared{kernel_generator(seed, copies_structs).source()};
    compared.layouts = {random_layout(compared.text, random)};
    if (seed % 4 == 0) compared.bound.same_as = {{1, 0}};
    if (seed % 8 == 1) compared.bound.untouched = {1};
    compared.check();
  }
  std::cout << count << " random kernels ran on " << clsoa::default_queue().device_name() << '\n';
}
