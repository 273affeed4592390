#include "source/condition.hpp"
#include "source/lexer.hpp"
#include "source/reading.hpp"

#include <set>

namespace {

/// Separated by single spaces.
std::string tokens_of(source::file_snapshot& files) {
  source::driver_macros driver;
  const source::preprocessed_source result = source::preprocess(files, driver);
  std::vector<std::string_view> words;
  words.reserve(result.tokens.size());
  for (const source::token& each : result.tokens) words.push_back(each.text);
  return clsoa::detail::join(words, " ");
}

std::string tokens_of(std::string_view text, std::string_view options = "") {
  source::file_snapshot files(text, options);
  return tokens_of(files);
}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

std::string include_of(const std::filesystem::path& path) {
  return concat("#include \"", path.string(), "\"\n");
}

}  // namespace

#define SPELLED(...) #__VA_ARGS__

#define SELF (SELF + 1)
#define PING(x) x PONG
#define PONG(x) x PING
#define GLUE(a, b) a##b
#define GLUE3(a, b, c) a##b##c
#define LATE_GLUE(a, b) GLUE(a, b)
#define FOUR 4
#define QUOTE(x) #x
#define APPLY(f, ...) f(__VA_ARGS__)
#define NOTHING
#define DEFER(f) f NOTHING
#define SAME(x) x

TEST_CASE("macros expand as they do in the host's compiler") {
  const std::string macros = R"(
    #define SELF (SELF + 1)
    #define PING(x) x PONG
    #define PONG(x) x PING
    #define GLUE(a, b) a##b
    #define GLUE3(a, b, c) a##b##c
    #define LATE_GLUE(a, b) GLUE(a, b)
    #define FOUR 4
    #define QUOTE(x) #x
    #define APPLY(f, ...) f(__VA_ARGS__)
    #define NOTHING
    #define DEFER(f) f NOTHING
    #define SAME(x) x
  )";
#define CHECK_EXPANSION(...) \
  CHECK(without_spaces(tokens_of(macros + #__VA_ARGS__)) == without_spaces(SPELLED(__VA_ARGS__)))
  CHECK_EXPANSION(SAME(SELF) SAME(SAME(SELF)));
  CHECK_EXPANSION(PING(1)(2)(3)end);
  CHECK_EXPANSION(GLUE(float, FOUR) LATE_GLUE(float, FOUR) GLUE(FO, UR));
  CHECK_EXPANSION(GLUE3(a, , c) GLUE3(, , c) GLUE3(, , ) GLUE(x y, z w));
  CHECK_EXPANSION(QUOTE(FOUR) QUOTE("a\n" '"') APPLY(QUOTE, FOUR));
  CHECK_EXPANSION(APPLY(GLUE, a, b) APPLY(f, (1, 2), 3) SAME + 1);
  CHECK_EXPANSION(DEFER(SAME)(1) SAME(DEFER(SAME)(2)));
}

TEST_CASE("the extensions for variadic macros work") {
  CHECK(tokens_of("#define LOG(f, ...) p(f, ##__VA_ARGS__)\nLOG(a) LOG(a, b)") ==
        "p ( a ) p ( a , b )");
  CHECK(tokens_of("#define ALL(rest...) [rest]\nALL(1, 2)") == "[ 1 , 2 ]");
}

TEST_CASE("conditions have the values that they have in the host's compiler") {
#define CHECK_VALUE(...)                                                                     \
  CHECK(tokens_of(concat("#if (" #__VA_ARGS__ ") == ", +(__VA_ARGS__), "\nsame\n#endif")) == \
        "sam"                                                                                \
        "e")
  CHECK_VALUE(1 + 2 * 3 - 10 / 4 % 3);
  CHECK_VALUE(-7 / 2 * 10 + -7 % 2);
  CHECK_VALUE((1LL << 40) | (0x1F & ~010) | (6 ^ 3));
  CHECK_VALUE(-16L >> 2);
  CHECK_VALUE((0UL - 1) / 2 > 5);
  CHECK_VALUE('a' + '\n' + '\x10' + true);
  CHECK_VALUE(3 <= 2 ? 4 : 5 != 6 ? 7 : 8);
  CHECK(tokens_of("#if -1 < 0u\nsigned\n#elif 0 && 1 / 0\nwrong\n#else\nunsigned\n#endif") ==
        "unsigned");
}

TEST_CASE("a branch that is not taken may hold anything") {
  CHECK(tokens_of("#if 0\nit's\n#error no\n#if (\n#bogus\n#else\nx\n#endif\n#else\ny\n#endif") ==
        "y");
}

TEST_CASE("options define and undefine macros in order") {
  CHECK(tokens_of("A B C(2) D E", "-DA -D B=2 -DC(x)=x+x -cl-mad-enable -DD=4 -U D -DE=") ==
        "1 2 2 + 2 D");
  CHECK(tokens_of("T F", R"(-DT="unsigned int" -DF="1.5f")") == "unsigned int 1.5f");
  CHECK(tokens_of("A B", R"(-DA="a b.h" -DB=\"b\")") == R"("a b.h" "b")");
}

TEST_CASE("only what the source leaves open is asked of the driver") {
  source::file_snapshot files(R"(#ifndef GUARD
    #define GUARD
    #define OWN 1
    #if OWN && GIVEN && defined(cl_khr_fp64)
      #if __OPENCL_VERSION__ >= 120
        new
      #endif
    #endif
    #endif)",
                              "-DGIVEN");
  source::driver_macros driver;
  CHECK(source::preprocess(files, driver).tokens.empty());
  CHECK(driver.unanswered == std::set<std::string>{"defined(cl_khr_fp64)"});
  CHECK(source::possible_questions(files).contains("__OPENCL_VERSION__"));

  driver = {{{"defined(cl_khr_fp64)", {1}}, {"__OPENCL_VERSION__", {300}}}, {}};
  CHECK(source::preprocess(files, driver).tokens.size() == 1);
  CHECK(driver.unanswered.empty());
}

TEST_CASE("headers are found beside their includer, and then through -I") {
  scratch_folder folder;
  std::filesystem::create_directory(folder.path() / "lib");
  folder.write("a.h", "beside");
  folder.write("lib/a.h", "listed");
  folder.write("once.h", "#pragma once\nonce");
  const auto main = folder.write("main.cl", R"(
    #include "a.h"
    #include <a.h>
    #define NAME "once.h"
    #include NAME
    #include "lib/../once.h"
    #if __has_include("a.h") && !__has_include(<none.h>)
      found
    #endif)");
  const std::string options = concat("-I \"", (folder.path() / "lib").string(), '"');
  CHECK(tokens_of(include_of(main), options) == "beside listed once found");

  source::file_snapshot files("#include \"a.h\"", "", folder.path());
  CHECK(tokens_of(files) == "beside");
}

TEST_CASE("a snapshot holds the files as they were, whichever branch includes them") {
  scratch_folder folder;
  const auto header = folder.write("a.h", "old");
  folder.write("unused.h", "unused");
  source::file_snapshot files("#include \"a.h\"\n#if 0\n#include \"unused.h\"\n#endif", "",
                              folder.path());
  CHECK(files.is_complete());
  CHECK(files.is_current());
  CHECK(files.main_text().includes.at(3)->text == "unused");
  folder.write("a.h", "new");
  CHECK(!files.is_current());
  std::filesystem::remove(header);
  CHECK(tokens_of(files) == "old");

  CHECK(!source::file_snapshot("#include \"no such header\"", "").is_complete());
  CHECK(!source::file_snapshot("#include NAME", "").is_complete());
}

TEST_CASE("tokens keep their file and line, however the file was saved") {
  const std::string line_break = GENERATE("\n", "\r\n", "\r");
  const std::string mark = GENERATE("", "\xEF\xBB\xBF");
  const std::vector<std::string> lines{"#define PAIR a \\", "  b",        "/* caf\xE9",
                                       "*/ c // \xFF",      "PAIR spl\\", "it",
                                       "#line 40 \"z.cl\"", "__LINE__"};
  scratch_folder folder;
  const auto path = folder.write("a b.cl", mark + clsoa::detail::join(lines, line_break));
  source::file_snapshot files(include_of(path), "");
  source::driver_macros driver;
  const source::preprocessed_source result = source::preprocess(files, driver);
  std::string places;
  for (const source::token& each : result.tokens) {
    places += concat(each.text, '@', std::filesystem::path(*each.file).filename().string(), ':',
                     each.line, ' ');
  }
  CHECK(places == "c@a b.cl:4 a@a b.cl:5 b@a b.cl:5 split@a b.cl:5 40@z.cl:40 ");
}

TEST_CASE("an expression's lexemes tell their offsets") {
  constexpr std::string_view text = "r.x /* y */ <<= 1e+3f";
  std::vector<std::ptrdiff_t> offsets;
  for (const source::lexeme& each : source::lexemes_of(text)) {
    offsets.push_back(each.text.data() - text.data());
  }
  CHECK(offsets == std::vector<std::ptrdiff_t>{0, 1, 2, 12, 16});
}
