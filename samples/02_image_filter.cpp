// A blur over an image of three bytes a pixel, which goes in and out just as a decoder leaves it.

#include <clsoa/clsoa.hpp>

#include <array>
#include <cstdio>
#include <vector>

int main() {
  constexpr int width = 301;
  constexpr int height = 200;
  std::vector<clsoa::uchar3> pixels(width * height);
  for (std::size_t i = 0; i < pixels.size(); ++i)
    pixels[i] = {cl_uchar(i), cl_uchar(i / 7), cl_uchar(i * i)};

  // A container of vectors is one column, which a kernel takes as a plain pointer.
  auto blur = clsoa::build<>(R"(
    kernel void blur(global const uchar3* in, global uchar3* out, int width, int height) {
      int x = get_global_id(0), y = get_global_id(1);
      if (x >= width || y >= height) return;
      int3 sum = 0;
      for (int dx = -1; dx <= 1; ++dx) sum += convert_int3(in[y * width + clamp(x + dx, 0, width - 1)]);
      out[y * width + x] = convert_uchar3(sum / 3);
    })")
                  .kernel("blur");

  clsoa::struct_of_arrays<clsoa::uchar3> in(pixels.size());
  clsoa::struct_of_arrays<clsoa::uchar3> out(pixels.size());
  in.upload(pixels);
  blur(clsoa::at_least(cl::NDRange(width, height)), in, out, width, height);
  std::vector<clsoa::uchar3> blurred(pixels.size());
  out.download(blurred);

  int wrong = 0;
  for (int i = 0; i < width * height; ++i) {
    const auto [a, b, c] =
        std::array{pixels[i - (i % width > 0)], pixels[i], pixels[i + (i % width < width - 1)]};
    const auto mean = [](int p, int q, int r) { return cl_uchar((p + q + r) / 3); };
    wrong +=
        blurred[i] != clsoa::uchar3{mean(a.x, b.x, c.x), mean(a.y, b.y, c.y), mean(a.z, b.z, c.z)};
  }
  std::printf("%d of %zu pixels differ from the host's blur\n", wrong, pixels.size());
  return wrong == 0 ? 0 : 1;
}
