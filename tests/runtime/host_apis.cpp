// Built once for each choice of CL_HPP_* macros, and once with Boost.Compute. It stands alone,
// since the other tests share a header that was compiled with the defaults.

#ifdef WITH_BOOST_COMPUTE
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/core.hpp>
#endif

#include <clsoa/clsoa.hpp>

#include <cstdio>

struct Point {
  float x, y;
};

constexpr const char* source = R"(
  kernel void shift(SOA_PARAMS(Point, v), global const float* by) {
    SOA_VIEW(Point, v);
    v.y[get_global_id(0)] += by[0];
  })";

#ifdef WITH_BOOST_COMPUTE

bool works() {
  namespace compute = boost::compute;
  const compute::device device(clsoa::default_queue().device()());
  const compute::context context(device);
  compute::command_queue queue(context, device);
  const compute::buffer by(context, sizeof(float));
  const float two = 2;

  const clsoa::queue on(queue);
  on.wait_for(queue.enqueue_write_buffer_async(by, 0, sizeof(two), &two));
  clsoa::soa_vector<Point> points(on, {{0, 1}});
  clsoa::build<Point>(on, source).kernel("shift")(1, points, by);

  const compute::kernel shift =
      compute::program::build_with_source(clsoa::prelude<Point>() + source, context)
          .create_kernel("shift");
  clsoa::set_args(shift, 0, points, by);
  queue.enqueue_1d_range_kernel(shift, 0, 1, 0);
  return points[0].y == 5;
}

#else

bool own_calls_throw() {
  try {
    const cl::Kernel absent(cl::Program(), "absent");
    return false;
  } catch (const std::exception&) {
    return true;
  }
}

bool works() {
#ifdef CL_HPP_ENABLE_EXCEPTIONS
  constexpr bool asked_for_exceptions = true;
#else
  constexpr bool asked_for_exceptions = false;
#endif
  const cl::Device device = clsoa::default_queue().device();
  const clsoa::queue on{cl::CommandQueue(cl::Context(device), device)};
  clsoa::soa_vector<Point> points{{0, 1}};
  const clsoa::struct_of_arrays<float> by(on, 1, 2);
  const clsoa::kernel shift = clsoa::build<Point>(on, source).kernel("shift");
  shift(cl::NDRange(1), points, by.buffer()).wait();
  try {
    shift(1, points);
    return false;
  } catch (const clsoa::error&) {
    return points[0].y == 3 && own_calls_throw() == asked_for_exceptions;
  }
}

#endif

int main() try { return works() ? 0 : 1; } catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
