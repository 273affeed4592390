// Plain kernels over containers in the library's choice of layout, against the same source over
// buffers of structs.

#include "harness.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <string>

using namespace bench;

namespace {

struct RigidBody {
  cl_float4 position, orientation, velocity, spin;
  int shape;
  float inverse_mass, restitution, friction;
};

struct Box {
  cl_float4 low, high;
};

struct Bounds {
  float low_x, low_y, low_z, high_x, high_y, high_z;
};

constexpr std::string_view plain_structs = R"(
  typedef struct {
    float4 position, orientation, velocity, spin;
    int shape;
    float inverse_mass, restitution, friction;
  } Body;
  typedef struct { float4 low, high; } Box;
  typedef struct { float low_x, low_y, low_z, high_x, high_y, high_z; } Bounds;
  float4 rotated(float4 q, float4 v) { return v + 2 * cross(q, cross(q, v) + q.w * v); }
)";

/// Each kernel takes bodies, two kinds of boxes and indices into the bodies, and is a program by
/// itself.
struct plain_shape {
  const char* what;
  double speed;  ///< Zero if there is no target.
  const char* statements;
};

const std::array plain_shapes{
    plain_shape{"a rigid-body step", 1.5, R"(
      global Body* body = bodies + i;
      if (body->inverse_mass == 0) return;
      const float4 q = body->orientation, w = body->spin * 0.5e-3f;
      body->orientation = normalize(q + cross(w, q) + q.w * w);
      body->velocity.y -= 9.8e-3f;
      body->position += body->velocity * 1e-3f;)"},
    plain_shape{"bounding boxes from a centre and a size", 2.5, R"(
      const float4 centre = bodies[i].position;
      const float radius = 1 + bodies[i].shape;
      global Bounds* box = bounds + i;
      box->low_x = centre.x - radius, box->high_x = centre.x + radius;
      box->low_y = centre.y - radius, box->high_y = centre.y + radius;
      box->low_z = centre.z - radius, box->high_z = centre.z + radius;)"},
    plain_shape{"bounding boxes of rotated shapes", 0, R"(
      const float4 half_size = fabs(rotated(bodies[i].orientation, (float4)(1 + bodies[i].shape)));
      boxes[i].low = bodies[i].position - half_size;
      boxes[i].high = bodies[i].position + half_size;)"},
    plain_shape{"a random gather", 0.97, R"(
      const Body body = bodies[at[i]];
      boxes[i].low = body.position + rotated(body.orientation, body.velocity) * body.friction;)"},
    plain_shape{"a broadcast", 0.97, R"(
      float4 sum = 0;
      for (int k = 0; k < 64; ++k) sum += bodies[k].position * (bodies[k].friction + i);
      boxes[i].low = sum;)"},
    plain_shape{"a neighbour loop", 0.97, R"(
      if (i + 16 >= get_global_size(0)) return;
      for (int k = 1; k <= 16; ++k)
        bodies[i].velocity += (bodies[i + k].position - bodies[i].position) * 1e-9f;)"},
    plain_shape{"accumulation between barriers", 0.97, R"(
      local float4 tile[128];
      for (int round = 0; round < 2; ++round) {
        tile[get_local_id(0)] = bodies[i].position;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 32; ++k) bodies[i].spin += tile[k] * (bodies[i].friction * 1e-9f);
        barrier(CLK_LOCAL_MEM_FENCE);
      })"},
    plain_shape{"pure arithmetic", 0.97, R"(
      uint state = bodies[i].shape;
      for (int k = 0; k < 2000; ++k) state = rotate(state * 747796405u + k, 13u);
      bodies[i].shape = state & 7;)"},
};

clsoa::kernel plain_kernel(std::string_view statements) {
  return clsoa::build(std::string(plain_structs) + R"(
    kernel void k(global Body* bodies, global Box* boxes, global Bounds* bounds, global const uint* at) {
      const size_t i = get_global_id(0);)" +
                      std::string(statements) + "}")
      .kernel("k");
}

/// The same records in containers and in buffers.
class plain_workload {
 public:
  /// The time to launch each of the kernels once.
  contender on_containers(const std::vector<clsoa::kernel>& kernels) {
    return launching(kernels, bodies_, boxes_, bounds_);
  }
  contender on_buffers(const std::vector<clsoa::kernel>& kernels) {
    return launching(kernels, body_buffer_, box_buffer_, bounds_buffer_);
  }
  [[nodiscard]] std::string layout() const { return bodies_.layout(); }

 private:
  template <class... Records>
  contender launching(const std::vector<clsoa::kernel>& kernels, Records&... records) {
    const int rounds = on_gpu() ? 10 : 1;
    const contender all = wall_time([=, this, &records...] {
      for (int round = 0; round < rounds; ++round) {
        for (const clsoa::kernel& each : kernels) each({count_, 128}, records..., indices_);
      }
    });
    return [=] { return all() / rounds; };
  }

  [[nodiscard]] clsoa::soa_vector<RigidBody> random_bodies() const {
    clsoa::soa_vector<RigidBody> bodies;
    for (const auto& [p, c, power] : random_lights(count_)) {
      const cl_float4 place{{p.x, p.y, p.z}};
      const cl_float4 motion{{c.x, c.y, c.z}};
      bodies.push_back({place, {{0, 0, 0, 1}}, motion, motion, 1, power, p.x, c.x});
    }
    return bodies;
  }

  [[nodiscard]] cl::Buffer random_indices() const {
    std::vector<cl_uint> at(count_);
    std::iota(at.begin(), at.end(), 0U);
    std::shuffle(at.begin(), at.end(), std::minstd_rand(1));
    return device_buffer(count_ * sizeof(cl_uint), at.data());
  }

  std::size_t count_ = std::size_t{1} << (on_gpu() ? 22 : 19);
  clsoa::soa_vector<RigidBody> bodies_ = random_bodies();
  clsoa::soa_vector<Box> boxes_ = clsoa::soa_vector<Box>(count_);
  clsoa::soa_vector<Bounds> bounds_ = clsoa::soa_vector<Bounds>(count_);
  cl::Buffer body_buffer_ =
      device_buffer(count_ * sizeof(RigidBody), std::as_const(bodies_).data());
  cl::Buffer box_buffer_ = device_buffer(count_ * sizeof(Box));
  cl::Buffer bounds_buffer_ = device_buffer(count_ * sizeof(Bounds));
  cl::Buffer indices_ = random_indices();
};

void compare_with_buffers(benchmark::State& state, const std::string& what, double speed,
                          const std::vector<clsoa::kernel>& kernels) {
  plain_workload data;
  const contender ours = data.on_containers(kernels);
  for (int round = 0; round < 3; ++round) ours();  // The layout settles.
  compare(state,
          {"plain: " + what + ", " + data.layout(), "buffers of structs",
           speed > 0 ? speedup(speed) : target{}},
          ours, data.on_buffers(kernels));
}

void plain_shapes_by_choice(benchmark::State& state) {
  const plain_shape& shape = plain_shapes.at(state.range(0));
  compare_with_buffers(state, shape.what, shape.speed, {plain_kernel(shape.statements)});
}

void plain_by_turns(benchmark::State& state) {
  compare_with_buffers(state, "a sweep and a cast by turns", 0.97,
                       {plain_kernel("bodies[i].friction *= -1;"),
                        plain_kernel("((global float*)bodies)[20 * i + 18] *= -1;")});
}

}  // namespace

CLSOA_BENCHMARK(plain_shapes_by_choice, 15)->DenseRange(0, plain_shapes.size() - 1);
CLSOA_BENCHMARK(plain_by_turns, 15);
