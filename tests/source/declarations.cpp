#include "source/reading.hpp"

#include <cstddef>
#include <cstdint>

namespace {

std::vector<std::size_t> offsets_in(const source::data_type& record) {
  std::vector<std::size_t> offsets;
  offsets.reserve(record.members.size());
  for (const source::member& each : record.members) offsets.push_back(each.offset);
  return offsets;
}

std::string text_of(const reading& program, source::token_range range) {
  return source::spelling_of(
      std::span(program->text.tokens).subspan(range.first, range.end - range.first));
}

}  // namespace

// Gives the host's compiler and the parser the same declaration of T, with members a, b and c.
#define CHECK_LAYOUT(...)                                                            \
  do {                                                                               \
    __VA_ARGS__;                                                                     \
    const reading program(#__VA_ARGS__ ";");                                         \
    CHECK(program.type("T").size == sizeof(T));                                      \
    CHECK(program.type("T").alignment == alignof(T));                                \
    CHECK(offsets_in(program.type("T")) ==                                           \
          std::vector<std::size_t>{offsetof(T, a), offsetof(T, b), offsetof(T, c)}); \
  } while (false)

TEST_CASE("structs are laid out as the host's compiler lays them out") {
  // clang-format off
  CHECK_LAYOUT(typedef struct { char a; double b; short c; } T);
  CHECK_LAYOUT(typedef union { char a[9]; int b; short c[2][3]; } T);
  CHECK_LAYOUT(typedef struct __attribute__((packed)) { char a; int b; short c; } T);
  CHECK_LAYOUT(typedef struct { char a; int b __attribute__((aligned(32))), c; } T);
  CHECK_LAYOUT(typedef struct { char a, b; float c; } __attribute__((packed, aligned(4))) T);
  CHECK_LAYOUT(typedef struct { char a, *b[3], (*c)[5]; } T);
  CHECK_LAYOUT(enum size { one = 1, two, many = (two << 3) + sizeof(int) };
               typedef struct { char a[many]; enum size b; char c[(char)257 + two]; } T);
  // clang-format on
}

TEST_CASE("size_t and pointers have the width of the device's addresses") {
  constexpr std::string_view text = "typedef struct { size_t n; global int* p; } T;";
  CHECK(reading(text, "", 32).type("T").size == 8);
  CHECK(reading(text, "", 64).type("T").size == 16);
}

TEST_CASE("a kernel's parameters have their names, qualifiers and spellings") {
  const reading program(R"(
    typedef struct Body { float3 pos; } body_t;
    typedef const __global body_t* bodies_t;
    #define REAL float
    kernel void step(bodies_t a, global volatile struct Body* restrict b, constant REAL c[],
                     local unsigned int (*d)[4], const body_t e, read_only image2d_t f) { f(); })");
  const auto& parameters = program->find_kernel("step")->type->parameters;
  REQUIRE(parameters.size() == 6);
  using enum source::address_space;

  const source::qualified_type& a = parameters[0].type->element;
  CHECK(a.spelling == "body_t");
  CHECK((a.qualifiers.space == global && a.qualifiers.is_const));

  const source::qualified_type& b = parameters[1].type->element;
  CHECK(b.spelling == "struct Body");
  CHECK((b.base == a.base && b.qualifiers.is_volatile && !b.qualifiers.is_const));
  CHECK(parameters[1].type.qualifiers.is_restrict);
  CHECK(text_of(program, parameters[1].tokens) == "global volatile struct Body* restrict b");

  CHECK(parameters[2].type->kind == source::type_kind::pointer);
  CHECK(parameters[2].type->element.spelling == "float");
  CHECK(parameters[2].type->element.qualifiers.space == constant);
  CHECK(parameters[3].type->element.spelling == "unsigned int[4]");
  CHECK((parameters[4].name == "e" && parameters[4].type.base == a.base));
  CHECK(parameters[5].type->kind == source::type_kind::opaque);
}

TEST_CASE("functions keep their bodies, and kernels are told from helpers") {
  const reading program(R"(
    constant float weights[] = {1, 2}, gain = 3;
    static inline float twice(float x) { return 2 * x; }
    kernel void later(void);
    __kernel __attribute__((reqd_work_group_size(64, 1, 1))) void first(int n) { if (n) {} }
    void later() {})");
  CHECK(program->skipped.empty());
  CHECK(program->find_kernel("twice") == nullptr);
  CHECK(text_of(program, program->functions[0].head) == "static inline float twice(float x)");
  CHECK(text_of(program, program->find_kernel("first")->body) == "{ if (n) {} }");
  CHECK(text_of(program, program->find_kernel("later")->body) == "{}");
  CHECK(text_of(program, program->variables.at(1).initializer) == "3");
}

TEST_CASE("a declaration that is not understood costs only what depends on it") {
  const std::string strange =
      GENERATE("typedef struct { int bits : 3; } Odd;",
               "typedef struct __attribute__((packed)) { int a[(int)2.5f]; } Odd;",
               "typedef struct { __typeof__(1) a; } Odd;", "typedef MYSTERY float Odd;",
               "template <class Odd> Odd same(Odd x) { return x; }",
               "typedef struct A { struct A { int x; } a; } Odd;", "typedef char Odd[1L << 40];");
  const reading program(concat("\n", strange, R"(
    typedef struct { Odd odd; } Holder;
    typedef struct { float x; } Plain;
    kernel void k(global Holder* h, global Plain* p) {})"));
  CHECK(program->skipped.size() == 2);
  CHECK(program->fault_near("Odd")->line == 2);
  CHECK(program->fault_near("Holder")->text() == "<source>:3: the size of \"Odd\" is unknown");
  const auto& parameters = program->find_kernel("k")->type->parameters;
  CHECK(!parameters[0].type->element->is_complete);
  CHECK(parameters[1].type->element->size == 4);
}

TEST_CASE("a source that cannot be read gives the file, the line and the reason") {
  CHECK(reading("\n#error too old").fault() == "<source>:2: #error too old");
  CHECK(reading("\n\n#include \"absent.h\"").fault() == "<source>:3: cannot find \"absent.h\"");
  CHECK(reading("#if 1\nint a;").fault() == "<source>:1: this #if has no #endif");
  CHECK(reading("void f() {\n(}").fault() == "<source>:2: \"}\" closes nothing");
  CHECK(reading("int a; /* b").fault() == "<source>:1: a comment is never closed");
  CHECK(reading("").fault().empty());
}
