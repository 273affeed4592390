// Checks of kernels and their arguments must hold whatever the source and its options do.

#include "launch/geometry.hpp"
#include "support/support.hpp"

#include <numeric>
#include <utility>

namespace {

struct Tally {
  int count;
};
struct Spread {
  float x, y;
  int hits;
  clsoa::half shade;
  float ring[4];
};
struct Woven {
  float x, y;
  int hits;
  clsoa::half shade;
  float ring[4];
};
template <std::size_t Count>
struct Table {
  float cells[Count];
};

}  // namespace

template <>
struct clsoa::record_traits<Woven> {
  static constexpr auto options = clsoa::options(clsoa::together());
};
template <std::size_t Count>
struct clsoa::record_traits<Table<Count>> {
  static constexpr auto name = "Table";
};

namespace {

template <class Value>
float received(const clsoa::program& program, Value value) {
  clsoa::soa_vector<float> out(1);
  program.kernel("put")(1, out, value);
  return out[0];
}

const std::string put_amount = "\nkernel void put(global float* out, amount a) { out[0] = a; }\n";

const std::string drops_const = R"(
  void set(global int* to) { *to = 9; }
  kernel void poke(SOA_CONST_PARAMS(Tally, v)) { SOA_CONST_VIEW(Tally, v); set(v.count); })";

/// Where -w does not, a dropped const fails the build as it would without the option.
bool dash_w_overrides_pragmas() {
  const cl::Program program(clsoa::default_queue().context(),
                            "#pragma clang diagnostic error \"-W#warnings\"\n#warning heard\n");
  return can_test("a -w that overrides pragmas", program.build("-w") == CL_SUCCESS);
}

cl::Kernel own_kernel(const std::string& source, const char* options, const char* name) {
  const cl::Program program(clsoa::default_queue().context(), source);
  REQUIRE(program.build(options) == CL_SUCCESS);
  return {program, name};
}

/// `body` sees `v`, its index `i`, `out`, and four local floats in `tile`.
template <class Record>
clsoa::kernel kernel_over(const std::string& name, const std::string& body) {
  return clsoa::build<Record>(
             "void twice(global float* p) { *p *= 2; }\nkernel void k(SOA_PARAMS(" + name +
                 ", v), global float* out) { SOA_VIEW(" + name +
                 ", v); size_t i = get_global_id(0); local float tile[4];\n" + body + "}",
             "-Werror")
      .kernel("k");
}

template <class Record>
clsoa::soa_vector<Record> four_records() {
  clsoa::soa_vector<Record> records;
  for (const float n : {1.F, 2.F, 3.F, 4.F}) {
    records.push_back({n, -n, 0, clsoa::half(n), {n, 10, 100, 1000}});
  }
  return records;
}

const char* const bump_source = R"(
  kernel void bump(SOA_PARAMS(Table, v), int k) {
    SOA_VIEW(Table, v);
    size_t i = get_global_id(0);
    if (i >= v.size) return;
    Table table = Table_load(v, i);
    table.cells[k] += 1;
    Table_store(v, i, table);
  })";

}  // namespace

TEST_CASE("a typedef is resolved whatever macros the source defines") {
  const std::string macros = GENERATE(
      as<std::string>(), "#define uint unsigned int", "#define float double\n#define int long",
      "#define amount int", "#define unused 1\n#define reqd_work_group_size 2");
  CAPTURE(macros);
  CHECK(received(clsoa::build<>("typedef float amount;" + put_amount + macros), 6) == 6);
}

TEST_CASE("a typedef of an enum or a signed char is converted and checked") {
  CHECK(received(clsoa::build<>("typedef enum { low = -1 } amount;" + put_amount), 3.0) == 3);
  const clsoa::program bytes =
      clsoa::build<>("typedef signed char amount;" + put_amount, "-Werror");
  CHECK(received(bytes, -5) == -5);
  check_error([&] { received(bytes, 300); }, {"300", "out of range"});
}

TEST_CASE("a built program does not depend on its files") {
  scratch_folder folder;
  folder.write("amount.h", "typedef float amount;\n");
  const auto path = folder.write("put.cl", "#include \"amount.h\"" + put_amount);
  const clsoa::program edited = clsoa::build_file<>(path), removed = clsoa::build_file<>(path);
  folder.write("amount.h", "typedef int amount;\n");
  CHECK(received(edited, 2) == 2);
  std::filesystem::remove(path);
  CHECK(received(removed, 2) == 2);
}

TEST_CASE("the driver resolves a typedef that cannot be read, or else its argument is refused") {
  const std::string unreadable = "typedef __typeof__(1.f) amount;" + put_amount;
  CHECK(received(clsoa::build<>(unreadable), 6) == 6);
  const clsoa::program program = clsoa::build<>(
      unreadable +
      "kernel void plain(global float* out) { out[0] = 4; }\n#pragma GCC poison amount\n");
  check_error([&] { received(program, 6); }, {"\"a\"", "cannot check", "amount", "<source>:1"});
  clsoa::soa_vector<float> out(1);
  program.kernel("plain")(1, out);
  CHECK(out[0] == 4);
}

TEST_CASE("a struct parameter takes a value only of its own size") {
  const std::string type = GENERATE(as<std::string>(), "pair", "struct both");
  const clsoa::program program = clsoa::build<>(
      "typedef struct both { float a, b; } pair; typedef struct hidden secret;\n"
      "typedef sampler_t filter;\n"
      "kernel void other(global secret* s, global float (*rows)[4], filter f) {}\n"
      "kernel void put(global float* out, " +
      type + " p) { out[0] = p.b; }");
  CHECK(received(program, clsoa::float2{1, 2}) == 2);
  check_error([&] { received(program, 1.F); }, {"\"p\"", type, "another size"});
}

TEST_CASE("a write through a dropped const is read back when the error is silenced") {
  const auto [pragma, options] = GENERATE(table<std::string, std::string>(
      {{"", "-w"},
       {"", "-Werror -w"},
       {"#pragma clang diagnostic ignored \"-Wincompatible-pointer-types\"", ""},
       {"_Pragma(\"GCC diagnostic ignored \\\"-Weverything\\\"\")", ""}}));
  CAPTURE(pragma, options);
  const clsoa::program program = clsoa::build<Tally>(pragma + drops_const, options);
  clsoa::soa_vector<Tally> tallies{{1}}, constant{{1}};
  program.kernel("poke")(1, tallies);
  program.kernel("poke")(1, std::as_const(constant));
  CHECK(tallies.read()[0].count == 9);
  CHECK(constant.read()[0].count == 9);
  CHECK(program.build_log().find("read back") != std::string::npos);
}

TEST_CASE("set_args reads a const view back if its program was built with -w") {
  if (!dash_w_overrides_pragmas()) return;
  const cl::Kernel poke =
      own_kernel(clsoa::prelude<Tally>() + drops_const, "-cl-kernel-arg-info -w", "poke");
  clsoa::soa_vector<Tally> tallies(clsoa::default_queue(), 1);
  clsoa::set_args(poke, 0, tallies);
  REQUIRE(clsoa::default_queue().native().enqueueNDRangeKernel(poke, cl::NullRange, 1) ==
          CL_SUCCESS);
  CHECK(tallies.read()[0].count == 9);
}

TEST_CASE("-w hides warnings, but neither weakens SOA_ADOPT nor costs a sound source its const") {
  const clsoa::program program = clsoa::build<Tally>(R"(
    #warning unheard
    kernel void sum(SOA_CONST_PARAMS(Tally, a), SOA_CONST_PARAMS(Tally, b), global int* out) {
      SOA_CONST_VIEW(Tally, a);
      SOA_CONST_VIEW(Tally, b);
      out[0] = a.count[0] + b.count[1];
    })",
                                                     "-w -Werror");
  CHECK(program.build_log().find("unheard") == std::string::npos);
  CHECK(program.build_log().find("read back") == std::string::npos);
  clsoa::soa_vector<Tally> tallies{{1}, {2}};
  clsoa::soa_vector<int> out(1);
  program.kernel("sum")(1, tallies, tallies, out);
  CHECK(out[0] == 3);
  check_error(
      [] {
        (void)clsoa::build<clsoa::adopt<Tally>>(
            "typedef struct { int count, more; } Tally; SOA_ADOPT(Tally);", "-w");
      },
      {"no more members"});
}

TEST_CASE("placeholders count as no argument information") {
  // Such a driver's word that a pointer is const means nothing either.
  const std::string source = R"(
    typedef int __opaque;
    kernel void poke(global const __opaque* to) { *(global int*)to = 9; })";
  check_error([&] { (void)clsoa::build<>(source).kernel("poke"); }, {"no argument information"});
  const cl::Kernel poke = own_kernel(source, "-cl-kernel-arg-info", "poke");
  clsoa::soa_vector<int> values(clsoa::default_queue(), 1);
  clsoa::set_args(poke, 0, values);
  REQUIRE(clsoa::default_queue().native().enqueueNDRangeKernel(poke, cl::NullRange, 1) ==
          CL_SUCCESS);
  CHECK(values.read()[0] == 9);
}

TEST_CASE("a field's address is an array in a plain column, and does not build as one otherwise") {
  const std::string wait = ", 0); wait_group_events(1, &e); out[i] = tile[i];";
  const std::string body = GENERATE_COPY(
      as<std::string>(), "event_t e = async_work_group_copy(tile, &SOA_FIELD(v, x, 0), 4" + wait,
      "event_t e = async_work_group_strided_copy(tile, &SOA_AT(v, ring, 0, 0), 4, 1" + wait,
      "if (i == 0) vstore4(vload4(0, &SOA_FIELD(v, x, 0)), 0, out);",
      "out[i] = vload2(0, &SOA_FIELD(v, x, 0) + i / 2 * 2).x + i % 2;",
      "out[i] = i + 1; if (i == 0) vstore2((float2){5, 6}, 0, &SOA_FIELD(v, y, 0));",
      "out[i] = vload_half(i, &SOA_FIELD(v, shade, 0));");
  CAPTURE(body);
  clsoa::soa_vector<Spread> records = four_records<Spread>();
  clsoa::soa_vector<float> out(4);
  kernel_over<Spread>("Spread", body)(clsoa::grid{4, 4}, records, out);
  CHECK(records_of(out) == std::vector<float>{1, 2, 3, 4});
  check_error([&] { kernel_over<Woven>("Woven", body); }, {"its address is not an array"});
}

TEST_CASE("an interleaved field's address serves for one value, and its value as an offset") {
  clsoa::soa_vector<Woven> records = four_records<Woven>();
  clsoa::soa_vector<float> out(8);
  kernel_over<Woven>("Woven", R"(
    twice(&SOA_FIELD(v, x, i));
    atomic_add(&SOA_FIELD(v, hits, i), 2 * (int)i);
    float shade = vload_half(0, &SOA_FIELD(v, shade, i));
    float4 ring = vload4(0, &SOA_AT(v, ring, i, 0));
    vstore2((float2){SOA_FIELD(v, x, i) + shade, ring.x + ring.w}, 0, out + SOA_FIELD(v, hits, i));
  )")(4, records, out);
  CHECK(records_of(out) == std::vector<float>{3, 1001, 6, 1002, 9, 1003, 12, 1004});
}

TEST_CASE("large records are loaded whole in groups that clsoa or the driver chooses", "[slow]") {
  clsoa::soa_vector<Table<256>> tables(8192 * 3);
  const clsoa::kernel bump = clsoa::build<Table<256>>(bump_source).kernel("bump");
  bump(tables.size(), tables, 7);
  bump(clsoa::at_least(tables.size()), tables, 7);
  CHECK(tables.get(tables.size() - 1).cells[7] == 2);
  if (!can_test("long loops", !clsoa::default_queue().device_name().starts_with("llvmpipe")))
    return;
  clsoa::for_each(tables, "r.cells[7 + i % 2] += 1;");
  CHECK(tables.get(tables.size() - 2).cells[7] == 3);
  CHECK(tables.get(tables.size() - 1).cells[7] == 2);
}

TEST_CASE("a given group runs, or is refused if its records would overflow the stack", "[slow]") {
  const clsoa::kernel bump = clsoa::build<Table<1024>>(bump_source).kernel("bump");
  const auto most = clsoa::default_queue().device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>();
  clsoa::soa_vector<Table<1024>> tables(most);
  try {
    bump(clsoa::grid{most, most}, tables, 7);
  } catch (const clsoa::error& refusal) {
    check_error([&] { throw refusal; }, {"\"bump\"", "work-groups of", "work-items"});
    bump(clsoa::grid{most, 16}, tables, 7);
  }
  CHECK(tables.get(most - 1).cells[7] == 1);
}

TEST_CASE("the driver judges a given group up to the device's limit") {
  const cl::Device device = clsoa::default_queue().device();
  const clsoa::kernel reverse = clsoa::build<>(R"(
    kernel void reverse(global int* values, local int* tile) {
      tile[get_local_size(0) - 1 - get_local_id(0)] = values[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      values[get_global_id(0)] = tile[get_local_id(0)];
    })")
                                    .kernel("reverse");
  const std::size_t most =
      std::min<std::size_t>(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), 1024);
  std::vector<int> expected(most);
  std::iota(expected.rbegin(), expected.rend(), 0);
  clsoa::soa_vector<int> values(expected.rbegin(), expected.rend());
  reverse(clsoa::grid{most, most}, values, cl::Local(most * sizeof(int)));
  CHECK(holds(values, expected));
}

TEST_CASE("clsoa keeps its own groups within the kernel's limit, and explains a refused one") {
  using namespace clsoa::detail;
  group_limits limits(*default_runtime(), light_kernel("dim").native()(), {});
  limits.kernel_total = limits.chosen_total = 8;
  CHECK(resolve_grid({{1, {100, 1, 1}}, {}, true}, limits).local.sizes[0] == 8);
  const work_size sixteen{1, {16, 1, 1}};
  CHECK(resolve_grid({sixteen, sixteen}, limits).local.sizes[0] == 16);
  check_error([&] { explain_refused_group(sixteen, limits, CL_OUT_OF_RESOURCES); },
              {"work-groups of 16", "CL_OUT_OF_RESOURCES", "is 8"});
}
