#include "algorithm/expression.hpp"
#include "algorithm/field_uses.hpp"
#include "algorithm/fixtures.hpp"
#include "algorithm/scratch.hpp"

#include <boost/hana/adapt_struct.hpp>

#include <bit>
#include <cmath>
#include <thread>

/// Kernels never see `secret`, which must move with its record all the same.
struct Partial {
  std::uint32_t shown, secret;
};
BOOST_HANA_ADAPT_STRUCT(Partial, shown);

namespace {

using clsoa::arg;

struct Eight {
  std::uint32_t a, b, c, d, e, f, g, h;
};
struct SixtyFour {
  Eight a, b, c, d, e, f, g, h;
};
/// More columns than some devices' kernels have parameters.
struct Huge {
  SixtyFour a, b, c;
};

template <class T, class Predicate>
void check_filters(const std::vector<T>& given, const char* condition, Predicate predicate) {
  std::vector<T> kept;
  std::vector<T> rest;
  for (const T& each : given) (predicate(each) ? kept : rest).push_back(each);
  std::vector<T> parted = kept;
  parted.insert(parted.end(), rest.begin(), rest.end());

  auto records = vector_of(given);
  CHECK(clsoa::count_if(records, condition) == kept.size());
  clsoa::struct_of_arrays<T> copies(3);
  CHECK(clsoa::copy_if(records, copies, condition) == kept.size());
  CHECK(holds_bytes(copies, kept));
  CHECK(clsoa::partition(records, condition) == kept.size());
  CHECK(holds_bytes(records, parted));
  records = vector_of(given);
  CHECK(clsoa::erase_if(records, condition) == kept.size());
  CHECK(holds_bytes(records, rest));
}

void check_pairs(std::size_t size) {
  INFO(size);
  const auto given = random_bits<Pair>(size);
  check_filters(given, "r.a % 3 == 0", [](const Pair& each) { return each.a % 3 == 0; });

  std::vector<std::uint64_t> sums{0};
  for (const Pair& each : given) sums.push_back(sums.back() + each.b);
  const auto pairs = arrays_of(given);
  CHECK(clsoa::reduce(pairs, &Pair::b, clsoa::sum) == sums.back());
  clsoa::soa_vector<std::uint64_t> scanned(2);
  clsoa::inclusive_scan(pairs, scanned, &Pair::b);
  CHECK(holds(scanned, std::vector(sums.begin() + 1, sums.end())));
  clsoa::exclusive_scan(pairs, scanned, &Pair::b);
  CHECK(holds(scanned, std::vector(sums.begin(), sums.end() - 1)));
}

/// For each field of a Particle, '-', 'r' or 'w'.
std::string uses_in(std::string_view text) {
  std::string result;
  for (const auto use :
       clsoa::detail::algorithm::find_field_uses(clsoa::detail::schema_of<Particle>(), text)) {
    result += use.may_write ? 'w' : use.named ? 'r' : '-';
  }
  return result;
}

std::size_t idle_scratch(const clsoa::queue& on) {
  const clsoa::detail::runtime_ptr& core = clsoa::detail::access::core(on);
  return core->use<clsoa::detail::algorithm::scratch_pool>().idle_bytes();
}

}  // namespace

TEST_CASE("filters, sums and scans agree with the host at every size", "[sizes]") {
  for (const std::size_t size : {0, 1, 63, 64, 65, 1009}) check_pairs(size);
  if (on_simulator()) return;
  check_pairs(100003);
  check_pairs(300007);  // NVIDIA copies fewer records than this in one launch.
}

TEST_CASE("filters, sums and scans span chunks and windows") {
  const small_scale scale(EACH_PATH);
  check_pairs(many());
}

TEST_CASE("filters move every kind of column") {
  check_filters(random_particles(200), "r.alive", [](const Particle& each) { return each.alive; });
  check_filters(random_bits<Payload>(200), "signbit(r.v[19])",
                [](const Payload& each) { return std::signbit(each.v[19]); });
  check_filters(random_bits<Partial>(200), "r.shown & 256",
                [](const Partial& each) { return (each.shown & 256) != 0; });
  check_filters(random_bits<Huge>(20), "r.c.h.h & 1",
                [](const Huge& each) { return (each.c.h.h & 1) != 0; });
}

TEST_CASE("a filtered vector goes on working as a vector") {
  auto lights = vector_of(numbered_lights(10));
  clsoa::soa_vector<Light> out(20);
  out[1].intensity = 5;
  CHECK(clsoa::copy_if(lights, out, "i >= first", arg("first", 7)) == 3);
  out.push_back(light_number(10));
  CHECK(clsoa::copy_if(out, out, "i >= first", arg("first", 1)) == 3);
  CHECK(holds(out, numbered_lights(3, 8)));
  CHECK(clsoa::erase_if(out, [](const Light& each) { return each == light_number(8); }) == 1);
  CHECK(clsoa::erase_if(out, "i >= first", arg("first", 0)) == 2);
  CHECK(out.empty());
}

TEST_CASE("for_each reads and writes every kind of column") {
  auto expected = random_particles(100);
  auto particles = vector_of(expected);
  const clsoa::soa_vector<float> table{10, 20, 30, 40, 50, 60, 70};
  clsoa::for_each(particles,
                  "r.pos += r.vel * dt; r.vel = push; // a comment (\r\n"
                  "r.corners[r.alive].x = i; r.weight *= scale; r.alive = !r.alive;\n"
                  "if (r.local_ < 0) return;\n"
                  "r.mass = table[r.cell.y]",
                  arg("dt", 2.F), arg("push", clsoa::float3{1, 2, 3}), arg("scale", clsoa::half(2)),
                  arg("table", clsoa::buffer<const float>(table.buffer())));
  std::int16_t index = 0;
  for (Particle& p : expected) {
    p.pos = {p.pos.x + 2 * p.vel.x, p.pos.y + 2 * p.vel.y, p.pos.z + 2 * p.vel.z};
    p.vel = {1, 2, 3};
    p.corners[p.alive ? 1 : 0].x = index++;
    p.weight = p.weight * 2;
    p.alive = !p.alive;
    if (p.local >= 0) p.mass = table[p.cell.y];
  }
  CHECK(holds_bytes(particles, expected));
}

TEST_CASE("an expression's uses of fields are found, erring towards more") {
  // pos, vel, mass, corners.x, corners.y, cell.x, cell.y, weight, alive, local_
  CHECK(uses_in("r.mass <= other.r.pos /* r.vel */ + 'r' // r.alive") == "--r-------");
  CHECK(uses_in("(r.pos).x += r . corners[r.alive].y; ++(r.mass); r.local_ <<= 1") == "w-w-r---rw");
  CHECK(uses_in("fract(r.weight, &r.corners[1].x); r.cell = c; r.vel.xy--") == "-w-wwwwr--");
  CHECK(uses_in("(1u << 3) & r.local_ | (r.alive >> 1) & r.cell.x | mask & r.mass") ==
        "--r--r--rr");
  for (const char* pointer : {"&r.pos", "&r.cell", "*(int*)&(r.mass)", "(float(*)[2])&r.cell.x"})
    CHECK(uses_in(pointer) == "wwwwwwwwww");
  CHECK(uses_in("\xEF\xBB\xBFr.mass = 1") == "--w-------");
  CHECK(uses_in("r.mass =\xC2\xA0r.weight") == "wwwwwwwwww");
  CHECK(uses_in("clear(r.corners)") == "---ww-----");
  CHECK(uses_in("r = other") == "wwwwwwwwww");
  CHECK(uses_in("#define SET(x) x = 1\nSET(r.mass)") == "wwwwwwwwww");
}

TEST_CASE("a pointer to one member reaches its neighbours") {
  struct Place {
    float x, y, z;
  };
  struct Body {
    Place at, goal;
    float picked;
  };
  clsoa::soa_vector<Body> bodies{{{1, 2, 3}, {4, 5, 6}, 0}};
  clsoa::for_each(bodies, "r.picked = (&r.at)[side].y;", arg("side", 1));
  CHECK(bodies.get(0).picked == 5);
  clsoa::for_each(bodies, "r.picked = (&r.at.x)[axis];", arg("axis", 2));
  CHECK(bodies.get(0).picked == 3);
  clsoa::for_each(bodies, "vstore3((float3)(7, 8, 9), 0, &r.at.x);");
  CHECK(bodies.get(0).at.z == 9);
  CHECK(clsoa::count_if(bodies, "vload3(0, &r.at.x).y == 8") == 1);
}

TEST_CASE("only the columns that an expression uses cross the link") {
  auto lights = vector_of(numbered_lights(1000));
  auto twin = lights;
  CHECK(clsoa::count_if(lights, "r.intensity < limit", arg("limit", 80.F)) == 10);
  CHECK(clsoa::count_if(lights, "r.intensity < limit", arg("limit", 800.F)) == 100);
  (void)twin.buffer(&Light::intensity);
  CHECK(lights.transfers().bytes_uploaded == twin.transfers().bytes_uploaded);

  clsoa::for_each(lights, "r.intensity = r.pos.x");
  CHECK(lights.read()[7].intensity == twin.read()[7].pos.x);
  CHECK(lights.transfers().bytes_downloaded == twin.transfers().bytes_downloaded);
}

TEST_CASE("a mistake in an expression is reported against its own text") {
  auto lights = vector_of(numbered_lights(3));
  const auto count = [&](std::string_view text, const auto&... args) {
    return [=, &lights] { (void)clsoa::count_if(lights, text, args...); };
  };
  check_error(count("r.pos.x > 0 &&\n r.intensty > 1"),
              {"count_if of 3 records of Light", "<source>:2:", "intensty", "r.intensty > 1"});
  check_error(count("r.intensity = 1"), {"const"});
  check_error(count("r.pos > 0"), {"any() or all()"});
  check_error(count("any(r.pos > g)", arg("g", cl_float3{})), {"g.xyz"});
  check_error([&] { clsoa::for_each(lights, "float w[2]; w[2] = 1;"); }, {"past the end"});
  check_error(
      [&] { (void)clsoa::reduce(lights, clsoa::computed<clsoa::int3>("r.pos"), clsoa::sum); },
      {"convert_int3"});
  check_error(count("1) || (1"), {"the ) at line 1, column 2", "closes nothing"});
  check_error(count("1 /* more"), {"never closed"});
  check_error(count(" # include \"limits.h\"\nr.intensity > LIMIT"), {"includes a file", "arg"});
  check_error(count("#import \"limits.h\"\n1"), {"includes a file"});
  check_error(count("#define ID get_global_id\nID(0)"), {"calls get_global_id", "index is i"});
  CHECK(clsoa::count_if(lights, "#define energy_barrier(x) (x)\nenergy_barrier(1)") == 3);
  check_error(count("1", arg("a b", 1)), {"\"a b\"", "identifier"});
  check_error(count("1", arg("a", 1), arg("a", 2)), {"twice"});
  lights.clear();
  check_error(count("limit"), {"limit"});
}

TEST_CASE("reduce works lane by lane, on any layout") {
  const auto given = random_particles(many());
  const auto particles = arrays_of(given);
  clsoa::float3 momentum{};
  std::int64_t charge = 0;
  std::uint64_t alive = 0;
  for (const Particle& p : given) {
    momentum = {momentum.x + p.vel.x, momentum.y + p.vel.y, momentum.z + p.vel.z};
    charge += p.local;
    alive += p.alive ? 1 : 0;
  }
  CHECK(clsoa::reduce(particles, &Particle::vel, clsoa::sum) == momentum);
  CHECK(clsoa::reduce(particles, &Particle::local, clsoa::sum) == charge);
  CHECK(clsoa::reduce(particles, &Particle::alive, clsoa::sum) == alive);
  CHECK(clsoa::reduce(particles, &Particle::pos, &clsoa::float3::y, clsoa::max) ==
        std::ranges::max(given, {}, [](const Particle& p) { return p.pos.y; }).pos.y);
  CHECK(clsoa::reduce(particles, &Particle::cell, &Point::x, clsoa::min) ==
        std::ranges::min(given, {}, [](const Particle& p) { return p.cell.x; }).cell.x);
  CHECK(clsoa::reduce(particles, &Particle::weight, clsoa::min).bits() ==
        std::ranges::min(given, {}, [](const Particle& p) { return +p.weight; }).weight.bits());
  if (has_doubles()) {
    CHECK(clsoa::reduce(particles, clsoa::computed<double>("r.vel.y * 0.5"), clsoa::sum) ==
          momentum.y / 2);
  }
  check_error([&] { (void)clsoa::reduce(particles, &Particle::cell, clsoa::max); },
              {"cell.x", "separate fields"});
}

TEST_CASE("reduce has an answer or an error at the edges") {
  clsoa::soa_vector<float> values;
  CHECK(clsoa::reduce(values, clsoa::sum) == 0);
  check_error([&] { (void)clsoa::reduce(values, clsoa::min); }, {"empty", "min"});
  values = {NAN, 2, -1, NAN};
  CHECK(clsoa::reduce(values, clsoa::min) == -1);

  const clsoa::soa_vector<clsoa::short2> shorts(2, {1, 20000});
  check_error([&] { (void)clsoa::reduce(shorts, clsoa::sum); }, {"40000", "short"});
  struct Id {
    int value;
  };
  check_error([] { (void)clsoa::reduce(clsoa::soa_vector<Id>(2), clsoa::sum); }, {"is a struct"});
  clsoa::soa_vector<int> whole;
  check_error([&] { clsoa::inclusive_scan(values, whole); }, {"float", "int"});
}

TEST_CASE("a float sum is accurate, and has the same bits every time", "[slow]") {
  clsoa::struct_of_arrays<float> values(3000017);
  clsoa::for_each(values, "r = 1.0f / (1 + i % 1000)");
  const std::vector<float> terms = records_of(values);
  const double exact = std::accumulate(terms.begin(), terms.end(), 0.0);
  const float first = clsoa::reduce(values, clsoa::sum);
  CHECK(std::abs(first - exact) < 1e-6 * exact);
  for (int run = 0; run < 10; ++run) CHECK(clsoa::reduce(values, clsoa::sum) == first);
  clsoa::inclusive_scan(values, values);
  CHECK(std::abs(records_of(values).back() - exact) < 1e-5 * exact);
}

TEST_CASE("gather and scatter agree with a loop, and refuse bad indices") {
  const auto given = random_bits<Payload>(150);
  std::vector<std::int16_t> indices(given.size());
  for (std::size_t k = 0; k < given.size(); ++k)
    indices[k] = static_cast<std::int16_t>(k * k % 149);
  auto gathered = given;
  auto scattered = random_bits<Payload>(160, 2);
  auto target = vector_of(scattered);
  for (std::size_t k = 0; k < given.size(); ++k) {
    gathered[k] = given[indices[k]];
    scattered[indices[k]] = given[k];
  }

  auto records = arrays_of(given);
  auto list = vector_of(indices);
  clsoa::scatter(records, list, target);
  clsoa::gather(records, list, records);

  list[3] = 160;
  check_error([&] { clsoa::scatter(records, list, target); }, {"index 160", "160 records"});
  list[3] = -1;
  check_error([&] { clsoa::gather(records, list, target); }, {"index -1", "150 records"});
  list.clear();
  check_error([&] { clsoa::scatter(records, list, target); }, {"0 indices"});
  CHECK(holds_bytes(target, scattered));
  CHECK(holds_bytes(records, gathered));
  clsoa::gather(records, list, target);
  CHECK(target.empty());
}

TEST_CASE("scratch memory is reused, bounded and released") {
  const clsoa::queue& on = clsoa::default_queue();
  on.trim();
  auto pairs = arrays_of(random_bits<Pair>(512));
  for (int run = 0; run < 2; ++run) clsoa::sort(pairs, &Pair::a);
  const std::size_t kept = idle_scratch(on);
  CHECK(kept > 0);
  clsoa::sort(pairs, &Pair::b);
  CHECK(idle_scratch(on) == kept);
  on.trim();
  CHECK(idle_scratch(on) == 0);

  auto& pool = clsoa::detail::access::core(on)->use<clsoa::detail::algorithm::scratch_pool>();
  for (std::size_t size = 1000; size <= 64000; size += 1000) (void)pool.borrow(size);
  CHECK(idle_scratch(on) <= 2 * 65536);
}

// Only Oclgrind's largest allocation is cheap to reach.
TEST_CASE("a container is unchanged if scratch memory cannot be had", "[.small_memory]") {
  const auto largest = clsoa::default_queue().device().getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  clsoa::soa_vector<std::uint8_t> bytes(largest / 8 + 1, 7);
  bytes.set(5, 1);
  check_error([&] { clsoa::sort(bytes, clsoa::computed<std::int64_t>("r")); },
              {"scratch", "largest allocation"});
  CHECK(bytes.get(0) == 7);
  CHECK(bytes.get(5) == 1);
}

TEST_CASE("algorithms refuse mapped columns and containers of two queues") {
  auto lights = arrays_of(numbered_lights(5));
  {
    const auto mapped = std::as_const(lights).map(&Light::intensity);
    check_error([&] { clsoa::sort(lights, &Light::intensity, clsoa::descending); }, {"mapped"});
  }
  CHECK(holds(lights, numbered_lights(5)));
  clsoa::struct_of_arrays<Light> elsewhere{clsoa::queue(fresh_native_queue())};
  check_error([&] { clsoa::copy_if(lights, elsewhere, "true"); }, {"different queues"});
}

TEST_CASE("threads share an out-of-order queue and its scratch memory", "[slow]") {
  if (!has_out_of_order_queues()) return;
  const clsoa::queue on(fresh_native_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
  const auto sorts_rightly = [&](unsigned seed) {
    auto expected = random_bits<std::uint32_t>(5000, seed);
    clsoa::soa_vector<std::uint32_t> values(on, expected.begin(), expected.end());
    for (int run = 0; run < 5; ++run) {
      clsoa::sort(values, clsoa::descending);
      clsoa::sort(values);
      on.finish();  // PoCL's barriers cost more the more commands are pending.
    }
    std::ranges::sort(expected);
    return holds(values, expected);
  };
  bool theirs = false;
  std::thread other([&] { theirs = sorts_rightly(1); });
  const bool mine = sorts_rightly(2);
  other.join();
  CHECK((mine && theirs));
}

TEST_CASE("more than 2^32 records are indexed correctly", "[slow]") {
  const cl::Device device = clsoa::default_queue().device();
  const bool is_large = device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU &&
                        device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>() >= cl_ulong{40} << 30;
  if (!can_test("a GPU of 40 GiB", is_large)) return;
  constexpr std::size_t limit = std::size_t{1} << 32;
  clsoa::struct_of_arrays<std::uint8_t> bytes(limit + 1000);
  clsoa::for_each(bytes, "r = i < limit ? 2 + i % 2 : 1", arg("limit", limit));
  CHECK(clsoa::reduce(bytes, clsoa::sum) == limit / 2 * 5 + 1000);
  CHECK(clsoa::count_if(bytes, "r > 0") == limit + 1000);

  clsoa::soa_vector<std::uint8_t> picked;
  clsoa::gather(bytes, clsoa::soa_vector<std::size_t>{limit, limit - 1, 0}, picked);
  CHECK(holds(picked, std::vector<std::uint8_t>{1, 3, 2}));
  check_error([&] { clsoa::sort(bytes, clsoa::computed<std::uint8_t>("r")); }, {"4294967295"});

  CHECK(clsoa::partition(bytes, "r != 2") == limit / 2 + 1000);
  CHECK(clsoa::count_if(bytes, "r != (i < n ? 3 : i < n + 1000 ? 1 : 2)", arg("n", limit / 2)) ==
        0);
  clsoa::sort(bytes);
  CHECK(clsoa::count_if(bytes, "r != (i < 1000 ? 1 : i < n + 1000 ? 2 : 3)", arg("n", limit / 2)) ==
        0);
  clsoa::default_queue().trim();
}

TEST_CASE("an expression may neither ask for its work-item nor alias what it writes") {
  clsoa::soa_vector<float> values{1, 2};
  check_error([&] { clsoa::for_each(values, "r = get_global_id(0);"); }, {"index is i"});
  const auto table =
      clsoa::arg("table", clsoa::buffer<const float>(std::as_const(values).buffer()));
  check_error([&] { clsoa::for_each(values, "r = table[1 - i];", table); }, {"pass a copy"});
  CHECK(clsoa::count_if(values, "r < table[1 - i]", table) == 1);
}

struct Spectrum {
  std::uint8_t bins[400];
};

TEST_CASE("an expression over a long array reaches every record", "[slow]") {
  const clsoa::struct_of_arrays<Spectrum> spectra(300'000);
  CHECK(clsoa::count_if(spectra, "r.bins[1] == 0") == spectra.size());
}

TEST_CASE("a filter whose output is larger than the cache keeps every field", "[slow]") {
  std::vector<Light> expected = numbered_lights(300'001);
  const clsoa::soa_vector<Light> lights(expected.begin(), expected.end());
  clsoa::soa_vector<Light> kept;
  clsoa::copy_if(lights, kept, "i % 3 != 1");
  std::erase_if(expected, [&](const Light& each) { return (&each - expected.data()) % 3 == 1; });
  CHECK(holds(kept, expected));
}

TEST_CASE("an expression's kernel has no more parameters than the specification promises") {
  using clsoa::detail::algorithm::most_column_parameters;
  clsoa::detail::capabilities caps;
  caps.pointer_size = 8;
  clsoa::detail::algorithm::expression given;
  caps.max_parameter_bytes = 1024;
  CHECK(most_column_parameters(caps, given) == 128 - 6);
  caps.max_parameter_bytes = 1576;
  CHECK(most_column_parameters(caps, given) == 1576 / 8 - 6);
  caps.max_parameter_bytes = 32764;
  CHECK(most_column_parameters(caps, given) == 255 - 6);
  const std::vector<clsoa::detail::algorithm::named_value> values{
      {"dt", {clsoa::detail::scalar::f32, 1}}};
  given.values = values;
  CHECK(most_column_parameters(caps, given) == 255 - 6 - 1);
}

template <class T>
struct Four {
  T a, b, c, d;
  friend bool operator==(const Four&, const Four&) = default;
};

/// It has 259 columns, of which the last differ in width.
struct Broad {
  Four<Four<Four<Four<std::int32_t>>>> many;
  std::int8_t flag;
  std::int16_t marks[3];
  clsoa::int4 wide;
  friend bool operator==(const Broad&, const Broad&) = default;
};

TEST_CASE("an expression may name more columns than a kernel has parameters", "[slow]") {
  using numbers = std::array<std::int32_t, 256>;
  std::string sum = "0";
  for (int k = 0; k < 256; ++k) {
    sum += " + r.many";
    for (int shift = 0; shift < 8; shift += 2) sum += {'.', "abcd"[k >> shift & 3]};
  }
  std::vector<Broad> expected(131);
  std::int32_t next = 0;
  for (Broad& each : expected) {
    numbers values{};
    std::iota(values.begin(), values.end(), ++next);
    each = {std::bit_cast<decltype(each.many)>(values),
            3,
            {4, static_cast<std::int16_t>(next), 6},
            {7, 8, 9, next}};
  }
  clsoa::soa_vector<Broad> records(expected.begin(), expected.end());

  clsoa::for_each(
      records, "r.wide.y = " + sum + "; r.marks[2] = r.marks[1] + r.flag; r.many.a.a.a.a += step;",
      arg("step", 2));
  for (Broad& each : expected) {
    const auto values = std::bit_cast<numbers>(each.many);
    each.wide.y = std::accumulate(values.begin(), values.end(), 0);
    each.marks[2] = static_cast<std::int16_t>(each.marks[1] + each.flag);
    each.many.a.a.a.a += 2;
  }
  CHECK(holds(records, expected));
}
