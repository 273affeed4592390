#include "source/lexer.hpp"
#include "source/reading.hpp"
#include "source/standalone_text.hpp"

#include <algorithm>
#include <random>

namespace {

std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

/// `count` definitions in which each @ is the definition's number, and each $ the one before.
std::string chained(std::string_view pattern, int count) {
  std::string result;
  for (int number = 1; number <= count; ++number) {
    for (const char c : pattern) {
      result += c == '@' ? concat(number) : c == '$' ? concat(number - 1) : concat(c);
    }
  }
  return result;
}

/// Why the source, or else its first declaration that was skipped, could not be read.
std::string first_fault(std::string_view text) {
  const reading program(text);
  if (!program.fault().empty()) return program.fault();
  return program->skipped.empty() ? "" : program->skipped[0].cause.text();
}

void check_limit(const std::string& text, const source::limit& bound) {
  const std::string fault = first_fault(text);
  INFO(fault);
  CHECK(mentions(fault, source::beyond(bound)));
}

bool members_lie_within(const source::data_type& type) {
  return std::ranges::all_of(type.members, [&](const source::member& each) {
    return each.offset + each.type->size <= type.size && members_lie_within(*each.type.base);
  });
}

}  // namespace

TEST_CASE("source past a limit is refused, with the limit named") {
  constexpr std::size_t deep = 20000;
  const std::string parentheses = concat(repeated("(", deep), 'x', repeated(")", deep));
  check_limit(concat("#if ", parentheses, "\n#endif"), source::nesting_limit);
  check_limit(concat("int ", parentheses, ';'), source::nesting_limit);
  check_limit(concat("int a[", repeated("- ", deep), "1];"), source::nesting_limit);
  check_limit(concat("int a[", repeated("1 ? 1 : ", deep), "1];"), source::nesting_limit);
  check_limit(repeated("struct {", deep) + repeated("} a;", deep), source::nesting_limit);
  check_limit(concat(repeated("void f(", deep), repeated(")", deep), ';'), source::nesting_limit);
  check_limit(concat(repeated("_Alignas(", deep), repeated(")", deep), ';'), source::nesting_limit);
  check_limit(concat("int ", repeated("*", deep), "p;"), source::type_depth_limit);
  check_limit("typedef int T0;" + chained("typedef struct { T$ a; } T@;", 100),
              source::type_depth_limit);
  check_limit("typedef char T0;" + chained("typedef struct { T$ a, b; } T@;", 20),
              source::member_limit);
  check_limit("int a[65536][65536];", source::type_size_limit);
  check_limit(repeated("#if 1\n", deep), source::conditional_depth_limit);
  check_limit(concat("#define F(x) x\n", repeated("F(", 300), repeated(")", 300)),
              source::macro_depth_limit);
  check_limit(chained("#define M@ M$ M$\n", 60) + "M60", source::expansion_limit);
  check_limit(
      concat("#define G(x) x##x\n#define F(x) G(x)\n", repeated("F(", 60), 'a', repeated(")", 60)),
      source::expansion_limit);
  check_limit(repeated("? ;", deep), source::skipped_limit);
}

TEST_CASE("headers that include themselves are refused") {
  scratch_folder folder;
  const auto include = [](const std::filesystem::path& path) {
    return concat("#include \"", path.string(), "\"\n");
  };
  check_limit(include(folder.write("self.h", "#include \"self.h\"")), source::include_depth_limit);
  std::filesystem::path last = folder.write("0.h", "");
  for (int level = 1; level < 40; ++level) {
    last = folder.write(concat(level, ".h"), repeated(include(last), 2));
  }
  check_limit(include(last), source::include_count_limit);
}

TEST_CASE("source that is damaged at random is read or refused, and layouts stay consistent") {
  constexpr std::string_view original = R"cl(
    #define JOIN(a, ...) a##__VA_ARGS__
    #define PACK _Pragma("pack(push, 2)")
    #if defined(X) || 1 << 2 > 'a' ? 0 : 1
    enum kind { low = -1, high = sizeof(long) * 2 };
    #endif
    constant int width = (char)3;
    PACK typedef struct tag { char c; union { JOIN(float, 3) v; int a[high][width]; }; } T;
    #pragma pack(pop)
    typedef struct { T t[2]; struct tag* next; } __attribute__((aligned(32), packed)) U;
    kernel void k(global const U* restrict u, T t, local float (*rows)[4]) { u->t[0].c = "}"; }
  )cl";
  std::vector<std::string_view> pieces;
  for (std::string_view rest = original; !rest.empty(); rest.remove_prefix(pieces.back().size())) {
    pieces.push_back(source::first_lexeme(rest).text);
  }
  REQUIRE(reading(original)->skipped.empty());

  std::mt19937 random(1);
  std::size_t readable = 0;
  for (int round = 0; round < 1500; ++round) {
    std::vector<std::string_view> damaged = pieces;
    for (auto edits = 1 + random() % 4; edits > 0; --edits) {
      const std::string_view replacement =
          random() % 3 == 0 ? "" : pieces[random() % pieces.size()];
      damaged[random() % damaged.size()] = replacement;
    }
    const std::string text = clsoa::detail::join(damaged, "");
    INFO(text);
    const reading program(text);
    if (!program.fault().empty()) continue;
    ++readable;
    for (const auto& [name, type] : program->types.typedefs) {
      if (!members_lie_within(*type.base)) FAIL(name << " has a member outside it");
    }
    const reading again(source::standalone_text(program->text));
    if (again.fault().empty()) CHECK(again->functions.size() == program->functions.size());
  }
  CHECK(readable > 300);
}
