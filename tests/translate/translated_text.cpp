#include "translate/translating.hpp"

namespace {

const std::string light_type = "typedef struct { float3 pos; float power, bands[4]; } Light;\n";

/// "0:c1w 1" for a written column 1 of parameter 0, and then parameter 1 as it was.
std::string parameter_list(const translated_kernel& translated) {
  std::vector<std::string> words;
  for (const auto& each : translated.parameters) {
    const std::string column = concat(":c", each.column, each.writes ? "w" : "");
    words.push_back(concat(each.index, each.kind == parameter_role::column  ? column
                                       : each.kind == parameter_role::pitch ? ":pitch"
                                                                            : ""));
  }
  return clsoa::detail::join(words, " ");
}

}  // namespace

TEST_CASE("a kernel takes only the columns that it uses, and they are const unless written") {
  const reading program(light_type + R"(
    kernel void k(global Light* unused, global Light* a, float by, global Light* b) {
      a[get_global_id(0)].power *= by * b[0].bands[2] * b[0].power;
    })");
  const translated_kernel apart = translation_of(program);
  CHECK(parameter_list(apart) == "1:c1w 2 3:c1 3:c2 3:pitch");
  CHECK(mentions(apart.source, "global float* restrict a_power"));
  CHECK(mentions(apart.source, "global const float* restrict b_power"));
  CHECK(parameter_list(translation_of(program, "columns", {.same_as = {{3, 1}}})) ==
        "1:c1w 1:c2 1:pitch 2");
  CHECK(parameter_list(translation_of(program, "power bands", {.untouched = {0, 3}})) ==
        "0 1:c1w 2 3");
}

TEST_CASE("the text keeps names and lines, and only the functions that the kernel needs") {
  const reading program(light_type + R"(#line 10 "lights.cl"
    float half_of(float x) { return x / 2; }
    void wait(void) { barrier(CLK_GLOBAL_MEM_FENCE); }
    kernel void other(global Light* lights) { wait(); }
    kernel void unread(int bits : 3) { wait(); }
    kernel void k(global Light* lights) {
      size_t i = get_global_id(0), lights_pos = 0;
      lights[i].power = half_of(lights[i].pos.x);
    })");
  const std::string text = translation_of(program).source;
  CAPTURE(text);
  CHECK(mentions(text, "#line 10 \"lights.cl\"\nfloat half_of(float x) { return x / 2; }"));
  CHECK(mentions(text, "\n  lights_power[i] = half_of(lights_pos_2[i].x);\n}"));
  for (const char* const word : {"wait", "other", "unread", "CLSOA_ESCAPE(lights"}) {
    CHECK_FALSE(mentions(text.substr(text.find("#line")), word));
  }

  const reading again(text);
  const source::function* const kernel = again->find_kernel("k");
  REQUIRE(kernel != nullptr);
  CHECK(again->text.tokens[kernel->body.end - 2].line == 16);
}

TEST_CASE("of a function that is left out, only the pragmas that outlast it stay") {
  const reading program(light_type + R"(
    void unused(void) {
    #pragma OPENCL FP_CONTRACT OFF
    #pragma OPENCL EXTENSION cl_khr_fp64 : enable
    }
    kernel void k(global Light* lights) { lights->power = 1; })");
  const std::string text = translation_of(program).source;
  CHECK(mentions(text, "cl_khr_fp64"));
  CHECK_FALSE(mentions(text, "FP_CONTRACT"));
}

TEST_CASE("written columns escape if a function that the kernel reaches can synchronize") {
  const std::string text = translation_of(reading(light_type + R"(
    void wait(void) { barrier(CLK_GLOBAL_MEM_FENCE); }
    kernel void k(global Light* p) { wait(); p->power = p->pos.x; })"))
                               .source;
  CHECK(mentions(text, "CLSOA_ESCAPE(p_power)"));
  CHECK_FALSE(mentions(text, "CLSOA_ESCAPE(p_pos)"));
}

TEST_CASE("what the layout or the binding does not allow is refused") {
  const reading program(light_type + R"(
    kernel void k(global Light* p, global Light* q, int n) {
      fract(p->pos, &p->pos);
      (n ? p : q)->power = 0;
    })");
  const auto refusal = [&](const std::vector<record_parameter>& records, const char* kernel = "k") {
    const auto result = translate(*program.operator->(), kernel, records);
    const auto* const cause = std::get_if<source::diagnostic>(&result);
    return cause != nullptr ? cause->text() : "";
  };
  const binding one_container{.same_as = {{1, 0}}};
  std::vector<record_parameter> records = record_parameters(program, "columns", one_container);
  CHECK(refusal(records).empty());
  CHECK(mentions(refusal(records, "missing"), "no kernel \"missing\""));
  CHECK(mentions(refusal(record_parameters(program, "columns")), ":5: a pointer may point into"));
  CHECK(mentions(refusal(record_parameters(program, "packed()", one_container)), ":4: \"fract\""));
  records[1].layout = &parse_layout(*records[0].layout->type, "pos power");
  CHECK(mentions(refusal(records), "\"q\" is given no columns of its type"));
  records[1].index = 2;
  CHECK(mentions(refusal(records), "does not point to records"));
}

TEST_CASE("a store of a struct after a private pointer has moved is noted") {
  const auto is_noted = [](const std::string& statements) {
    const reading program(R"(
      typedef struct { int n, v[4]; } T;
      void clear(int* p) { for (int* end = p + 4; p < end; ++p) *p = 0; }
      kernel void k(global T* a) { T t = a[0]; )" +
                          statements + "}");
    return translation_of(program).stores_after_pointer_loop;
  };
  CHECK(is_noted("clear(t.v); a[0] = t;"));
  CHECK_FALSE(is_noted("clear(t.v); a[0].n = t.v[1];"));
  CHECK_FALSE(is_noted("t.v[t.n] = 0; *a++ = t;"));
}

TEST_CASE("a kernel that inlining would make huge is refused") {
  std::string text = "typedef struct { int a, b; } T; void f0(global T* p) { ++p->a; }\n";
  for (int level = 1; level <= 30; ++level) {
    text += concat("void f", level, "(global T* p) { f", level - 1, "(p); f", level - 1,
                   "(p + 1); }\n");
  }
  const reading program(text + "kernel void k(global T* p) { f30(p); }");
  const auto result = translate(*program.operator->(), "k", record_parameters(program, "columns"));
  REQUIRE(std::holds_alternative<source::diagnostic>(result));
  CHECK(std::get<source::diagnostic>(result).text().find("inlined") != std::string::npos);
}
