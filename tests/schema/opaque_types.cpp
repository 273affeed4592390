// Types that reflection cannot see into, through plain kernels and algorithms.

#include "support/support.hpp"

#include <algorithm>
#include <complex>
#include <cstring>
#include <numeric>
#include <optional>
#include <tuple>

namespace {

struct Shape {
  int type;
  union {
    float radius;
    float height;
  };
  int shape;
};

struct Node {
  __extension__ union {
    struct {
      float lo[3], hi[3];
    } box;
    struct {
      unsigned v[3];
    } leaf;
  };
  unsigned next;
};

struct ContactData {
  char side;
  float depth;
};
struct Contact : ContactData {
  [[nodiscard]] bool is_deep() const { return depth > 1; }
};

struct Spring {
  Spring() = default;
  explicit Spring(int number) : id(number) {}
  float stiffness = 2;
  int id = -1;
};

class Matrix {
 public:
  Matrix() = default;
  Matrix(const Matrix& other) { std::copy_n(other.cells_, 9, cells_); }
  Matrix& operator=(const Matrix& other) = default;
  float& at(std::size_t index) { return cells_[index]; }

 private:
  float cells_[9]{};
};

struct Flags {
  unsigned kind : 4, depth : 28;
  float t;
};

struct Wave {
  std::complex<float> z;
  int n;
};

struct Mixed {
  int key;
  std::pair<int, float> pair;
  std::tuple<int, int> tuple;
  std::optional<float> maybe;
};

struct Linked {
  const char* label;
  int key;
};

/// Every byte differs from its neighbours, padding too. `key` descends, so that sorting reverses.
template <class T, class Key, class Owner>
clsoa::soa_vector<T> patterned(std::size_t count, Key Owner::*key) {
  clsoa::soa_vector<T> records(count);
  auto* const bytes = reinterpret_cast<unsigned char*>(records.data());
  std::iota(bytes, bytes + count * sizeof(T), static_cast<unsigned char>(1));
  for (std::size_t index = 0; index < count; ++index) {
    records[index].*key = static_cast<Key>(count - index);
  }
  return records;
}

template <class T>
std::string bytes_of(const clsoa::soa_vector<T>& records, std::size_t first, std::size_t count) {
  return {reinterpret_cast<const char*>(records.data() + first), count * sizeof(T)};
}

/// Passes the records through a kernel that swaps neighbours, and then sorts and filters them.
template <class T, class Key, class Owner>
void check_every_byte_travels(const std::string& members, Key Owner::*key, const char* key_name) {
  CAPTURE(members);
  constexpr std::size_t count = 300;
  clsoa::soa_vector<T> records = patterned<T>(count, key);
  std::string reversed;
  for (std::size_t index = count; index-- > 0;) reversed += bytes_of(records, index, 1);
  const std::string second = bytes_of(records, 1, 1);

  clsoa::build("typedef struct { " + members + R"( } T;
    kernel void swap(global T* a) {
      const uint size = sizeof(T) / sizeof(uint);
      // Mesa 22 loses these stores if the pointer is cast directly.
      global uint* words = (global uint*)((size_t)a + 2 * get_global_id(0) * sizeof(T));
      for (uint k = 0; k < size; ++k) {
        uint held = words[k];
        words[k] = words[k + size];
        words[k + size] = held;
      }
    })")
      .kernel("swap")(count / 2, records);
  CHECK(bytes_of(records, 0, 1) == second);

  clsoa::sort(records, key);
  CHECK(bytes_of(records, 0, count) == reversed);
  clsoa::soa_vector<T> kept;
  clsoa::copy_if(records, kept, std::string("r.") + key_name + " <= 10");
  REQUIRE(kept.size() == 10);
  CHECK(bytes_of(kept, 0, 10) == reversed.substr(0, 10 * sizeof(T)));
}

constexpr const char* shape_members = "int type; union { float radius; float height; }; int shape;";

}  // namespace

template <>
struct clsoa::record_traits<Matrix> {
  static constexpr bool copy_as_bytes = true;
};

template <>
struct clsoa::record_traits<Linked> {
  static constexpr bool copy_as_bytes = true;
};

TEST_CASE("every byte of such a record survives a kernel, a sort and a filter") {
  check_every_byte_travels<Shape>(shape_members, &Shape::shape, "shape");
  check_every_byte_travels<Node>(
      "union { struct { float lo[3], hi[3]; } box; struct { uint v[3]; } leaf; }; uint next;",
      &Node::next, "next");
  check_every_byte_travels<Contact>("char side; float depth;", &Contact::depth, "depth");
  check_every_byte_travels<Spring>("float stiffness; int id;", &Spring::id, "id");
  check_every_byte_travels<Flags>("uint bits; float t;", &Flags::t, "t");
  check_every_byte_travels<Wave>("float z[2]; int n;", &Wave::n, "n");
  check_every_byte_travels<Mixed>("int key, others[6];", &Mixed::key, "key");
  check_every_byte_travels<Linked>("ulong label; int key;", &Linked::key, "key");
}

TEST_CASE("a write to one member of a union is seen through the other") {
  clsoa::soa_vector<Shape> shapes(1);
  shapes[0].radius = 3;
  clsoa::build(std::string("typedef struct { ") + shape_members +
               "} T; kernel void grow(global T* s) { s->radius *= 2; }")
      .kernel("grow")(1, shapes);
  CHECK(shapes[0].height == 6);

  clsoa::for_each(shapes, "r.height += 1;");
  CHECK(shapes[0].radius == 7);
  check_error([&] { clsoa::for_each(shapes, "r.height += 1; r.type = r.radius;"); },
              {"height", "radius", "shares its bytes"});
}

TEST_CASE("an algorithm takes a member of a type that no kernel has declared") {
  struct Unseen : ContactData {};
  clsoa::soa_vector<Unseen> contacts = patterned<Unseen>(50, &Unseen::depth);
  CHECK(clsoa::reduce(contacts, &Unseen::depth, clsoa::sum) == 25 * 51);
  CHECK(clsoa::erase_if(contacts, "i >= 20") == 30);
  check_error([&] { clsoa::erase_if(contacts, "r.depth > 1"); }, {"cannot see", "plain kernel"});
  check_error([] { (void)clsoa::build<Unseen>(""); }, {"cannot see", "plain pointer"});
}

TEST_CASE("new records of a type with a constructor have its default values") {
  clsoa::struct_of_arrays<Spring> springs(2);
  clsoa::build(
      "typedef struct { float k; int id; } T; kernel void twice(global T* s) { s[1].k *= 2; }")
      .kernel("twice")(1, springs);
  springs.resize(3);
  const std::vector<Spring> found = records_of(springs);
  CHECK((found[0].stiffness == 2 && found[1].stiffness == 4 && found[2].id == -1));
}

TEST_CASE("copy_as_bytes admits a class with its own copy constructor") {
  clsoa::soa_vector<Matrix> matrices(2);
  matrices[1].at(4) = 5;
  clsoa::build("typedef struct { float m[3][3]; } M; kernel void k(global M* a) { a[0] = a[1]; }")
      .kernel("k")(1, matrices);
  CHECK(matrices[0].at(4) == 5);
}

TEST_CASE("a complex number is a vector of two lanes") {
  clsoa::soa_vector<Wave> waves{{{1, 2}, 3}};
  clsoa::build<Wave>(
      "kernel void k(SOA_PARAMS(Wave, w)) { SOA_VIEW(Wave, w); w.z[0] = w.z[0].yx * w.n[0]; }")
      .kernel("k")(1, waves);
  CHECK(waves[0].z == std::complex<float>(6, 3));
  if (!has_doubles()) return;
  clsoa::soa_vector<std::complex<double>> numbers{{1, 2}};
  clsoa::build("kernel void k(global double2* z) { z[0].y *= -1; }").kernel("k")(1, numbers);
  CHECK(numbers[0] == std::complex<double>(1, -2));
}
