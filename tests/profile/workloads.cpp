// Programs to profile: `workloads NAME ARGUMENT...`.

#include <clsoa/clsoa.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

struct Light {
  clsoa::float3 pos, color;
  float intensity;
};
struct Packed {
  clsoa::float3 pos, color;
  float intensity;
};
struct Together {
  clsoa::float3 pos, color;
  float intensity;
};
struct Tight {
  clsoa::float3 pos, color;
  float intensity;
};

template <>
struct clsoa::record_traits<Packed> {
  static constexpr auto name = "Light";
  static constexpr auto match = clsoa::by_name;
  static constexpr bool copy_as_bytes = true;
  static constexpr auto options = clsoa::options(clsoa::packed());
};
template <>
struct clsoa::record_traits<Together> {
  static constexpr auto name = "Light";
  static constexpr auto options = clsoa::options(clsoa::together());
};
template <>
struct clsoa::record_traits<Tight> {
  static constexpr auto name = "Light";
  static constexpr auto options = clsoa::options(clsoa::together(), clsoa::packed());
};

struct Cell {
  struct {
    float x, y;
  } flow;
  cl_float3 normal;
  float weights[4];
  int owner;
};

template <>
struct clsoa::record_traits<Cell> {
  static constexpr auto options = clsoa::options(clsoa::vec3(&Cell::normal));
};

namespace {

using arguments = std::vector<std::string>;

/// The kernels of benchmarks/kernels.cpp.
constexpr const char* light_source = R"(kernel void one_field(SOA_PARAMS(Light, v), float f) {
  SOA_VIEW(Light, v);
  size_t i = get_global_id(0);
  if (i < v.size) SOA_FIELD(v, intensity, i) *= f;
}
kernel void every_field(SOA_PARAMS(Light, v), float f) {
  SOA_VIEW(Light, v);
  size_t i = get_global_id(0);
  if (i >= v.size) return;
  Light l = Light_load(v, i);
  l.pos *= f; l.color *= f; l.intensity *= f;
  Light_store(v, i, l);
}
kernel void gather(SOA_CONST_PARAMS(Light, v), global const uint* at, global float* out) {
  SOA_CONST_VIEW(Light, v);
  size_t i = get_global_id(0);
  if (i >= v.size) return;
  Light l = Light_load(v, at[i]);
  out[i] = dot(l.pos, l.color) * l.intensity;
}
kernel void only_reads(SOA_PARAMS(Light, v), global float* out) {
  SOA_VIEW(Light, v);
  out[get_global_id(0)] = SOA_FIELD(v, intensity, get_global_id(0));
})";

void require(bool holds, const char* claim) {
  if (!holds) throw std::runtime_error(claim);
}

clsoa::struct_of_arrays<cl_uint> shuffled(std::size_t count) {
  std::vector<cl_uint> at(count);
  std::iota(at.begin(), at.end(), 0U);
  std::shuffle(at.begin(), at.end(), std::minstd_rand(1));
  clsoa::struct_of_arrays<cl_uint> result(count);
  result.upload(at);
  return result;
}

template <class Record>
void run_job(const std::string& job, std::size_t count, int launches) {
  const clsoa::kernel kernel = clsoa::build<Record>(light_source).kernel(job);
  clsoa::struct_of_arrays<Record> records(count);
  records.fill({{1, 2, 3}, {4, 5, 6}, 7});
  const auto at = shuffled(job == "gather" ? count : 0);
  clsoa::struct_of_arrays<float> out(at.size());
  for (int k = 0; k < launches; ++k) {
    job == "gather" ? kernel(clsoa::at_least(count), records, at, out)
                    : kernel(clsoa::at_least(count), records, -1);
  }
  clsoa::default_queue().finish();
}

/// LAYOUT KERNEL RECORDS LAUNCHES
void layout(const arguments& given) {
  const std::map<std::string, void (*)(const std::string&, std::size_t, int)> layouts{
      {"columns", run_job<Light>},
      {"packed", run_job<Packed>},
      {"together", run_job<Together>},
      {"tight", run_job<Tight>}};
  layouts.at(given.at(0))(given.at(1), std::stoul(given.at(2)), std::stoi(given.at(3)));
}

/// FILE OPTIONS KERNEL... Each takes two arrays of 2^20 floats, a permutation of 2^16 indices and
/// as many Cells, and runs over 2^16 work-items: in groups of 256, or 16 x 16 if its name ends in
/// _2d.
void file(const arguments& given) {
  constexpr std::size_t count = 1 << 16;
  const clsoa::program program = clsoa::build_file<Cell>(given.at(0), given.at(1));
  const clsoa::struct_of_arrays<float> a(16 * count);
  clsoa::struct_of_arrays<float> out(16 * count);
  clsoa::struct_of_arrays<Cell> cells(count);
  const auto at = shuffled(count);
  const auto table = shuffled(256);  // This fits in constant memory.
  for (const std::string& name : std::span(given).subspan(2)) {
    const clsoa::grid range = name.ends_with("_2d")
                                  ? clsoa::grid{cl::NDRange(256, 256), cl::NDRange(16, 16)}
                                  : clsoa::grid{count, 256};
    program.kernel(name)(range, a, out, name.ends_with("_table") ? table : at, cells);
  }
}

void print_figures() {
  const clsoa::profile_report report = clsoa::profile();
  for (const clsoa::kernel_profile& each : report.kernels) {
    std::printf("kernel|%s|%lu|%lu|%.9f\n", each.name.c_str(), each.launches, each.bytes_bound,
                each.seconds);
  }
  for (const clsoa::container_profile& container : report.containers) {
    for (const clsoa::transfer_profile& each : container.transfers) {
      std::printf("transfer|%s|%s|%s|%lu|%lu|%lu\n", container.name.c_str(),
                  each.upload ? "up" : "down", each.cause.c_str(), each.count, each.bytes,
                  each.bytes_unchanged);
    }
  }
  for (const std::string& each : report.waste) std::printf("waste|%s\n", each.c_str());
}

/// HABIT, which is one kind of waste, or "thrifty".
void habit(const arguments& given) {
  constexpr std::size_t count = 4096;
  const std::string& which = given.at(0);
  const clsoa::program program = clsoa::build<Light>(light_source);
  clsoa::soa_vector<Light> lights;
  const Light lit{{1, 2, 3}, {4, 5, 6}, 7};
  if (which.ends_with("filled")) lights.resize(count, lit);
  while (lights.size() < count) lights.push_back(lit);
  clsoa::struct_of_arrays<float> out(count);
  for (int round = 0; round < 3; ++round) {
    if (which == "writable_refilled") {
      program.kernel("every_field")(clsoa::grid{count, 256}, lights, 2);
      lights.assign(count, lit);
    }
    if (which.starts_with("writable")) {
      program.kernel("only_reads")(count, lights, out);
    } else {
      program.kernel(which == "one_field" ? which : "every_field")(
          clsoa::grid{count, which == "narrow" ? 8 : 256}, lights, 2);
    }
    if (which == "emplace") {
      lights.emplace_back(lit);
      lights.pop_back();
    }
    require((which == "non_const" ? lights[0] : lights.read()[0]).intensity > 0, "a light is on");
    if (which == "thrifty") lights.set(1, {{1, 1, 1}, {1, 1, 1}, 1});
    if (which == "rewrite") std::ranges::fill(lights, Light{{1, 1, 1}, {1, 1, 1}, 1});
  }
  const clsoa::transfer_counts counts = lights.transfers();
  std::printf("counts|%lu|%lu\n", counts.bytes_uploaded, counts.bytes_downloaded);
  print_figures();
}

/// A kernel changes a column in its first launch, which is read by range, and never again.
void settles(const arguments& /*given*/) {
  const clsoa::kernel set =
      clsoa::build<>("kernel void set(global int* x) { x[get_global_id(0)] = 7; }").kernel("set");
  clsoa::soa_vector<int> values(4096);
  set(values.size(), values);
  require(values.read(0, values.size())[0] == 7, "the first launch wrote");
  for (int round = 0; round < 3; ++round) {
    set(values.size(), values);
    require(values.read()[0] == 7, "later launches wrote the same");
  }
  print_figures();
}

/// Several threads on the program's own queue, which keeps no times, and at first is held back.
void adopted(const arguments& /*given*/) {
  const cl::Context context = clsoa::default_queue().context();
  const cl::CommandQueue native(context, clsoa::default_queue().device(),
                                cl_command_queue_properties{0});
  const clsoa::queue own(native);
  const clsoa::kernel scale = clsoa::build<Light>(own, light_source).kernel("one_field");
  clsoa::struct_of_arrays<Light> first(own, 256);
  cl::UserEvent gate(context);
  const std::vector<cl::Event> gates{gate};
  native.enqueueBarrierWithWaitList(&gates);
  scale(256, first, 2);
  gate.setStatus(CL_COMPLETE);

  const auto work = [&] {
    clsoa::soa_vector<Light> lights(own, 256, Light{{}, {}, 1});
    for (int k = 0; k < 10; ++k) scale(256, lights, 2);
    require(lights.get(255).intensity == 1024, "the launches ran in order");
  };
  std::thread other(work);
  work();
  other.join();
  print_figures();
}

/// One kernel that clsoa launches, and one that the program enqueues itself.
void mixed(const arguments& /*given*/) {
  const clsoa::program program = clsoa::build<Light>(light_source);
  clsoa::struct_of_arrays<Light> lights(256);
  program.kernel("one_field")(256, lights, 2);
  const cl::Kernel own(program.native(), "every_field");
  clsoa::set_args(own, 0, lights, 2.F);
  clsoa::default_queue().native().enqueueNDRangeKernel(own, cl::NullRange, 256);
  clsoa::default_queue().finish();
}

/// PERIOD. The last launch of each period is strided, and another argument counts them all.
void cycle(const arguments& given) {
  const int period = std::stoi(given.at(0));
  const clsoa::kernel store = clsoa::build<>(R"(
    kernel void store(global int* out, int stride, int step) {
      out[get_global_id(0) * stride] = step;
    })")
                                  .kernel("store");
  clsoa::struct_of_arrays<int> out(2048);
  for (int step = 1; step <= 120; ++step) store(256, out, step % period == 0 ? 8 : 1, step);
  clsoa::default_queue().finish();
}

/// Launches over one record, then over many, and then dies.
void crash(const arguments& /*given*/) {
  const clsoa::kernel scale = clsoa::build<Light>(light_source).kernel("one_field");
  clsoa::struct_of_arrays<Light> lights(4096);
  for (const int count : {1, 1, 4096}) scale(count, lights, 2);
  clsoa::default_queue().finish();
  std::_Exit(7);
}

/// A coalesced launch, and then a strided one whose buffer the capture has no room for.
void full_disk(const arguments& /*given*/) {
  const clsoa::program program = clsoa::build<>(R"(
    kernel void near(global int* out) { out[get_global_id(0)] = 1; }
    kernel void far(global int* out) { out[16 * get_global_id(0)] = 1; })");
  constexpr std::size_t room = std::size_t{8} << 20;
  const rlimit limit{room, room};
  require(setrlimit(RLIMIT_FSIZE, &limit) == 0, "the size of files is limited");
  (void)std::signal(SIGXFSZ, SIG_IGN);
  clsoa::struct_of_arrays<int> few(256);
  clsoa::struct_of_arrays<int> many(room / sizeof(int));
  program.kernel("near")(256, few);
  program.kernel("far")(256, many);
  clsoa::default_queue().finish();
}

/// A plain kernel that needs its own structs and a macro kernel, by turns on one container.
void alternate(const arguments& /*given*/) {
  const clsoa::kernel plain = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } light_t;
    kernel void plain(global light_t* v) { ((global float*)(v + get_global_id(0)))[8] += 1; })")
                                  .kernel("plain");
  const clsoa::kernel macro = clsoa::build<Light>(light_source).kernel("one_field");
  clsoa::soa_vector<Light> lights(4096);
  for (int round = 0; round < 3; ++round) {
    plain(lights.size(), lights);
    macro(lights.size(), lights, 2);
  }
  require(lights.get(0).intensity == 14, "both kernels ran on the same records");
}

/// The same sweep over a buffer of structs, and over columns.
void both_ways(const arguments& /*given*/) {
  const clsoa::kernel plain = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } Light;
    kernel void dim(global Light* v) { v[get_global_id(0)].intensity *= 2; })")
                                  .kernel("dim");
  const cl::Buffer structs(clsoa::default_queue().context(), cl_mem_flags{CL_MEM_READ_WRITE},
                           4096 * 48);
  plain(4096, structs);
  run_job<Light>("one_field", 4096, 1);
}

/// LAYOUT KERNEL... Plain kernels over 2^20 records in a container.
void plain(const arguments& given) {
  const clsoa::program program = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } light_t;
    kernel void sweep(global light_t* v) { v[get_global_id(0)].intensity += 1; }
    kernel void gather(global const light_t* v, global uint* at) {
      const light_t l = v[at[get_global_id(0)]];
      if (dot(l.pos, l.color) * l.intensity < 0) at[get_global_id(0)] = 0;
    }
    kernel void cast(global light_t* v) {
      ((global float*)(v + get_global_id(0)))[8] += 1;
    })");
  clsoa::soa_vector<Light> lights(1 << 20, Light{{1, 2, 3}, {4, 5, 6}, 7});
  lights.set_layout(given.at(0));
  for (const std::string& name : std::span(given).subspan(1)) {
    if (name == "gather") {
      auto at = shuffled(lights.size());
      program.kernel(name)(lights.size(), lights, at);
    } else {
      program.kernel(name)(lights.size(), lights);
    }
  }
  clsoa::default_queue().finish();
}

/// LAYOUT MEBIBYTES SIZE... A sweep over the first SIZE of 2^16 records, for each SIZE. The kernel
/// also takes a buffer that it does not use, and a smaller one instead if SIZE ends in "s".
void sizes(const arguments& given) {
  const clsoa::kernel sweep = clsoa::build(R"(
    typedef struct { float3 pos, color; float intensity; } light_t;
    kernel void sweep(global light_t* v, global const uchar* unused) {
      v[get_global_id(0)].intensity += 1;
    })")
                                  .kernel("sweep");
  clsoa::soa_vector<Light> lights(1 << 16);
  lights.set_layout(given.at(0));
  const clsoa::struct_of_arrays<cl_uchar> large(std::stoul(given.at(1)) << 20);
  const clsoa::struct_of_arrays<cl_uchar> small(26 * lights.size());
  for (const std::string& size : std::span(given).subspan(2))
    sweep(std::stoul(size), lights, size.ends_with('s') ? small : large);
  clsoa::default_queue().finish();
}

/// LAYOUT. A plain kernel whose struct has the host's bytes under other names.
void renamed(const arguments& given) {
  struct Body {
    cl_float3 pos;
    float past[28];
  };
  const clsoa::program program = clsoa::build(R"(
    typedef struct { float3 position; float history[28]; } body_t;
    kernel void lift(global body_t* v) { v[get_global_id(0)].position += 1; })");
  clsoa::soa_vector<Body> bodies(1 << 19);
  bodies.set_layout(given.at(0));
  program.kernel("lift")(bodies.size(), bodies);
  require(bodies.get(1).pos.s[2] == 1, "the kernel moved the bodies");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::map<std::string, void (*)(const arguments&)> workloads{
        {"layout", layout},   {"file", file},           {"habit", habit},
        {"adopted", adopted}, {"mixed", mixed},         {"crash", crash},
        {"cycle", cycle},     {"settles", settles},     {"both_ways", both_ways},
        {"plain", plain},     {"full_disk", full_disk}, {"alternate", alternate},
        {"renamed", renamed}, {"sizes", sizes}};
    require(argc > 1, "name a workload");
    workloads.at(argv[1])({argv + 2, argv + argc});
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "workloads: %s\n", failure.what());
    return 1;
  }
}
