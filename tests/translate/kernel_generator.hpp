#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

/// Writes a random struct, and a random kernel `k(global T* a, global T* b, global uint* out)` that
/// has no data race even if `a` and `b` are one buffer.
class kernel_generator {
 public:
  kernel_generator(std::uint32_t seed, bool copies_structs)
      : random_(seed), copies_structs_(copies_structs) {}

  std::string source();

 private:
  struct generated_type;
  struct generated_member {
    std::string name;
    const generated_type* type = nullptr;
  };
  struct generated_type {
    std::string name;
    std::string scalar{};  ///< Of a scalar or vector.
    std::size_t lanes = 1;
    const generated_type* element = nullptr;
    std::size_t extent = 0;
    std::vector<generated_member> members{};
  };

  /// An lvalue. Its text may have a side effect, and so may be used only once in a statement.
  struct place {
    const generated_type* type = nullptr;
    std::string text;
    std::string space = "global";
    bool is_writable = true;
    bool has_effect = false;

    [[nodiscard]] place with(const generated_type* other, std::string spelling) const {
      return {other, std::move(spelling), space, is_writable, has_effect};
    }
    [[nodiscard]] std::string pointer_to(const generated_type& pointee) const;
  };

  const generated_type* value_type(const std::string& scalar, std::size_t lanes = 1);
  const generated_type* array_of(const generated_type* element, std::size_t extent);
  const generated_type* member_type(int depth);
  const generated_type* struct_type(int depth);
  std::string union_members(generated_type& owner);

  std::string statement(const place& at);
  std::string through_pointer(const place& at);
  std::string on_struct(const place& at);
  std::string on_array(const place& at);
  std::string on_value(const place& at);
  std::string kernel_statement(const generated_type* record);

  std::size_t below(std::size_t bound) { return random_() % bound; }
  bool one_in(std::size_t chances) { return below(chances) == 0; }
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[below(choices.size())];
  }
  std::string new_name(const char* prefix) { return prefix + std::to_string(names_++); }

  std::mt19937 random_;
  bool copies_structs_;
  std::deque<generated_type> types_;
  std::string declarations_;
  std::size_t names_ = 0;
};
