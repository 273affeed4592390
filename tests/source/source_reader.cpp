#include "codegen/source_reader.hpp"

#include "source/reading.hpp"

#include <cstdint>
#include <random>

namespace {

using clsoa::detail::declared_kernel;
using clsoa::detail::source_reader;

std::vector<std::uint64_t> run_on_driver(std::string_view text, std::string_view kernel_name,
                                         std::size_t count, const std::string& options = "") {
  const clsoa::queue queue = clsoa::default_queue();
  const cl::Program program(queue.context(), std::string(text));
  if (const cl_int status = program.build(options.c_str()); status != CL_SUCCESS) {
    throw clsoa::error(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(queue.device()), status);
  }
  std::vector<std::uint64_t> values(count);
  const std::size_t bytes = count * sizeof(std::uint64_t);
  const cl::Buffer buffer(queue.context(), cl_mem_flags{CL_MEM_WRITE_ONLY}, bytes);
  cl::Kernel kernel(program, std::string(kernel_name).c_str());
  REQUIRE(kernel.setArg(0, buffer) == CL_SUCCESS);
  REQUIRE(queue.native().enqueueNDRangeKernel(kernel, cl::NullRange, 1) == CL_SUCCESS);
  REQUIRE(queue.native().enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, values.data()) == CL_SUCCESS);
  return values;
}

/// A reader on the default device, which counts its builds.
struct counted_reader {
  explicit counted_reader(std::string_view text, const std::string& options = "")
      : reader(
            text, options,
            [this, options](auto probe, auto name, auto count) {
              ++builds;
              return run_on_driver(probe, name, count, options + " -Werror");
            },
            clsoa::default_queue().device().getInfo<CL_DEVICE_ADDRESS_BITS>()) {}

  source_reader* operator->() { return &reader; }

  int builds = 0;
  source_reader reader;
};

class struct_generator {
 public:
  /// Declares T<number>, which may hold any type that was declared before it.
  std::string next(std::size_t number) {
    declared_ = number;
    const std::string pack = pick({"", "", "", "", "", "1", "2", "8"});
    const std::string type = record(2);
    return concat("#pragma pack(", pack, ")\ntypedef ", type, " T", number, ";\n");
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::string attribute() {
    if (random_() % 5 != 0) return "";
    return concat(" __attribute__((",
                  pick({"packed", "aligned(2)", "aligned(32)", "packed, aligned(4)"}), "))");
  }

  std::string record(int depth) {
    std::string text = pick({"struct", "struct", "union"});
    text += attribute() + " {";
    for (auto count = 1 + random_() % 4; count > 0; --count) text += member(depth);
    return text + " }" + attribute();
  }

  std::string member(int depth) {
    const auto choice = random_() % 8;
    if (choice == 0 && depth > 0) return concat(' ', record(depth - 1), ';');
    std::string text = pick({"char", "ushort", "int", "long", "float", "uchar3", "short2", "float3",
                             "int8", "bool", "size_t", "enum small", "enum plain", "loose"});
    if (choice == 1 && depth > 0) text = record(depth - 1);
    if (choice == 2 && declared_ > 0) text = concat('T', random_() % declared_);
    text += concat(" m", members_++, pick({"", "", "", "[3]", "[2][big - 299]"}));
    return concat(' ', text, attribute(), ';');
  }

  std::mt19937 random_{7};
  std::size_t declared_ = 0;
  int members_ = 0;
};

}  // namespace

TEST_CASE("random structs have the driver's sizes, alignments and offsets") {
  std::string text = R"(
    enum __attribute__((packed)) small { big = 300 };
    enum plain { negative = -1 };
    typedef int loose __attribute__((aligned(2)));
  )";
  constexpr std::size_t count = 60;
  struct_generator generator;
  for (std::size_t number = 0; number < count; ++number) text += generator.next(number);
  counted_reader reader(text);
  const source::translation_unit& unit = *reader->declarations();
  REQUIRE(unit.skipped.empty());

  std::vector<std::uint64_t> expected;
  text += "kernel void measure(global ulong* out) {\n";
  const auto expect = [&](std::size_t value, const std::string& expression) {
    text += concat("out[", expected.size(), "] = ", expression, ";\n");
    expected.push_back(value);
  };
  clsoa::detail::layout_check check;
  for (std::size_t number = 0; number < count; ++number) {
    const std::string name = concat('T', number);
    const source::qualified_type& type = unit.types.typedefs.at(name);
    check.add(type);
    expect(type->size, concat("sizeof(", name, ')'));
    expect(type.alignment(), concat("__alignof__(", name, ')'));
    for (const source::member& each : type->members) {
      if (each.name.empty()) continue;
      expect(each.offset, concat("__builtin_offsetof(", name, ", ", each.name, ')'));
    }
  }
  text += "}\n";
  CHECK(run_on_driver(text, "measure", expected.size()) == expected);

  const clsoa::detail::source_probe probe = check.probe(unit);
  const auto values =
      run_on_driver(text + probe.text, clsoa::detail::source_probe_kernel, probe.count);
  CHECK(check.differences(values).empty());
}

TEST_CASE("one build confirms the structs of all kernels, when the first is asked about") {
  counted_reader reader(R"(
    typedef struct { float3 pos; float length; struct { int x; } cells[2]; } Body;
    struct Pair { char a; short b; };
    #define pos renamed_afterwards
    kernel void plain(global const float4* restrict v, int n) {}
    kernel void step(global Body* bodies, global void* raw) {}
    kernel void pair(struct Pair p) {})");
  const declared_kernel plain = reader->kernel("plain");
  CHECK((plain.parameters.at(0).is_pointer && plain.parameters[0].type->size == 16));
  CHECK((plain.parameters[0].qualifiers.is_const && plain.parameters[0].qualifiers.is_restrict));
  CHECK(reader.builds == 0);

  const declared_kernel step = reader->kernel("step");
  REQUIRE(step.parameters.at(0).doubt.empty());
  CHECK(step.parameters[0].type->size == 32);
  CHECK(step.parameters[1].type == nullptr);
  CHECK(reader->kernel("pair").parameters.at(0).type->members[1].offset == 2);
  CHECK(reader->size_of("struct Pair") == 4);
  CHECK(mentions(reader->kernel("absent").fault, "absent"));
  CHECK(reader.builds == 1);
}

TEST_CASE("one build learns all of the driver's macros that the source tests") {
  scratch_folder folder;
  const auto header = folder.write("types.h", R"(
    #if CHAR_BIT == 8 && INT_MIN < 0 && ULONG_MAX > 0 && !defined(NO_SUCH_MACRO) && defined M_PI_F
      typedef struct { int a[N]; } T;
    #else
      typedef struct { char a; } T;
    #endif)");
  counted_reader reader(concat(R"(
    #ifndef __OPENCL_VERSION__
      #error this is not OpenCL
    #endif
    #include ")",
                               header.generic_string(), "\"\nkernel void k(global T* t) {}"),
                        "-DN=5");
  CHECK(reader.builds == 0);
  const declared_kernel kernel = reader->kernel("k");
  REQUIRE(kernel.parameters.at(0).doubt.empty());
  CHECK(kernel.parameters[0].type->size == 20);
  CHECK(reader.builds == 2);
}

TEST_CASE("a condition that the compiler never reaches does not spoil the macros") {
  counted_reader reader(R"(
    #ifdef NO_SUCH_MACRO
      #if FLT_EPSILON
      #endif
    #endif
    kernel void k(int n) {})");
  CHECK(reader->kernel("k").parameters.size() == 1);
}

TEST_CASE("a layout that the driver does not share is not trusted, even within another") {
  constexpr std::string_view text = R"(
    typedef struct { char a; short b; int c; } Inner;
    typedef struct { Inner inner[2]; } Outer;
    typedef struct { int a; } Sound;
    kernel void k(global Outer* outer, global Sound* sound) {})";
  source_reader reader(text, "", [](std::string_view probe, auto name, auto count) {
    return run_on_driver(std::string(probe).replace(probe.find("short"), 5, "uchar"), name, count);
  });
  const declared_kernel kernel = reader.kernel("k");
  CHECK(kernel.parameters.at(0).type == nullptr);
  CHECK(kernel.parameters[0].doubt ==
        "the offset of b in Inner is 1 for the driver, but was read as 2");
  CHECK(kernel.parameters[1].type != nullptr);
  CHECK(reader.size_of("Outer") == 16);
}

TEST_CASE("the library's own prelude and macro kernels are read") {
  const clsoa::program program = clsoa::build<Light>(light_source);
  counted_reader reader(program.source());
  REQUIRE(reader->declarations() != nullptr);
  CHECK(reader->declarations()->skipped.empty());
  CHECK(reader->kernel("dim").parameters.back().name == "factor");
}

TEST_CASE("the driver gives the size of a struct that cannot be read") {
  counted_reader reader(R"(
    typedef struct { __typeof__(1.0f) a[3]; } Odd;
    kernel void k(global Odd* odd) {})");
  const declared_kernel kernel = reader->kernel("k");
  CHECK(kernel.parameters.at(0).type == nullptr);
  CHECK(kernel.parameters[0].doubt.starts_with("<source>:2: "));
  CHECK(reader->size_of(std::string(kernel.parameters[0].type_name)) == 12);
  CHECK(!reader->size_of("Undeclared"));
}

TEST_CASE("the driver gives sizes when the whole source cannot be read") {
  std::string text = "typedef struct { float3 a; char b; } T;\nkernel void k(global T* t) {}\n";
  for (std::size_t level = 0; level < 300; ++level) text = concat("#if 1\n", text, "#endif\n");
  counted_reader reader(text);
  CHECK(mentions(reader->kernel("k").fault, "levels of #if"));
  CHECK(reader->size_of("T") == 32);
}

TEST_CASE("structs are those of the files as they were when the program was built") {
  scratch_folder folder;
  const auto header = folder.write("body.h", R"(
    #pragma pack(1)
    #define MINUS -
    typedef struct { char tag; int id[3 MINUS-SIZE]; } Body;
    kernel void k(global Body* b) {})");
  counted_reader reader(concat("#define NAME \"", header.generic_string(), "\"\n#include NAME"),
                        "-DSIZE=1 -Did=id_");
  folder.write("body.h", "typedef struct { float x; } Body;");
  const declared_kernel kernel = reader->kernel("k");
  REQUIRE(kernel.parameters.at(0).doubt.empty());
  CHECK(kernel.parameters[0].type->size == 17);
}

TEST_CASE("a probe that fails for lack of resources is tried again") {
  bool fails = true;
  source_reader reader("typedef struct { int a; } T; kernel void k(T t) {}", "",
                       [&](auto probe, auto name, auto count) {
                         if (fails) throw clsoa::error("no memory", CL_OUT_OF_RESOURCES);
                         return run_on_driver(probe, name, count);
                       });
  check_error([&] { reader.kernel("k"); }, {"no memory"});
  fails = false;
  CHECK(reader.kernel("k").parameters.at(0).type != nullptr);
}
