// Each rank can work out what every other holds, so no expected value travels through MPI.
// Only CHECK is used: a rank that left a test case early would leave the others waiting.

#include "runtime/device_choice.hpp"
#include "support/support.hpp"

#include <clsoa/mpi.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <future>
#include <limits>
#include <utility>

namespace mpi = clsoa::mpi;

/// Every width of scalar, with padding, planes, a packed column and an interleaved one.
struct Parcel {
  std::int8_t to;
  std::int64_t mass;
  clsoa::float3 pos, vel;
  std::array<std::int16_t, 3> marks;
  bool flag;
  std::uint32_t id;
  clsoa::int2 shown_on;
  friend bool operator==(const Parcel&, const Parcel&) = default;
};

template <>
struct clsoa::record_traits<Parcel> {
  static constexpr auto options =
      clsoa::options(clsoa::packed(&Parcel::vel), clsoa::together(&Parcel::marks, &Parcel::id));
};

struct Crate {
  std::uint32_t words[64];
};

namespace {

struct session {
  session() noexcept {
    const char* asked = std::getenv("CLSOA_TEST_MPI_LEVEL");
    const std::string_view name = asked != nullptr ? asked : "";
    if (name == "single") {
      MPI_Init(nullptr, nullptr);
      MPI_Query_thread(&level);
    } else {
      MPI_Init_thread(nullptr, nullptr,
                      name == "serialized" ? MPI_THREAD_SERIALIZED : MPI_THREAD_FUNNELED, &level);
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
  }
  ~session() { MPI_Finalize(); }

  int rank = 0;
  int size = 0;
  int level = 0;
} const here;

MPI_Comm world = MPI_COMM_WORLD;
const int last = here.size - 1;
constexpr std::size_t parcel_row = 56;

/// Rank 2 has none. About `percent` of the others are for a rank chosen at random.
std::vector<Parcel> parcels_of(int rank, unsigned percent = 50) {
  std::minstd_rand random(rank + 1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<Parcel> parcels(rank == 2 ? 0 : 4500 / (1 + 4 * rank));
  std::uint32_t id = 10000 * rank;
  for (Parcel& each : parcels) {
    const auto x = static_cast<float>(id);
    const auto mark = static_cast<std::int16_t>(id % 1000);
    each = {static_cast<std::int8_t>(random() % 100 < percent ? below(here.size) : rank),
            id * std::int64_t{0x180000001},
            {x, x + 1, x + 2},
            {-x, 1, 2},
            {mark, -7, mark},
            id % 3 == 0,
            id,
            {below(here.size + 1) - 1, below(here.size + 1) - 1}};
    ++id;
  }
  return parcels;
}

std::vector<Parcel> all_parcels(unsigned percent = 50) {
  std::vector<Parcel> all;
  for (int rank = 0; rank < here.size; ++rank) {
    for (const Parcel& each : parcels_of(rank, percent)) all.push_back(each);
  }
  return all;
}

template <class T>
clsoa::soa_vector<T> vector_of(const std::vector<T>& records) {
  return {records.begin(), records.end()};
}

std::string on_last_rank() { return "on rank " + std::to_string(last); }

}  // namespace

TEST_CASE("migrate delivers every record, and leaves those that stay in their places") {
  const unsigned percent = GENERATE(0U, 3U, 100U);
  const tiny_transfers many_windows;
  const std::vector<Parcel> before = parcels_of(here.rank, percent);
  std::vector<Parcel> expected = all_parcels(percent);
  std::erase_if(expected, [](const Parcel& each) { return each.to != here.rank; });
  const auto stayed = static_cast<std::size_t>(std::ranges::count(before, here.rank, &Parcel::to));

  const auto check = [&](auto& records) {
    const mpi::migration moved = mpi::migrate(world, records, &Parcel::to);
    CHECK(moved.sent == before.size() - stayed);
    CHECK(moved.received == expected.size() - stayed);
    std::vector<Parcel> after = records_of(records);
    std::size_t displaced = 0;
    for (std::size_t k = 0; k < std::min(before.size(), after.size()); ++k) {
      displaced += before[k].to == here.rank && after[k] != before[k];
    }
    CHECK(displaced == 0);
    std::ranges::sort(after, {}, &Parcel::id);
    CHECK((after == expected));
  };
  clsoa::soa_vector<Parcel> vector = vector_of(before);
  check(vector);
  clsoa::struct_of_arrays<Parcel> columns(before.size());
  columns.upload(before);
  check(columns);
}

TEST_CASE("migrate by an expression can empty ranks, and moves only what travels") {
  clsoa::soa_vector<Parcel> records = vector_of(parcels_of(here.rank));
  clsoa::for_each(records, "r = r;");
  for (const int target : {last, 0}) {
    const clsoa::transfer_counts before = clsoa::default_queue().transfers();
    const mpi::migration moved =
        mpi::migrate(world, records, clsoa::computed<int>("target", clsoa::arg("target", target)));
    const clsoa::transfer_counts crossed = clsoa::default_queue().transfers() - before;
    CHECK(crossed.bytes_downloaded == moved.sent * parcel_row);
    CHECK(crossed.bytes_uploaded == moved.received * parcel_row);
    CHECK(records.size() == (here.rank == target ? all_parcels().size() : 0));
  }
  std::ranges::sort(records, {}, &Parcel::id);
  CHECK(holds(records, here.rank == 0 ? all_parcels() : std::vector<Parcel>()));
}

TEST_CASE("one rank's mistake throws on every rank, and nothing is lost") {
  std::vector<Parcel> mine = parcels_of(here.rank);
  const int bad = GENERATE(-1, here.size);
  if (here.rank == last) mine[77].to = static_cast<std::int8_t>(bad);
  clsoa::soa_vector<Parcel> records = vector_of(mine);
  check_error([&] { mpi::migrate(world, records, &Parcel::to); },
              {"mpi::migrate", on_last_rank(), "record 77 has destination " + std::to_string(bad)});
  check_error([&] { mpi::gather(world, records, records, here.rank == last ? bad : 0); },
              {on_last_rank(), "the root is"});
  check_error([&] { mpi::migrate(MPI_COMM_NULL, records, &Parcel::to); }, {"MPI_COMM_NULL"});
  check_error([&] { mpi::halo(world, records, &Parcel::pos); }, {"must be integers"});
  CHECK(holds(records, mine));
}

TEST_CASE("a rank that cannot take its arrivals stops the migration on every rank", "[several]") {
  const std::vector<Parcel> mine = parcels_of(here.rank);
  clsoa::soa_vector<Parcel> records = vector_of(mine);
  const auto attempt = [&] {
    check_error([&] { mpi::migrate(world, records, &Parcel::to); }, {"on rank 0", "is mapped"});
  };
  if (here.rank == 0) {
    const auto reading = std::as_const(records).map(&Parcel::mass);
    attempt();
  } else {
    attempt();
  }
  CHECK(holds(records, mine));
}

TEST_CASE("ranks that disagree all throw", "[several]") {
  const bool odd_one = here.rank == last;
  const std::vector<Parcel> mine = parcels_of(here.rank);
  clsoa::soa_vector<Parcel> records = vector_of(mine);
  clsoa::soa_vector<int> numbers{0, 0};
  check_error(
      [&] { odd_one ? mpi::migrate(world, numbers) : mpi::migrate(world, records, &Parcel::to); },
      {"disagree", "long mass", "rank " + std::to_string(last) + " calls mpi::migrate of int"});
  check_error([&] { mpi::gather(world, records, records, odd_one ? 1 : 0); }, {"with root 1"});
  check_error(
      [&] {
        odd_one ? mpi::gather(world, records, records) : mpi::scatter(world, records, records);
      },
      {"mpi::gather", "mpi::scatter"});
  CHECK(holds(records, mine));
  CHECK(holds(numbers, std::vector{0, 0}));
}

TEST_CASE("a halo refreshes the chosen fields of ghosts, and adds them back") {
  const tiny_transfers many_windows;
  std::vector<Parcel> mine = parcels_of(here.rank);
  std::vector<Parcel> expected;
  for (const Parcel& each : all_parcels()) {
    expected.insert(expected.end(), (each.shown_on.x == here.rank) + (each.shown_on.y == here.rank),
                    each);
  }
  clsoa::soa_vector<Parcel> owned = vector_of(mine);
  clsoa::soa_vector<Parcel> ghosts;
  const mpi::halo plan(world, owned, &Parcel::shown_on);
  CHECK(plan.ghost_count() == expected.size());

  plan.refresh(owned, ghosts, {&Parcel::id});
  CHECK(std::ranges::equal(ghosts, expected, [](const Parcel& ghost, const Parcel& original) {
    Parcel bare{};
    bare.id = original.id;
    return ghost == bare;
  }));
  plan.refresh(owned, ghosts);
  CHECK(holds(ghosts, expected));

  // `id` shares the column of `marks`, and must not come along.
  clsoa::for_each(owned, "r.marks[1] = 5; r.vel.y = 3; r.id += 1;");
  const clsoa::transfer_counts before = clsoa::default_queue().transfers();
  plan.refresh(owned, ghosts, {&Parcel::marks, &Parcel::vel});
  CHECK((clsoa::default_queue().transfers() - before).bytes_uploaded == expected.size() * 20);
  for (Parcel& each : expected) each.marks[1] = 5, each.vel.y = 3;
  CHECK(holds(ghosts, expected));

  plan.accumulate(ghosts, owned, {&Parcel::mass, &Parcel::vel, &Parcel::marks});
  for (Parcel& each : mine) {
    const int copies = 1 + (each.shown_on.x >= 0) + (each.shown_on.y >= 0);
    const auto times = static_cast<float>(copies);
    each.marks[1] = 5;
    for (std::int16_t& mark : each.marks) mark = static_cast<std::int16_t>(mark * copies);
    each.vel = {each.vel.x * times, 3 * times, each.vel.z * times};
    each.mass *= copies;
    ++each.id;
  }
  CHECK(holds(owned, mine));

  check_error([&] { plan.accumulate(ghosts, owned); }, {"Parcel::flag is a bool"});
  check_error([&] { plan.refresh(owned, owned); }, {"one container"});
  if (here.rank == last) owned.pop_back(), mine.pop_back();
  check_error([&] { plan.refresh(owned, ghosts); }, {on_last_rank(), "make a new plan"});
  CHECK(holds(owned, mine));
  CHECK(holds(ghosts, expected));
}

TEST_CASE("a halo serves other containers in the same order, and refuses a rank that is not one") {
  const int next = (here.rank + 1) % here.size;
  const mpi::halo plan(world, clsoa::soa_vector<int>{-1, next, -1});
  const clsoa::half one_and_a_half(1.5F);
  clsoa::soa_vector<clsoa::half> owned(3, one_and_a_half);
  clsoa::soa_vector<clsoa::half> ghosts(10);
  plan.refresh(owned, ghosts);
  CHECK(ghosts.size() == 1);
  plan.accumulate(ghosts, owned);
  CHECK(std::vector<float>(owned.begin(), owned.end()) == std::vector{1.5F, 3.F, 1.5F});
  check_error(
      [&] {
        mpi::halo(world, clsoa::soa_vector<int>{-1, -2});
      },
      {"record 1 has destination -2", "-1 for none"});
}

TEST_CASE("ranks that use different plans all throw", "[several]") {
  clsoa::soa_vector<int> owned{-1, 0};
  clsoa::soa_vector<int> ghosts{7};
  const mpi::halo one(world, owned);
  const mpi::halo other(world, clsoa::soa_vector<int>{0, 0});
  check_error([&] { (here.rank == last ? other : one).refresh(owned, ghosts); },
              {"not made together"});
  CHECK(holds(ghosts, std::vector{7}));
}

TEST_CASE("gather and scatter keep the order of ranks") {
  const int root = GENERATE(0, here.size / 2);
  const tiny_transfers many_windows;
  const std::vector<Parcel> mine = parcels_of(here.rank);
  const std::vector<Parcel> all = all_parcels();
  clsoa::soa_vector<Parcel> records = vector_of(mine);
  mpi::gather(world, records, records, root);
  CHECK(holds(records, here.rank == root ? all : mine));

  clsoa::struct_of_arrays<Parcel> share(5);
  mpi::scatter(world, records, share, root);
  const auto start = [&](int rank) {
    const int count = static_cast<int>(all.size());
    return all.begin() + rank * (count / here.size) + std::min(rank, count % here.size);
  };
  CHECK(holds(share, std::vector(start(here.rank), start(here.rank + 1))));
  mpi::scatter(world, clsoa::soa_vector<Parcel>(), share, root);
  CHECK(share.empty());
}

TEST_CASE("records migrate whole, though reflection cannot see into them or layouts differ") {
  struct Token {
    char home;
    union {
      int id;
      float weight;
    };
  };
  const int next = (here.rank + 1) % here.size;
  clsoa::soa_vector<Token> tokens(3);
  for (Token& each : tokens) each = {static_cast<char>(next), {here.rank}};
  clsoa::soa_vector<Light> lights{light_number(here.rank)};
  if (here.rank == last) {
    clsoa::build(R"(
      typedef struct { char home; union { int id; float weight; }; } Token;
      typedef struct { float3 pos, color; float intensity; } Light;
      kernel void k(global Token* a, global Light* b) { a[0] = a[1]; *(global int*)b += 0; })")
        .kernel("k")(1, tokens, lights);
  }
  mpi::migrate(world, tokens, &Token::home);
  REQUIRE(tokens.size() == 3);
  CHECK(tokens[2].id == (here.rank + last) % here.size);
  mpi::gather(world, lights, lights, 0);
  if (here.rank == 0) CHECK(holds(lights, numbered_lights(here.size)));
}

TEST_CASE("reduce covers all ranks, empty ones included") {
  const std::vector<Parcel> all = all_parcels();
  const clsoa::soa_vector<Parcel> records = vector_of(parcels_of(here.rank));
  std::uint64_t ids = 0;
  for (const Parcel& each : all) ids += each.id;
  CHECK(mpi::reduce(world, records, &Parcel::id, clsoa::sum) == ids);
  CHECK(mpi::reduce(world, records, &Parcel::vel, clsoa::min) == all.back().vel);

  const float value = here.rank == last ? -4.F : std::numeric_limits<float>::quiet_NaN();
  CHECK(mpi::reduce(world, clsoa::soa_vector<float>{value}, clsoa::max) == -4.F);
  const clsoa::soa_vector<float> none;
  CHECK(mpi::reduce(world, none, clsoa::sum) == 0);
  check_error([&] { (void)mpi::reduce(world, none, clsoa::max); }, {"no rank has a record"});
}

TEST_CASE("the ranks of a node take the best kind of device in turn") {
  const std::vector<clsoa::detail::device_candidate> devices{
      {nullptr, "cpu", "PoCL", CL_DEVICE_TYPE_CPU, false, 99},
      {nullptr, "small card", "vendor", CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT, true, 1},
      {nullptr, "integrated", "vendor", CL_DEVICE_TYPE_GPU, false, 1},
      {nullptr, "big card", "vendor", CL_DEVICE_TYPE_GPU, true, 2}};
  const auto taken = [&](std::string_view request, std::size_t turn) {
    return clsoa::detail::share_device(devices, request, turn).name;
  };
  CHECK(taken("", 0) == "small card");
  CHECK(taken("", 1) == "big card");
  CHECK(taken("", 2) == "small card");
  CHECK(taken("big", 0) == "big card");
  CHECK(taken("cpu", 3) == "cpu");

  const clsoa::queue own = mpi::local_queue(world);
  CHECK(own.device().getInfo<CL_DEVICE_VENDOR>() ==
        clsoa::default_queue().device().getInfo<CL_DEVICE_VENDOR>());
}

TEST_CASE("a thread other than MPI's own may call only if the thread level allows", "[threads]") {
  const clsoa::soa_vector<int> values{3};
  const auto sum = [&] { return mpi::reduce(world, values, clsoa::sum); };
  const auto sum_on_another_thread = [&] { return std::async(std::launch::async, sum).get(); };
  if (here.level >= MPI_THREAD_SERIALIZED) {
    CHECK(sum_on_another_thread() == 3 * here.size);
  } else {
    check_error(sum_on_another_thread, {"mpi::reduce", "MPI_THREAD_SERIALIZED"});
  }
  CHECK(sum() == 3 * here.size);
}

namespace manual {

struct Atom {
  clsoa::float3 pos, force;
  float charge;
};

float share_out(MPI_Comm ranks, const clsoa::soa_vector<Atom>& input, float slab) {
  clsoa::soa_vector<Atom> atoms(clsoa::mpi::local_queue(ranks));
  clsoa::mpi::scatter(ranks, input, atoms);
  clsoa::mpi::migrate(ranks, atoms,
                      clsoa::computed<int>("r.pos.x / slab", clsoa::arg("slab", slab)));
  return clsoa::mpi::reduce(ranks, atoms, &Atom::charge, clsoa::sum);
}

void add_ghost_forces(MPI_Comm ranks, clsoa::soa_vector<Atom>& atoms, int next, float edge) {
  const clsoa::computed<int> onlooker("r.pos.x > edge ? next : -1", clsoa::arg("edge", edge),
                                      clsoa::arg("next", next));
  const clsoa::mpi::halo plan(ranks, atoms, onlooker);

  clsoa::soa_vector<Atom> ghosts;
  plan.refresh(atoms, ghosts, {&Atom::pos, &Atom::charge});
  clsoa::for_each(ghosts, "r.force = r.charge * r.pos;");
  plan.accumulate(ghosts, atoms, {&Atom::force});
}

}  // namespace manual

TEST_CASE("the manual's snippets") {
  clsoa::soa_vector<manual::Atom> atoms{{{1, 0, 0}, {}, 2}, {{3, 0, 0}, {}, 5}};
  CHECK(manual::share_out(world, atoms, 4.F / static_cast<float>(here.size)) == 7);

  clsoa::soa_vector<manual::Atom> own(atoms.read().begin(), atoms.read().end());
  manual::add_ghost_forces(world, own, (here.rank + 1) % here.size, 2);
  CHECK((own[0].force.x == 0 && own[1].force.x == 15));
}

// It needs about 9 GB, so it runs only when asked for: test_mpi [huge]
TEST_CASE("a message may exceed 2 GB, and 2^31 records", "[.][huge]") {
  constexpr std::size_t count = (std::size_t{1} << 31) + 12345;
  clsoa::struct_of_arrays<std::uint8_t> records(here.rank == last ? count : 0);
  clsoa::for_each(records, "r = i % 251;");
  mpi::gather(world, records, records, 0);
  if (here.rank == 0) {
    CHECK(records.size() == count);
    CHECK(clsoa::count_if(records, "r != i % 251") == 0);
  }

  records = {};
  clsoa::struct_of_arrays<Crate> crates(here.rank == 0 ? count / sizeof(Crate) : 0);
  clsoa::for_each(crates, "for (int k = 0; k < 64; ++k) r.words[k] = 64 * i + k;");
  mpi::migrate(world, crates, clsoa::computed<int>("to", clsoa::arg("to", last)));
  CHECK(clsoa::count_if(crates, "r.words[0] == 64 * i && r.words[63] == 64 * i + 63") ==
        (here.rank == last ? count / sizeof(Crate) : 0));
}
