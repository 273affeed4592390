#include "translate/translating.hpp"

namespace {

using clsoa::detail::access_pattern;
using clsoa::detail::pointer_use;

/// The statements are on line 2.
std::string kernel_with(std::string_view statements, std::string_view helpers = "") {
  return concat("typedef struct { float4 pos, vel; float x, y; int next, hist[4]; } Body; ",
                helpers, " kernel void k(global Body* b, global int* index, int n) {",
                " size_t i = get_global_id(0);\n", statements, "\n}");
}

std::vector<pointer_use> uses_in(const std::string& text) {
  return clsoa::detail::analyse(*reading(text).operator->(), "k");
}

pointer_use use_in(const std::string& text) {
  const std::vector<pointer_use> uses = uses_in(text);
  REQUIRE(uses.size() == 1);
  return uses.front();
}

/// "110000" for the first two of six fields.
std::string digits(const std::vector<bool>& fields) {
  std::string result;
  for (const bool each : fields) result += each ? '1' : '0';
  return result;
}

void check_pattern(access_pattern expected, std::initializer_list<const char*> statements) {
  for (const char* const each : statements) {
    CAPTURE(each);
    const pointer_use use = use_in(kernel_with(each, R"(
        int own(void) { return get_group_id(0) * get_local_size(0) + get_local_id(0); }
        void move(global Body* p) { p->x += 1; }
        void move_at(global Body* all, int at) { move(&all[at]); }
        void choose(int* at) { *at = 7 * get_global_id(0); })"));
    CHECK_FALSE(use.obstacle.has_value());
    CHECK(use.pattern == expected);
    CHECK(use.gains_from_columns == (expected == access_pattern::sweep));
  }
}

}  // namespace

TEST_CASE("a sweep is followed through variables, helpers and loops over the grid") {
  check_pattern(access_pattern::sweep,
                {"b[i].x = 1;", "b[n + (int)i - 1].x = b[i].y;", "move(b + i);",
                 "move_at(b, own());", "global Body* p = &b[n]; p[i].x = 0;", "b += i; b->x = 0;",
                 "for (; i < n; i += get_global_size(0)) b[i].x = 0;",
                 "for (int k = 0; k < n; ++k) b[i + k * get_global_size(0)].x = 0;",
                 "b[get_global_id(1) * n + get_global_id(0)].x = 0;", "b[min((int)i, n)].x = 0;",
                 "for (int k = 0; k < 4; ++k) b[i].hist[k] = 0;"});
}

TEST_CASE("gathers, broadcasts and loops over neighbours want no columns") {
  check_pattern(access_pattern::gather,
                {"b[index[i]].x = 1;", "b[2 * i].x = 1;", "move_at(b, index[i]);",
                 "for (int k = -2; k <= 2; ++k) index[i] += b[i + k].next;",
                 "for (int j = i; j < i + 4; ++j) index[i] += b[j].next;",
                 "int at = i; choose(&at); b[at].x = 1;", "b[atomic_inc(index)].x = 1;",
                 "if (n) i = index[i]; b[i].x = 1;"});
  check_pattern(access_pattern::broadcast,
                {"index[i] = b->next;", "index[i] = b[get_group_id(0)].next;",
                 "for (int j = 0; j < n; ++j) index[i] += b[j].next;"});
  check_pattern(access_pattern::mixed,
                {"b[i].x = b[b[i].next].y;", "move(b + i); move(b);", "b[i].hist[index[i]] = 1;"});
  check_pattern(access_pattern::unused, {"index[i] = sizeof b[i].x;", "index[i] = b != 0;"});
}

TEST_CASE("a sweep wants columns only if it leaves part of a small record alone") {
  const auto gains = [](std::string_view members, std::string_view space, std::string_view body) {
    return use_in(concat("typedef struct {", members, "} T; kernel void k(", space,
                         " T* p, global float* out) { size_t i = get_global_id(0);", body, '}'))
        .gains_from_columns;
  };
  CHECK(gains("float x, y;", "global", "out[i] = p[i].x;"));
  CHECK(gains("float x, y;", "global", "p[i].y = p[i].x;"));
  CHECK(gains("float8 x, y;", "global", "out[i] = p[i].x.s0 + p[i].y.s0;"));
  CHECK_FALSE(gains("float x, y;", "global", "out[i] = p[i].x + p[i].y;"));
  CHECK_FALSE(gains("float8 x, y;", "global", "T t = p[i]; out[i] = t.x.s0;"));
  CHECK_FALSE(gains("float x, y;", "constant", "out[i] = p[i].x;"));
  CHECK_FALSE(gains("float16 x;", "global", "out[i] = p[i].x.s0;"));
  CHECK(use_in(kernel_with("b[i].x = 1;")).why == "the kernel sweeps 4 of each record's 64 bytes");
}

TEST_CASE("the fields that are read and written are known") {
  const auto [statements, reads, writes] = GENERATE(table<std::string, std::string, std::string>({
      {"b[i].x = b[i].y;", "000100", "001000"},
      {"b[i].pos.x = 1; (b[i].next)++;", "100010", "100010"},
      {"Body copy = b[i];", "111111", "000000"},
      {"b[i] = (Body){0};", "000000", "111111"},
      {"atomic_inc(b[i].hist + 1);", "000001", "000001"},
      {"global float* x = &b[i].x; index[i] = *x;", "001000", "000000"},
      {"vstore2(b[i].vel.xy, 0, &b[i].x);", "010000", "001100"},
  }));
  CAPTURE(statements);
  const pointer_use use = use_in(kernel_with(statements));
  CHECK(digits(use.reads) == reads);
  CHECK(digits(use.writes) == writes);
  CHECK(use.may_write == mentions(writes, "1"));
}

TEST_CASE("a use that is not understood is refused with its line") {
  const auto [statements, reason] = GENERATE(table<std::string, std::string>({
      {"((global float*)b)[i] = 0;", "is cast to another type"},
      {"*(global float*)((global char*)b + i * sizeof(Body)) = 0;", "is cast to another type"},
      {"index[i] = (size_t)b;", "is cast to another type"},
      {"global void* v = b;", "is converted to another type"},
      {"*(&b[i].x + 2) = 0;", "may leave a member"},
      {"global float* x = &b[i].x; x[n] = 0;", "may leave a member"},
      {"global float* x = &b[i].x; ++x;", "may leave a member"},
      {"b[i].hist[4] = 0;", "may leave a member"},
      {"global int* p = b[i].hist; p[4] = 0;", "may leave a member"},
      {"*(b[i].hist + 2 + 2) = 0;", "may leave a member"},
      {"((global char*)&b[i].hist[1])[12] = 0;", "may leave a member"},
      {"vstore2((int2)0, 0, &b[i].hist[3]);", "may leave a member"},
      {"vstore8((uint8)0, 0, (global uint*)b[i].hist);", "may leave a member"},
      {"b->hist[i * (sizeof(Body) / 4)] = 0;", "the size of a record"},
      {"global int* p = b[i].hist; for (n = 0; n < sizeof *b / 4; ++n) p[n] = 0;",
       "the size of a record"},
      {"for (int k = 0; k <= 4; ++k) b[i].hist[k] = 0;", "may leave a member"},
      {"for (int k = 5; k > 0; --k) b[i].hist[k - 1] = 0;", "may leave a member"},
      {"((global char*)b[i].hist)[n] = 0;", "may leave a member"},
      {"global int* p = (global int*)&b[i].hist; while (n--) *p++ = 0;", "may leave a member"},
      {"atomic_inc(b[i].hist + 4);", "may leave a member"},
      {"*(global int*)((global char*)b[i].hist + 1) = 0;", "may not fit"},
      {"index[i] = &b[1].x - &b[0].x;", "the distance between members"},
      {"__builtin_choose_expr(1, b[i].x, b[i].y) = 0;", "__builtin_choose_expr"},
      {"((global float*)&b[i].pos)[4] = 0;", "may leave a member"},
      {"b[i].pos = vload4(0, &b[i].x);", "may leave a member"},
      {"*(global long*)&b[i].x = 0;", "may not fit"},
      {"*(global long*)b[i].hist = 0;", "may not fit"},
      {"local Body t[4]; async_work_group_copy(t, b, 4, 0);", "async_work_group_copy"},
      {"global int* p = n ? &b[i].next : index;", "different buffers"},
      {"global float* p = &b[i].x; p = &b[i].y;", "different members"},
      {"global int* p = index; while (n--) { *p = 0; p = b[n].hist; }", "different buffers"},
      {"index = b[i].hist;", "different buffers"},
      {"global Body* all[1] = {b};", "is stored in"},
      {"struct { global Body* p; } s; s.p = b;", "is stored in"},
      {"global Body** p = &b;", "the address of a pointer"},
      {"char bytes[sizeof *b];", "not understood"},
      {"asm volatile(\"\" : : \"r\"(b));", "not understood"},
      {"__typeof__(b->x) x = 0;", "expected"},
  }));
  CAPTURE(statements);
  const pointer_use use = use_in(kernel_with(statements));
  REQUIRE(use.obstacle.has_value());
  CHECK(use.obstacle->line == 2);
  CAPTURE(use.why);
  CHECK(mentions(use.why, reason));
  CHECK(digits(use.writes) == "111111");
  CHECK_FALSE(use.gains_from_columns);

  const reading program(kernel_with(statements));
  const auto result = translate(*program.operator->(), "k", record_parameters(program, "columns"));
  REQUIRE(std::holds_alternative<source::diagnostic>(result));
  CHECK(std::get<source::diagnostic>(result).text() == use.obstacle->text());
}

TEST_CASE("pointers that stay within an array member are followed") {
  const std::string statements =
      GENERATE("global int* end = &b[i].hist[4]; end[-1] = 0;", "*(b[i].hist + 4 - 1) = 0;",
               "(b[i].hist + 3 + n)[3] = 0;", "vstore2((int2)0, 0, &b[i].hist[2]);",
               "((global char*)&b[i].hist[1])[11] = 0;",
               "for (n = 0; n < sizeof b->hist / 4; ++n) b[i].hist[n] = 0;");
  CAPTURE(statements);
  CHECK(digits(use_in(kernel_with(statements)).writes) == "000001");
}

TEST_CASE("an index that is known to stay within its array leaves no doubt") {
  const std::string statements =
      GENERATE("b[i].hist[3] = 0;", "b[i].hist[i % 4] = 0;", "b[i].hist[n & 3] = 0;",
               "b[i].hist[(uint)n % 2 * 2 + 1] = 0;", "const int k = 8 >> 2; b[i].hist[k] = 0;",
               "for (int k = 0; k < 4; k += 2) b[i].hist[k + 1] = 0;",
               "for (n = 3; n >= 0; n--) b[i].hist[n] = 0; n = 9;",
               "for (uchar k = 4; k > 0; --k) b[i].hist[k - 1] = 0;",
               "for (int r = 0; r < 2; ++r) for (int c = 0; c <= r; ++c) b[i].hist[2 * r + c] = 0;",
               "global int* p = b[i].hist + 1; for (int k = 0; k < 3; ++k) p[k] = 0;",
               "for (int k = 0; k < 4 * sizeof(int); ++k) ((global char*)&b[i].hist)[k] = 0;",
               "vstore2((int2)0, i % 2, b[i].hist);");
  CAPTURE(statements);
  const pointer_use use = use_in(kernel_with(statements));
  CHECK_FALSE(use.unproven_index.has_value());
  CHECK_FALSE(use.obstacle.has_value());
}

TEST_CASE("an index that only C's rules keep within its array wants no columns") {
  const std::string statements = GENERATE(
      "b[i].hist[n] = 0;", "b[i].hist[n % 4] = 0;", "b[i].hist[n & 7] = 0;",
      "b[i].hist[i % 4 - 1] = 0;", "b[i].hist[(char)(i % 200) / 64] = 0;",
      "int k = 0; k += n; b[i].hist[k] = 0;", "int k = 0; change(&k); b[i].hist[k] = 0;",
      "for (int k = 0; k < n; ++k) b[i].hist[k] = 0;",
      "for (int k = n; k < 4; ++k) b[i].hist[k] = 0;",
      "for (int k = 0; k < 4; --k) b[i].hist[k] = 0;",
      "for (int k = 0; k < 4; ++k) { k += n; b[i].hist[k] = 0; }",
      "for (int k = 0; k < 4; ++k) { change(&k); b[i].hist[k] = 0; }",
      "for (uint k = 3; k >= 0; --k) b[i].hist[k] = 0;",
      "for (int k = 3; k >= 0u; --k) b[i].hist[k] = 0;",
      "for (char k = 0; k < 4; k += 127) b[i].hist[k] = 0;",
      "for (i && (n = 0); n < 4; ++n) b[i].hist[n] = 0;",
      "for (n = 0; n < 4; ++n) {} b[i].hist[n] = 0;",
      "goto inside; for (n = 0; n < 4; ++n) { inside: b[i].hist[n] = 0; }",
      "global int* p = b[i].hist; while (n--) *p++ = 0;",
      "global int* p = b[i].hist; while (n--) p = p + 1; *p = 0;", "clear(b[i].hist, n);",
      "vstore2((int2)0, n, b[i].hist);", "b[i].next = b[i + 1].hist - b[i].hist;",
      "struct T { char c[9]; }; { struct T { char c; }; } b[i].hist[sizeof(struct T)] = 0;",
      "for (int z = ({ if (i) n = 0; 1; }); n < 4; ++n) b[i].hist[n] = 0;");
  CAPTURE(statements);
  const pointer_use use = use_in(kernel_with(
      statements, "void change(int* k); void clear(global int* p, int n) { p[n] = 0; }"));
  CHECK_FALSE(use.obstacle.has_value());
  CHECK(use.unproven_index.has_value());
  CHECK_FALSE(use.gains_from_columns);
}

TEST_CASE("what a translation would change the meaning of is refused") {
  const auto why = [](const std::string& helper, const std::string& statement) {
    return use_in(concat("typedef struct { float3 pos; int count; } T;", helper,
                         "kernel void k(global T* p) {", statement, '}'))
        .why;
  };
  CHECK(mentions(why("__attribute__((overloadable)) void atomic_add(global float* p, float x) {}",
                     "atomic_add(&p->count, 1);"),
                 "overloads the built-in"));
  CHECK(mentions(why("int f(global T* p) { return sizeof __func__; }", "f(p);"), "__func__"));
  CHECK(mentions(why("", "p->count = p->pos.hi.x;"), "fourth lane"));
}

TEST_CASE("an obstacle concerns only its own parameter, and names the helper's file") {
  const std::vector<pointer_use> uses = uses_in(R"(
    typedef struct { int a, b; } T;
    #line 40 "words.h"
    int word(global T* p) { return *(global int*)p; }
    kernel void k(global T* x, local T* tile, T value, global T* y) { y[get_global_id(0)].a = word(x); })");
  REQUIRE(uses.size() == 2);
  CHECK(uses[0].why.starts_with("words.h:40: "));
  CHECK(uses[1].index == 3);
  CHECK(uses[1].gains_from_columns);
}

TEST_CASE("long code is followed, and deep code is refused at a limit") {
  const auto repeated = [](std::string_view text) {
    std::string result;
    for (int count = 0; count < 3000; ++count) result += text;
    return result;
  };
  const auto why = [](const std::string& statements, const std::string& helpers = "") {
    const pointer_use use = use_in(kernel_with(statements, helpers));
    return use.obstacle ? use.why : "";
  };
  CHECK(why(concat("b[i].x = 0", repeated(" + b[i].y"), ';')).empty());
  CHECK(why(concat(repeated("if (n) b[i].x = 0; else "), ';')).empty());
  CHECK(mentions(why(concat("b[i].x = ", repeated("- "), "1;")), "levels"));
  CHECK(mentions(why(concat(repeated("while (n) "), ';')), "levels"));
  CHECK(mentions(why("f(b);", "void f(global Body* p) { f(p); }"), "recursive"));

  std::string chain = "void f0(global Body* p) {}";
  for (int depth = 1; depth < 100; ++depth) {
    chain +=
        concat("void f", depth, "(global Body* p) { f", depth - 1, "(p); f", depth - 1, "(p); }");
  }
  CHECK(why("f60(b);", chain).empty());
  CHECK(mentions(why("f99(b);", chain), "levels of calls"));
}
