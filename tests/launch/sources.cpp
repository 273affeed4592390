// Source text and files, build errors, and structs that the source defines itself.

#include "support/support.hpp"

struct Paired {
  float alone, first, second;
};

template <>
struct clsoa::record_traits<Paired> {
  static constexpr auto options = clsoa::options(clsoa::together(&Paired::first, &Paired::second));
};

namespace {

struct Tint {
  float r, g;
};
struct Ball {
  clsoa::float3 centre;
  bool shiny;
  int size;
  Tint tints[2];
};

std::string shared_ball(const std::string& members) {
  return "typedef struct { float g, r; } Tint;\ntypedef struct { " + members +
         " } Ball;\nSOA_ADOPT(Ball);\n";
}

float value_from(const clsoa::program& program) {
  clsoa::soa_vector<float> out(1);
  program.kernel("k")(1, out);
  return out[0];
}

}  // namespace

TEST_CASE("a build error shows the user's own line") {
  check_error([] { (void)clsoa::build<Light>("\nkernel void k() {\n  int x = oops;\n}"); },
              {"CL_BUILD_PROGRAM_FAILURE", "<source>:3:", "int x = oops;"});
}

TEST_CASE("a kernel that a change of layout breaks is told the spelling that works") {
  check_error(
      [] {
        (void)clsoa::build<Paired>(R"(kernel void k(SOA_PARAMS(Paired, v)) {
          SOA_VIEW(Paired, v);
          v.alone[0] = v.second[0];
        })");
      },
      {"Paired::second is packed, an array or shares its column", "SOA_FIELD(view, second, i)"});
}

TEST_CASE("a misused macro is explained") {
  const auto building = [](const std::string& type, const std::string& body) {
    return [=] {
      (void)clsoa::build<Light>("kernel void k(SOA_PARAMS(" + type + ", v)) { SOA_VIEW(" + type +
                                ", v); " + body + " }");
    };
  };
  check_error(building("Paired", ""), {"must be listed in build<...>"});
  check_error(building("Light", "SOA_AT(v, intensity, 0, 0) = 1;"), {"SOA_AT is for arrays"});
  check_error(building("Light", "SOA_FIELD(v, pos.x, 0) = 1;"), {"SOA_FIELD(view, pos, i).x"});
}

TEST_CASE("a record whose name is taken is told the ways out") {
  check_error([] { (void)clsoa::build<Light>("void Light(void) {}"); },
              {"The prelude defines Light", "record_traits::name"});
}

TEST_CASE("a -D macro that rewrites the prelude is named") {
  const auto building = [](const char* options) {
    return [options] { (void)clsoa::build<Light>("kernel void k(int x) {}", options); };
  };
  check_error(building("-DN=1 -Dintensity=2"), {"-Dintensity also replaces a member of Light"});
  check_error(building("-D size=4"), {"-Dsize also replaces a member of every view"});
  check_error(building("-DLight"), {"-DLight also replaces the type Light"});
}

TEST_CASE("a file and its header may be named in any script") {
  scratch_folder folder;
  const std::filesystem::path path = folder.path() / u8"ядро é.cl";
  std::filesystem::rename(folder.write("h", "#define TWO 2\n"), folder.path() / u8"日本.h");
  std::filesystem::rename(
      folder.write("k", "#include \"日本.h\"\nkernel void k(global float* out) { out[0] = TWO; }"),
      path);
  CHECK(value_from(clsoa::build_file<>(path)) == 2);
  const std::u8string name = path.u8string();
  CHECK(value_from(clsoa::build_file<>(std::string(name.begin(), name.end()))) == 2);
}

TEST_CASE("a file with a byte-order mark, CRLF and spaces in its path works like a clean one") {
  scratch_folder folder;
  const std::string head =
      "\xEF\xBB\xBF// 1\r\n#define TWO \\\r\n 2\r\n\r\n\r\nkernel void k(global float* out) {\r\n";
  CHECK(value_from(clsoa::build_file<Light>(folder.write("a b.cl", head + "out[0] = TWO; }"))) ==
        2);
  CHECK(value_from(clsoa::build<Light>(head + "out[0] = TWO; }")) == 2);
  check_error(
      [&] { (void)clsoa::build_file<Light>(folder.write("c d.cl", head + "out[0] = oops;\r\n}")); },
      {"c d.cl:7:", "out[0] = oops;"});
}

TEST_CASE("a file that cannot be a source is refused with the cause") {
  scratch_folder folder;
  check_error([&] { (void)clsoa::build_file<>(folder.path() / "absent.cl"); },
              {"absent.cl", "No such file"});
  check_error([&] { (void)clsoa::build_file<>(folder.path()); }, {"directory"});
  check_error(
      [&] {
        (void)clsoa::build_file<>(folder.write("wide.cl", {"\xFF\xFEk\0", 4}));
      },
      {"wide.cl", "UTF-16"});
}

TEST_CASE("a second build sees an edited header, or an edited file") {
  scratch_folder folder;
  const std::string text =
      "#include \"value.h\"\nkernel void k(global float* out) { out[0] = VALUE * SCALE; }";
  const auto path = folder.write("main.cl", text);
  folder.write("value.h", "#define VALUE 1\n");
  CHECK(value_from(clsoa::build_file<>(path, "-DSCALE=10")) == 10);
  folder.write("value.h", "#define VALUE 2\n");
  CHECK(value_from(clsoa::build_file<>(path, "-DSCALE=10")) == 20);
  folder.write("main.cl", "#define SCALE2\n" + text + "\nkernel void added(int x) {}");
  CHECK_NOTHROW(clsoa::build_file<>(path, "-DSCALE=10").kernel("added"));
}

TEST_CASE("dropping a const view's const is an error, since the write would be lost") {
  check_error(
      [] {
        (void)clsoa::build<Light>(R"(kernel void k(SOA_CONST_PARAMS(Light, v)) {
          SOA_CONST_VIEW(Light, v);
          global float* p = v.intensity;
        })");
      },
      {"<source>:3:", "qualifiers"});
}

TEST_CASE("an adopted struct is matched by name, in any order, as records and as a block") {
  clsoa::soa_vector<Ball> balls{{{1, 2, 3}, true, 4, {{5, 6}, {7, 8}}}};
  const Ball extra = balls[0];
  clsoa::build<clsoa::adopt<Ball>>(
      shared_ball("Tint tints[2]; int size; bool shiny; float3 centre;") + R"(
    void grow(Ball* ball, Ball by) { ball->size += ball->shiny * by.tints[1].r + by.centre.z; }
    kernel void k(SOA_PARAMS(Ball, v), SOA_BLOCK_PARAMS(Ball, extra)) {
      SOA_VIEW(Ball, v);
      SOA_BLOCK(Ball, extra);
      Ball ball = Ball_load(v, 0);
      grow(&ball, extra);
      Ball_store(v, 0, ball);
    })")
      .kernel("k")(1, balls, extra);
  CHECK((balls[0].size == 14 && balls[0].tints[1].g == 8 && balls[0].shiny));
}

TEST_CASE("an adopted member that is missing or of another type fails the build, by name") {
  const auto with = [](const std::string& members) {
    return [=] { (void)clsoa::build<clsoa::adopt<Ball>>(shared_ball(members)); };
  };
  check_error(with("float3 centre; bool shiny; Tint tints[2];"), {"'size'"});
  check_error(with("float3 centre; bool shiny; float size; Tint tints[2];"), {"Ball::size is int"});
  check_error(with("float4 centre; bool shiny; int size; Tint tints[2];"),
              {"Ball::centre is float3"});
  check_error(with("float3 centre; bool shiny; int size; Tint tints[3];"),
              {"Ball::tints is an array of 2"});
  check_error(with("float3 centre; bool shiny; int size; int more; Tint tints[2];"),
              {"no more members", "centre, shiny, size"});
}

namespace {

enum class Finish { matte, glossy };
struct Paint {
  Finish finish;
  float thickness;
};

struct Ray_ {  // NOLINT(readability-identifier-naming): C programs name their tags like this.
  float t;
};

}  // namespace

TEST_CASE("an adopted struct may have an enum") {
  clsoa::soa_vector<Paint> paints{{Finish::matte, 1}};
  clsoa::build<clsoa::adopt<Paint>>(R"(
    typedef struct { enum Finish { matte, glossy } finish; float thickness; } Paint;
    SOA_ADOPT(Paint);
    kernel void k(SOA_PARAMS(Paint, v)) {
      SOA_VIEW(Paint, v);
      Paint paint = Paint_load(v, 0);
      paint.finish = glossy;
      Paint_store(v, 0, paint);
    })")
      .kernel("k")(1, paints);
  CHECK(paints[0].finish == Finish::glossy);
}

TEST_CASE("a kernel that calls a type by its typedef is told how to name it") {
  check_error([] { (void)clsoa::build<Ray_>("kernel void k(SOA_PARAMS(Ray, rays)) {}"); },
              {"record_traits<Ray_> { static constexpr auto name = \"Ray\"; };"});
}

TEST_CASE("the usual slips in a macro kernel get a hint") {
  const auto build = [](const std::string& statements) {
    (void)clsoa::build<Light>("kernel void k(SOA_PARAMS(Light, lights)) { " + statements + " }");
  };
  check_error([&] { build("SOA_VIEW(Light, lights); lights[0].intensity = 1;"); }, {"v.x[i]"});
  check_error([&] { build("lights.intensity[0] = 1;"); }, {"SOA_VIEW(Type, lights);"});
}
