// Kernels that take pointers to their own structs.

#include "support/support.hpp"

namespace {

const std::string light_struct =
    "typedef struct { float3 pos, color; float intensity; } light_t;\n";

/// A kernel `k` whose first parameter is `a`, a pointer to a struct T of these members.
clsoa::kernel over(const std::string& members, const std::string& statements,
                   const std::string& more_parameters = "") {
  return clsoa::build("typedef struct { " + members + " } T;\nkernel void k(global T* a" +
                      more_parameters + ") { size_t i = get_global_id(0); " + statements + " }")
      .kernel("k");
}

template <class Container>
Container filled_with(const std::vector<Light>& lights) {
  if constexpr (std::is_same_v<Container, clsoa::soa_vector<Light>>) {
    return {lights.begin(), lights.end()};
  } else {
    Container result(lights.size());
    result.upload(lights);
    return result;
  }
}

bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

struct Hit {
  int id;
  float t;
};

template <int Rule>
struct Pixel {
  unsigned char b, g, r, a;
};

template <int Rule>
struct Segment {
  float x, y, x2, y2;
};

struct Vec {
  float x, y, z;
};

}  // namespace

template <>
struct clsoa::record_traits<Pixel<1>> {
  static constexpr auto match = clsoa::by_name;
};
template <>
struct clsoa::record_traits<Pixel<2>> {
  static constexpr auto match = clsoa::by_bytes;
};
template <>
struct clsoa::record_traits<Segment<1>> {
  static constexpr auto match = clsoa::by_name;
};
template <>
struct clsoa::record_traits<Segment<2>> {
  static constexpr auto match = clsoa::by_bytes;
};

TEMPLATE_TEST_CASE("a record of 28 bytes is matched by name to a struct of 48", "",
                   clsoa::soa_vector<Light>, clsoa::struct_of_arrays<Light>) {
  const tiny_transfers every_path;
  std::vector<Light> expected = numbered_lights(3000);
  TestType lights = filled_with<TestType>(expected);
  const clsoa::kernel shift = clsoa::build(light_struct + R"(
    kernel void shift(global light_t* lights, float by) {
      global light_t* light = lights + get_global_id(0);
      light->pos += light->color;
      light->intensity += by;
    })")
                                  .kernel("shift");
  CHECK(contains(shift.explain(), "no launch has given it a container"));
  shift(lights.size(), lights, 2);
  for (Light& each : expected) {
    each.pos = {each.pos.x + each.color.x, each.pos.y + each.color.y, each.pos.z + each.color.z};
    each.intensity += 2;
  }
  CHECK(holds(lights, expected));
  CHECK(contains(shift.explain(),
                 "lights: Light (28 bytes) is matched to light_t (48 bytes) by name"));

  light_kernel("dim")(lights.size(), lights, 0.5F);
  CHECK(lights.layout() == "columns");
  for (Light& each : expected) each.intensity /= 2;
  CHECK(holds(lights, expected));
}

TEST_CASE("arrays, structs of lanes and cl_float3 all match a float3, in nested arrays too") {
  struct Corner {
    float at[3];
    short tag;
  };
  struct Mesh {
    bool shown;
    Corner corners[2];
    Vec normal;
    cl_float3 centre;
  };
  clsoa::soa_vector<Mesh> meshes(2);
  meshes[1] = {true, {{{1, 2, 3}, 4}, {{5, 6, 7}, 8}}, {10, 20, 30}, {{100, 200, 300}}};
  over("float3 centre, normal; struct { short tag; float3 at; } corners[2]; uchar shown;",
       "a[i].corners[1].at += a[i].normal + a[i].centre + a[i].corners[0].tag + a[i].shown;")(
      2, meshes);
  const Mesh found = meshes.get(1);
  CHECK((found.corners[1].at[0] == 120 && found.corners[1].at[2] == 342));
  CHECK((found.corners[1].tag == 8 && found.corners[0].at[1] == 2 && found.normal.z == 30));
}

TEST_CASE("members in another order are matched by name, and other members are refused") {
  clsoa::soa_vector<Hit> hits{{1, 2}};
  over("float t; int id;", "a[i].t += a[i].id;")(1, hits);
  CHECK(hits[0].t == 3);
  check_error([&] { over("float a; int b;", "")(1, hits); },
              {"argument 1", "Hit", "0: int id", "0: float a", "clsoa::by_bytes"});
  check_error([&] { over("int id; float t, u;", "")(1, hits); },
              {"only the kernel has u", "8 bytes", "12 bytes", "8: float u", "clsoa::by_name"});
  check_error([&] { over("int id; int t;", "")(1, hits); }, {"t has another type"});
  CHECK((hits[0].id == 1 && hits[0].t == 3));
}

TEST_CASE("records that could match in two ways are refused until their traits choose") {
  const clsoa::kernel redden = over("uchar r, g, b, a;", "a[i].r = 9;");
  clsoa::soa_vector<Pixel<0>> unchosen(1);
  check_error([&] { redden(1, unchosen); }, {"r is at byte 2", "by_name; };", "by_bytes; };"});
  clsoa::soa_vector<Pixel<1>> named(1);
  clsoa::soa_vector<Pixel<2>> bytes(1);
  redden(1, named);
  redden(1, bytes);
  CHECK((named[0].r == 9 && named[0].b == 0 && bytes[0].b == 9 && bytes[0].r == 0));

  const clsoa::kernel swap = over("float x, y;", "T held = a[0]; a[0] = a[1]; a[1] = held;");
  clsoa::soa_vector<Segment<0>> open(2);
  check_error([&] { swap(1, open); }, {"only the host has x2", "by_name", "by_bytes"});
  clsoa::soa_vector<Segment<1>> points{{1, 2, 3, 4}, {5, 6, 7, 8}};
  clsoa::soa_vector<Segment<2>> pairs{{1, 2, 3, 4}};
  swap(1, points);
  swap(1, pairs);
  CHECK((points[0].x == 5 && points[0].x2 == 3 && points[1].y == 2 && points[1].y2 == 8));
  CHECK((pairs[0].x == 3 && pairs[0].y2 == 2));
  swap(1, points);
  clsoa::sort(points, &Segment<1>::x2, clsoa::descending);
  CHECK((points[0].x == 5 && points[0].x2 == 7));
}

TEST_CASE("what the host keeps in the kernel's padding or spare lane is data") {
  struct Tagged {
    cl_float4 pos;
    float mass;
    int id;
  };
  const char* const layout = GENERATE("declared", "columns", "pos mass");
  clsoa::soa_vector<Tagged> bodies{{{{1, 2, 3, 4}}, 5, 6}, {{{7, 8, 9, 10}}, 11, 12}};
  bodies.set_layout(layout);
  std::vector<Tagged> plain = records_of(bodies);
  const cl::Buffer structs(clsoa::default_queue().context(), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                           2 * sizeof(Tagged), plain.data());
  const clsoa::kernel swap =
      over("float4 pos; float mass;", "T held = a[0]; a[0] = a[1]; a[1] = held;");
  swap(1, bodies);
  swap(1, structs);
  clsoa::default_queue().native().enqueueReadBuffer(structs, CL_TRUE, 0, 2 * sizeof(Tagged),
                                                    plain.data());
  // Most compilers move the id with its record, but NVIDIA's leaves it where it is.
  CHECK((bodies[0].id == plain[0].id && bodies[1].id == plain[1].id && bodies[1].mass == 5));
  over("float3 pos; float mass;", "a[i].mass = a[i].pos.z;")(2, bodies);
  clsoa::sort(bodies, &Tagged::mass);
  CHECK((bodies[0].mass == 3 && bodies[0].pos.s[3] == 4 && bodies[1].pos.s[3] == 10));
}

TEST_CASE("records bind to const, constant, void and vector pointers") {
  const clsoa::program program = clsoa::build(light_struct + R"(
    kernel void sum(global const light_t* a, constant light_t* b, global float* out) {
      out[0] = a[1].color.z + b[1].pos.y;
    }
    kernel void write(global light_t* a) { a->intensity = 1; }
    kernel void untyped(global void* a) { ((global float*)a)[1] = 7; }
    kernel void lanes(global float3* a) { a[1] = a[0].zyx; })");
  const clsoa::soa_vector<Light> lights{light_number(0), light_number(1)};
  clsoa::soa_vector<float> out(1);
  program.kernel("sum")(1, lights, lights, out);
  CHECK(out[0] == light_number(1).color.z + light_number(1).pos.y);
  check_error([&] { program.kernel("write")(1, lights); }, {"it is const"});

  clsoa::soa_vector<Vec> points{{1, 2, 3}, {}};
  program.kernel("untyped")(1, points);
  program.kernel("lanes")(1, points);
  CHECK((points[1].x == 3 && points[1].y == 7 && points[1].z == 1));
}

TEST_CASE("a vector of three lanes goes to a struct of three scalars without a fourth") {
  clsoa::soa_vector<clsoa::float3> points{{1, 2, 3}, {4, 5, 6}};
  over("float x, y, z;", "a[i].x += a[i].z;")(2, points);
  CHECK(points[1] == clsoa::float3{10, 5, 6});
}

TEST_CASE("a write through a pointer that has lost its const is read back") {
  const std::string statement =
      GENERATE("*(global int*)&a->id = 5;", "global int* id = &a->id; *id = 5;");
  clsoa::soa_vector<Hit> hits(1);
  clsoa::build("typedef struct { int id; float t; } T; kernel void k(global const T* a) {" +
               statement + "}")
      .kernel("k")(1, hits);
  CHECK(hits[0].id == 5);
}

TEST_CASE("a column is read back if its const is cast away, and not otherwise") {
  const clsoa::program program = clsoa::build(R"(
    void set(global const int* p) { *(global int*)p = 5; }
    kernel void k(global const int* cast, global const int* kept) { set(cast + *(global const uint*)kept); })");
  clsoa::soa_vector<Hit> hits(2);
  clsoa::soa_vector<int> index{1};
  program.kernel("k")(1, hits.field(&Hit::id), index);
  CHECK(hits[1].id == 5);
  CHECK(index[0] == 1);
  CHECK(index.transfers().downloads == 0);
}

TEST_CASE("records count as written once their translation has failed to compile") {
  // The driver expands its own macro before pasting it, and clsoa's preprocessor does not.
  const clsoa::kernel k = clsoa::build(R"(
    #define PASTE(a, b) a##b
    #define JOIN(a, b) PASTE(a, b)
    typedef struct { int id; float t; } T;
    kernel void k(global T* a, global int* out) { *out = a->id + JOIN(CHAR_BIT, 0); })")
                              .kernel("k");
  clsoa::soa_vector<Hit> hits{{1, 2}};
  hits.set_layout("columns");
  clsoa::soa_vector<int> out(1);
  k(1, hits, out);
  CHECK(out[0] == 81);
  CHECK(k.explain().find("does not compile") != std::string::npos);
  CHECK(hits[0].id == 1);
  CHECK(hits.transfers().downloads == 1);
}

TEST_CASE("a string that is made of a driver's macro keeps its text") {
  const clsoa::kernel k = clsoa::build(R"(
    #define QUOTE(text) #text
    #define TEXT_OF(macro) QUOTE(macro)
    constant char bits[] = TEXT_OF(CHAR_BIT);
    typedef struct { int id; float t; } T;
    kernel void k(global T* a) { a->id = bits[0]; })")
                              .kernel("k");
  clsoa::soa_vector<Hit> hits{{1, 2}};
  hits.set_layout("columns");
  k(1, hits);
  CHECK(hits[0].id == '8');
  CHECK(k.explain().find("a macro of the driver's") != std::string::npos);
}

TEST_CASE("an index that may leave its array gets columns only if the user asks for them") {
  struct Counts {
    int bins[2], total, spare[5];
  };
  const std::string members = "int bins[2], total, spare[5];";
  clsoa::soa_vector<Counts> counts(1);
  over(members, "a[get_global_id(0)].total = 2;")(1, counts);
  REQUIRE(counts.layout() == "columns");

  const clsoa::kernel k = over(members, "a += get_global_id(0); a->bins[a->total - 1] += 7;");
  k(1, counts);
  CHECK(counts.layout() == "declared");
  CHECK(k.explain().find("not known to stay within its array") != std::string::npos);

  counts.set_layout("columns");
  k(1, counts);
  CHECK(counts.layout() == "columns");
  CHECK(k.explain().find("must keep to C's rules") != std::string::npos);
  CHECK(counts[0].bins[1] == 14);
}

TEST_CASE("a byte that only the kernel takes for a bool keeps its value") {
  struct Bytes {
    unsigned char all[8];
  };
  clsoa::soa_vector<Bytes> records{{{0, 7, 0, 0, 0, 0, 0, 0}}, {{0, 9, 0, 0, 0, 0, 0, 0}}};
  records.set_layout("columns");
  over("uchar a; bool flag; uchar rest[6];", "a[0].flag = true;")(1, records);
  CHECK(records.layout() == "columns");
  CHECK((records[0].all[1] == 1 && records[1].all[1] == 9));
}

TEST_CASE("one container serves two parameters, unless one is restrict or needs another layout") {
  const bool holds_buffer = GENERATE(false, true);
  clsoa::soa_vector<Hit> hits{{1, 2}, {3, 4}};
  if (holds_buffer) (void)hits.buffer(&Hit::t);
  const std::string members = "int id; float t;";
  over(members, "a[0].id = 7; b[1].t = b[0].id;", ", global T* b")(1, hits, hits);
  CHECK((hits[0].id == 7 && hits[1].t == 7));
  check_error([&] { over(members, "b[0] = a[1];", ", global T* restrict b")(1, hits, hits); },
              {"share a buffer"});
  check_error(
      [&] {
        over(members, "*t = *(global float*)a;", ", global float* t")(1, hits, hits.field(&Hit::t));
      },
      {"argument 2", "one layout at a time"});
}

TEST_CASE("a struct that is passed by value is matched as records are") {
  struct Camera {
    float eye[3];
    float zoom;
  };
  const clsoa::program program = clsoa::build(R"(
    typedef struct { float3 eye; float zoom; } Camera;
    typedef struct { int id; float t; } Hit;
    kernel void k(global float* out, Camera camera, Hit hit) {
      out[0] = camera.eye.z * camera.zoom + hit.id + hit.t;
    })");
  clsoa::soa_vector<float> out(1);
  program.kernel("k")(1, out, Camera{{1, 2, 3}, 10}, Hit{4, 0.5F});
  CHECK(out[0] == 34.5F);
  check_error([&] { program.kernel("k")(1, out, Hit{}, Hit{}); }, {"\"camera\"", "does not match"});
  check_error([&] { program.kernel("k")(1, out, Camera{}, Segment<2>{}); },
              {"16 bytes", "Hit has 8"});
}

TEST_CASE("local memory is sized by the kernel's struct") {
  const clsoa::kernel reverse = clsoa::build(light_struct + R"(
    kernel void reverse(global light_t* a, local light_t* tile) {
      size_t i = get_local_id(0);
      tile[i] = a[i];
      barrier(CLK_LOCAL_MEM_FENCE);
      a[i] = tile[get_local_size(0) - 1 - i];
    })")
                                    .kernel("reverse");
  const std::vector<Light> forward = numbered_lights(32);
  clsoa::soa_vector<Light> lights(forward.begin(), forward.end());
  reverse({32, 32}, lights, clsoa::local<Light>(32));
  CHECK(holds(lights, std::vector<Light>(forward.rbegin(), forward.rend())));
  const std::size_t too_many =
      clsoa::default_queue().device().getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() / 48 + 1;
  check_error(
      [&] {
        reverse({32, 32}, lights, clsoa::local<Light>(too_many));
      },
      {"ask for " + std::to_string(too_many * 48)});
}

TEST_CASE("a struct that cannot be read takes records of its size as bytes") {
  const clsoa::kernel unread = over("__typeof__(1) id; float t;", "a[i].t += a[i].id;");
  clsoa::soa_vector<Hit> hits{{1, 2}};
  unread(1, hits);
  CHECK((hits[0].t == 3 && hits.layout() == "declared"));
  CHECK(contains(unread.explain(), "with only its size checked (<source>:1"));
  clsoa::soa_vector<Vec> points(1);
  check_error([&] { unread(1, points); }, {"Vec has 12 bytes", "T has 8", "<source>:1"});
}

TEST_CASE("a struct follows the options, and a header as people save it") {
  scratch_folder folder;
  folder.write("hit.h",
               "\xEF\xBB\xBF// caf\xE9\r\n#if WIDE\r\ntypedef struct { float t; int id; } "
               "__attribute__((aligned(16))) T;\r\n#endif\r\n");
  const auto path =
      folder.write("k.cl", "#include \"hit.h\"\nkernel void k(global T* a) { a[1].t = a[0].id; }");
  const clsoa::program program = clsoa::build_file(path, "-DWIDE=1");
  folder.write("hit.h", "typedef struct { int id; float t; } T;");
  clsoa::soa_vector<Hit> hits{{1, 2}, {3, 4}};
  program.kernel("k")(1, hits);
  CHECK((hits[1].id == 3 && hits[1].t == 1));
}

TEST_CASE("a source may have variadic macros, as drivers let it") {
  clsoa::soa_vector<Hit> hits{{1, 2}};
  over("int id; float t;",
       "\n#define ADD(to, ...) to += fmax(__VA_ARGS__)\nADD(a[i].t, 3.f, 4.f);")(1, hits);
  CHECK(hits[0].t == 6);
}

TEST_CASE("set_layout names a fault in its text at once") {
  clsoa::soa_vector<Hit> hits;
  check_error([&] { hits.set_layout("id | speed"); }, {"set_layout", "\"speed\"", "id t"});
  check_error([&] { hits.set_layout(" "); }, {"empty"});
  CHECK(hits.layout() == "columns");
}

TEST_CASE("a layout that is marked as the kernel's may use names that the host lacks") {
  struct Ray {
    int id;
    float enter, leave;
  };
  const clsoa::kernel k = over("int index; float from, to;", "a[i].to += a[i].index;");
  clsoa::soa_vector<Ray> rays{{1, 2, 3}};
  check_error([&] { rays.set_layout("index to"); }, {"set_layout", "\"index\""});
  check_error([&] { rays.set_layout("kernel: "); }, {"set_layout", "empty"});
  rays.set_layout("kernel: index to");
  k(1, rays);
  const std::string taken = rays.layout();
  CHECK(contains(taken, "index to"));

  rays.set_layout("kernel: index too");
  check_error([&] { k(1, rays); }, {"\"too\"", "index from to"});
  CHECK((rays[0].id == 1 && rays[0].enter == 2 && rays[0].leave == 4));

  rays.set_layout(taken);
  k(1, rays);
  CHECK(rays.layout() == taken);
  CHECK(rays[0].leave == 5);
}

TEST_CASE("a kernel that lacks the marked names follows the host's fields of those names") {
  clsoa::soa_vector<Hit> hits{{1, 2}};
  hits.set_layout("kernel: id t");
  const clsoa::kernel k = over("int index; float time;", "a[i].time += a[i].index;");
  k(1, hits);
  CHECK(contains(hits.layout(), "id t"));
  CHECK(hits[0].t == 3);
}
