// Columns are restrict, yet a work-item must see what another wrote before a barrier.

#include "launch/source_scan.hpp"
#include "support/support.hpp"

namespace {

struct Slot {
  int value, spare;
};
struct Board {
  clsoa::soa_vector<Slot>* slots;
  clsoa::soa_vector<int>* numbers;
};

// The first work-item overwrites what the others have already read.
const std::string relay = R"(
  #define RELAY(column)                                       \
    size_t me = get_local_id(0);                              \
    int old = column[me];                                     \
    MEET;                                                     \
    if (me == 0) for (int k = 1; k < 4; ++k) column[me + k] = 10 * k; \
    MEET;                                                     \
    out[me] = old + column[me];
  kernel void view(SOA_PARAMS(Slot, v), global int* out) { SOA_VIEW(Slot, v); RELAY(v.value) }
  kernel void block_view(SOA_BLOCK_PARAMS(Board, b), global int* out) {
    SOA_BLOCK(Board, b);
    RELAY(b.slots.value)
  }
  kernel void block_pointer(SOA_BLOCK_PARAMS(Board, b), global int* out) {
    SOA_BLOCK(Board, b);
    RELAY(b.numbers)
  })";
const std::string meet = "#define MEET barrier(CLK_GLOBAL_MEM_FENCE)\n";
const std::vector<int> relayed{2, 12, 23, 34};

clsoa::soa_vector<Slot> four_slots() { return {{1, 0}, {2, 0}, {3, 0}, {4, 0}}; }

std::vector<int> relay_through(const clsoa::program& program, std::string_view name) {
  clsoa::soa_vector<Slot> slots = four_slots();
  clsoa::soa_vector<int> numbers{1, 2, 3, 4}, out(4);
  if (name == "view") {
    program.kernel(name)(clsoa::grid{4, 4}, slots, out);
  } else {
    program.kernel(name)(clsoa::grid{4, 4}, Board{&slots, &numbers}, out);
  }
  return records_of(out);
}

}  // namespace

TEST_CASE("a write before a barrier is seen through a view, and through a block's containers") {
  const clsoa::program program = clsoa::build<Board>(meet + relay);
  CHECK(relay_through(program, "view") == relayed);
  CHECK(relay_through(program, "block_view") == relayed);
  CHECK(relay_through(program, "block_pointer") == relayed);
}

TEST_CASE("a barrier counts in a helper of an included file, and in an option") {
  scratch_folder folder;
  folder.write("meet.h", "void meet(void) { barrier(CLK_GLOBAL_MEM_FENCE); }\n");
  const auto path = folder.write("main.cl", "#include \"meet.h\"\n#define MEET meet()\n" + relay);
  CHECK(relay_through(clsoa::build_file<Board>(path), "view") == relayed);
  CHECK(relay_through(clsoa::build<Board>(relay, "-DMEET=barrier(CLK_GLOBAL_MEM_FENCE)"), "view") ==
        relayed);
}

TEST_CASE("a program that its owner builds from the prelude sees writes before a barrier") {
  const clsoa::queue& on = clsoa::default_queue();
  const cl::Program program(on.context(), clsoa::prelude<Board>() + meet + relay);
  REQUIRE(program.build("-cl-std=CL1.2 -cl-kernel-arg-info") == CL_SUCCESS);
  const cl::Kernel kernel(program, "view");
  clsoa::soa_vector<Slot> slots = four_slots();
  clsoa::soa_vector<int> out(4);
  clsoa::set_args(kernel, 0, slots, out);
  REQUIRE(on.native().enqueueNDRangeKernel(kernel, cl::NullRange, 4, 4) == CL_SUCCESS);
  CHECK(records_of(out) == relayed);
}

TEST_CASE("a source is taken to synchronize unless all of it can be read and none of it does") {
  const auto may_synchronize = [](std::string_view source, std::string_view options) {
    return clsoa::detail::source_scan(source, options).may_synchronize();
  };
  for (const char* source :
       {"mem_fence(0);", "atomic_inc(p);", "atom_add(p, 1);", "volatile int x;",
        "bar\\\r\nrier(0);", "work_group_any(x);", "asm(\"bar.sync 0;\");",
        "#define JOIN(a, b) a##b", "#include HEADER", "#include \"no such file.h\""}) {
    CAPTURE(source);
    CHECK(may_synchronize(source, ""));
  }
  CHECK(may_synchronize("", "-include other.h"));
  CHECK(!may_synchronize("include the atoms: v.atoms[i] += 1;", "-DN=4 -I /usr/include"));

  scratch_folder folder;
  const std::string search = "-I \"" + folder.path().string() + '"';
  folder.write("outer.h", "#pragma once\n#include \"inner.h\"\n");
  folder.write("inner.h", "#include \"outer.h\"\n");
  CHECK(!may_synchronize(" # include <outer.h>", search));
  folder.write("inner.h", "#define MEET barrier(0)\n");
  CHECK(may_synchronize(" # include <outer.h>", search));
}
