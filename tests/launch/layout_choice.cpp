// Which layout a plain kernel's containers get, and what is moved for it.

#include "support/support.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace {

struct Body {
  cl_float4 pos, vel;
  float mass;
  int id;
  float history[6];
};

struct Grouped {
  float a, b, c, d;
};

constexpr std::size_t count = 64;

const std::string body_struct =
    "typedef struct { float4 pos, vel; float mass; int id; float history[6]; } T;\n";
const std::string sweep = "kernel void sweep(global T* a) { a[get_global_id(0)].mass += 1; }\n";
const std::string cast =
    "kernel void cast(global T* a) { ((global float*)a)[16 * get_global_id(0) + 8] *= 2; }\n";
const std::string gather = R"(
  kernel void gather(global T* a) { size_t i = get_global_id(0); a[i].pos = a[a[i].id].vel; })";

clsoa::kernel only(const std::string& source, std::string_view name) {
  return clsoa::build(body_struct + source).kernel(name);
}

/// Record i has the mass i, and the id of the record at the other end.
clsoa::soa_vector<Body> numbered_bodies() {
  clsoa::soa_vector<Body> bodies;
  for (std::size_t i = 0; i < count; ++i) {
    const auto number = static_cast<float>(i);
    bodies.push_back({{}, {{number}}, number, static_cast<int>(count - 1 - i), {0, 0, number}});
  }
  return bodies;
}

bool has_masses(const clsoa::soa_vector<Body>& bodies, float factor, float added) {
  return std::ranges::all_of(
      bodies, [&](const Body& each) { return each.mass == each.history[2] * factor + added; });
}

bool says(const clsoa::kernel& kernel, std::string_view part) {
  UNSCOPED_INFO(kernel.explain());
  return kernel.explain().find(part) != std::string::npos;
}

class layout_variable {
 public:
  explicit layout_variable(const char* value) { set(value); }
  ~layout_variable() { set(""); }

  static void set(const char* value) {
#ifdef _WIN32
    _putenv_s("CLSOA_LAYOUT", value);
#else
    setenv("CLSOA_LAYOUT", value, 1);
#endif
  }
};

}  // namespace

template <>
struct clsoa::record_traits<Grouped> {
  static constexpr auto options = clsoa::options(clsoa::together(&Grouped::a, &Grouped::c));
};

TEST_CASE("a sweep gets columns, and moves only the column that it uses") {
  const clsoa::kernel kernel = only(sweep, "sweep");
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  kernel(count, bodies);
  CHECK(bodies.layout() == "columns");
  CHECK(says(kernel, "sweeps 4 of each record's 64 bytes"));
  CHECK(kernel.translated_source().find("global T* a") == std::string::npos);
  CHECK(has_masses(bodies, 1, 1));
  CHECK(bodies.transfers().bytes_uploaded == count * sizeof(float));
  CHECK(bodies.transfers().bytes_downloaded == count * sizeof(float));
}

TEST_CASE("what a kernel only reads is not read back, though its pointer is not const") {
  const clsoa::kernel kernel = only(
      "kernel void k(global T* a, global float* out) { out[0] = a[get_global_id(0) + 5].mass; }",
      "k");
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  bodies.set_layout(GENERATE("columns", "declared"));
  clsoa::soa_vector<float> out(1);
  kernel(1, bodies, out);
  CHECK((out[0] == 5 && has_masses(bodies, 1, 0)));
  CHECK(bodies.transfers().bytes_downloaded == 0);
}

TEST_CASE("records stay as declared if any kernel of the program would lose by columns") {
  const auto [other, reason] = GENERATE(
      std::pair(gather, "\"gather\", the kernel does not index"), std::pair(cast, "<source>:3"),
      std::pair(std::string("kernel void k(global T* a, global int* o) { *o = a[3].id; }"),
                "the same record"),
      std::pair(std::string("kernel void k(constant T* a, global int* o) "
                            "{ *o = a[get_global_id(0)].id; }"),
                "constant memory"));
  const clsoa::kernel kernel = only(sweep + other, "sweep");
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  kernel(count, bodies);
  CHECK(bodies.layout() == "declared");
  CHECK(says(kernel, reason));
  CHECK(has_masses(bodies, 1, 1));
}

TEST_CASE("set_layout comes before CLSOA_LAYOUT, which comes before the traits") {
  const std::string source =
      "typedef struct { float a, b, c, d; } T; kernel void k(global T* p) { p->c += p[1].a; }";
  clsoa::soa_vector<Grouped> records{{1, 2, 3, 4}, {5, 6, 7, 8}};
  const auto layout_after_launch = [&] {
    clsoa::build(source).kernel("k")(1, records);
    return records.layout();
  };
  CHECK(layout_after_launch() == "a c");
  const layout_variable variable("declared");
  CHECK(layout_after_launch() == "declared");
  records.set_layout("d b");
  CHECK(layout_after_launch() == "b d");
  CHECK((records[0].c == 18 && records[0].d == 4 && records[1].b == 6));
}

TEST_CASE("a CLSOA_LAYOUT that is not understood is an error") {
  const layout_variable variable("rows");
  check_error([] { only(sweep, "sweep"); }, {"CLSOA_LAYOUT", "\"rows\"", "columns or declared"});
}

TEST_CASE("a kernel that cannot be translated runs as declared, whatever was asked") {
  const clsoa::program program = clsoa::build(body_struct + sweep + cast);
  const clsoa::kernel doubler = program.kernel("cast");
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  bodies.set_layout("columns");
  doubler(count, bodies);
  CHECK(bodies.layout() == "declared");
  CHECK(says(doubler, "since it cannot have \"columns\": <source>:3"));
  CHECK(doubler.translated_source() == program.source());
  program.kernel("sweep")(count, bodies);
  CHECK(bodies.layout() == "columns");
  CHECK(has_masses(bodies, 2, 1));
}

TEST_CASE("a container settles on declared if it keeps being converted, or gathered from") {
  const bool converts = GENERATE(true, false);
  const clsoa::kernel adder = only(sweep, "sweep");
  const clsoa::kernel other = converts ? only(cast, "cast") : only(gather, "gather");
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  adder(count, bodies);
  REQUIRE(bodies.layout() == "columns");
  for (int round = 0; round < 8; ++round) {
    other(count, bodies);
    adder(count, bodies);
  }
  CHECK(bodies.layout() == "declared");
  CHECK(says(adder, "kept gathering"));
  CHECK((converts ? has_masses(bodies, 256, 511) : has_masses(bodies, 1, 9)));
}

TEST_CASE("a container that macro kernels keep using gets columns for its plain kernels too") {
  const clsoa::kernel mirror = only(gather, "gather");
  const clsoa::kernel macro = clsoa::build<Body>(R"(
    kernel void k(SOA_PARAMS(Body, v)) { SOA_VIEW(Body, v); v.mass[get_global_id(0)] += 1; })")
                                  .kernel("k");
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  for (int round = 0; round < 3; ++round) {
    macro(count, bodies);
    mirror(count, bodies);
  }
  CHECK(bodies.layout() == "columns");
  CHECK((has_masses(bodies, 1, 3) && bodies[0].pos.s[0] == count - 1));
}

TEST_CASE("buffers that the program holds are never given up") {
  const clsoa::program program = clsoa::build(body_struct + sweep + cast);
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  const cl::Buffer masses = bodies.buffer(&Body::mass);
  program.kernel("sweep")(count, bodies);
  program.kernel("cast")(count, bodies);
  float last = 0;
  clsoa::default_queue().native().enqueueReadBuffer(masses, CL_TRUE, (count - 1) * sizeof(float),
                                                    sizeof(float), &last);
  CHECK(last == 2 * count);
  CHECK(has_masses(bodies, 2, 2));
}

TEST_CASE("a container is translated beside itself, and beside a buffer of the same struct") {
  const clsoa::kernel kernel = only(R"(
    kernel void k(global T* to, global const T* from) {
      size_t i = get_global_id(0);
      to[i].mass = 1;
      to[i].mass += from[i].mass + from[i].history[2];
    })",
                                    "k");
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  bodies.set_layout(GENERATE("columns", "mass history"));
  kernel(count, bodies, bodies);
  CHECK((bodies.layout() != "declared" && has_masses(bodies, 1, 2)));

  std::vector<Body> plain = records_of(bodies);
  const cl::Buffer structs(clsoa::default_queue().context(), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                           count * sizeof(Body), plain.data());
  kernel(count, bodies, structs);
  CHECK((bodies.layout() != "declared" && has_masses(bodies, 2, 3)));
}

TEST_CASE("growth, host edits and algorithms come between translated launches") {
  // The kernel sees one vector where the host sees three floats, and floats in the host's vector.
  struct Host {
    float x, y, z, w;
    cl_float4 rest;
  };
  const clsoa::kernel kernel = clsoa::build(R"(
    typedef struct { float4 place; float a, b, c, d; } T;
    kernel void k(global T* p) { size_t i = get_global_id(0); p[i].place.y += p[i].c; })")
                                   .kernel("k");
  clsoa::soa_vector<Host> records{{0, 1, 0, 0, {{0, 0, 30, 0}}}, {0, 2, 0, 0, {{0, 0, 10, 0}}}};
  records.set_layout("columns");
  kernel(2, records);
  clsoa::sort(records, &Host::y);
  records.push_back({0, 3, 0, 0, {{0, 0, 20, 0}}});
  kernel(3, records);
  CHECK(clsoa::reduce(records, &Host::y, clsoa::sum) == 22 + 61 + 23);
  clsoa::for_each(records, "r.rest += r.y;");
  kernel(3, records);
  clsoa::erase_if(records, "r.rest.z > 50");
  CHECK((records.size() == 2 && records[0].y == 54 && records[1].y == 66));
}

TEST_CASE("a translation uses the files as they were at the first build") {
  scratch_folder folder;
  folder.write("step.h", "#define STEP 1\n");
  const clsoa::program program = clsoa::build_file(
      folder.write("k.cl", "#include \"step.h\"\n" + body_struct +
                               "kernel void k(global T* a) { a[get_global_id(0)].mass += STEP; }"));
  folder.write("step.h", "#define STEP 100\n");
  clsoa::soa_vector<Body> bodies = numbered_bodies();
  program.kernel("k")(count, bodies);
  CHECK((bodies.layout() == "columns" && has_masses(bodies, 1, 1)));
}
