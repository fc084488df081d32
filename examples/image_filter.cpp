// Makes a photograph look painted, with Kuwahara's filter, and checks the result against plain C++.
// Each pixel takes the mean colour of whichever of the four squares at its corners varies least.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <png.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdio>

namespace {

constexpr int kSide = 6;

const char *const kSource = R"(
kernel void paint(global const uchar4 *photo, global uchar4 *painting, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  int calmest = INT_MAX;
  int4 colour = 0;
  for (int square = 0; square < 4; square++) {
    int left = x - square % 2 * (SIDE - 1), top = y - square / 2 * (SIDE - 1);
    int4 sum = 0, squares = 0;
    for (int row = top; row < top + SIDE; row++)
      for (int column = left; column < left + SIDE; column++) {
        int at = clamp(row, 0, height - 1) * width + clamp(column, 0, width - 1);
        int4 pixel = convert_int4(photo[at]);
        sum += pixel;
        squares += pixel * pixel;
      }
    int4 spread = squares * (SIDE * SIDE) - sum * sum;
    if (spread.x + spread.y + spread.z < calmest) {
      calmest = spread.x + spread.y + spread.z;
      colour = sum / (SIDE * SIDE);
    }
  }
  painting[y * width + x] = convert_uchar4(colour);
}
)";

using Pixel = std::array<uint8_t, 4>;

struct Picture {
  int width = 0, height = 0;
  std::vector<Pixel> pixels;

  const Pixel &at(int x, int y) const {
    return pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  }
};

void check(bool succeeded, const char *path, const png_image &png) {
  if (!succeeded)
    throw std::runtime_error(std::string(path) + ": " + png.message);
}

Picture load(const char *path) {
  png_image png{.version = PNG_IMAGE_VERSION};
  check(png_image_begin_read_from_file(&png, path), path, png);
  png.format = PNG_FORMAT_RGBA;
  Picture picture{int(png.width), int(png.height),
                  std::vector<Pixel>(size_t{png.width} * png.height)};
  check(png_image_finish_read(&png, nullptr, picture.pixels.data(), 0, nullptr), path, png);
  return picture;
}

void save(const Picture &picture, const char *path) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = png_uint_32(picture.width),
                .height = png_uint_32(picture.height),
                .format = PNG_FORMAT_RGBA};
  check(png_image_write_to_file(&png, path, 0, picture.pixels.data(), 0, nullptr), path, png);
}

Pixel paintOnHost(const Picture &photo, int x, int y) {
  int calmest = INT_MAX;
  Pixel colour{};
  for (int square = 0; square < 4; ++square) {
    const int left = x - square % 2 * (kSide - 1), top = y - square / 2 * (kSide - 1);
    std::array<int, 4> sum{}, squares{};
    for (int row = top; row < top + kSide; ++row)
      for (int column = left; column < left + kSide; ++column) {
        const Pixel &pixel = photo.at(column, row);
        for (int channel = 0; channel < 4; ++channel) {
          sum[channel] += pixel[channel];
          squares[channel] += pixel[channel] * pixel[channel];
        }
      }
    int spread = 0;
    for (int channel = 0; channel < 3; ++channel)
      spread += squares[channel] * kSide * kSide - sum[channel] * sum[channel];
    if (spread < calmest) {
      calmest = spread;
      std::ranges::transform(sum, colour.begin(),
                             [](int total) { return total / (kSide * kSide); });
    }
  }
  return colour;
}

double milliseconds(const auto &work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

Picture paintOnDevice(const Picture &photo) {
  const cl::Device device = cl::Device::getDefault();
  std::printf("%s on %s, %d x %d pixels\n",
              cl::Platform::getDefault().getInfo<CL_PLATFORM_NAME>().c_str(),
              device.getInfo<CL_DEVICE_NAME>().c_str(), photo.width, photo.height);
  const cl::Buffer input(photo.pixels.begin(), photo.pixels.end(), /*readOnly=*/true);
  const cl::Buffer output(CL_MEM_WRITE_ONLY, photo.pixels.size() * sizeof(Pixel));
  cl::Program program(kSource);
  const auto launch = [&] {
    cl::KernelFunctor<cl::Buffer, cl::Buffer, int, int> paint(program, "paint");
    const cl::EnqueueArgs range(cl::NDRange(photo.width, photo.height));
    paint(range, input, output, photo.width, photo.height).wait();
  };

  const double first = milliseconds([&] {
    program.build(("-D SIDE=" + std::to_string(kSide)).c_str());
    launch();
  });
  std::printf("build and first launch  %7.2f ms\n", first);
  double best = first;
  for (int run = 0; run < 20; ++run)
    best = std::min(best, milliseconds(launch));
  std::printf("best of 20 launches     %7.2f ms\n", best);

  Picture painting = photo;
  cl::copy(output, painting.pixels.begin(), painting.pixels.end());
  return painting;
}

} // namespace

int main(int argc, char **argv) try {
  if (argc != 3) {
    std::fprintf(stderr, "usage: %s IN.png OUT.png\n", argv[0]);
    return 2;
  }
  const Picture photo = load(argv[1]);
  const Picture painting = paintOnDevice(photo);
  size_t wrong = 0;
  const double plain = milliseconds([&] {
    for (int y = 0; y < photo.height; ++y)
      for (int x = 0; x < photo.width; ++x)
        wrong += paintOnHost(photo, x, y) != painting.at(x, y);
  });
  std::printf("plain C++, one thread   %7.2f ms\n", plain);
  if (wrong != 0)
    throw std::runtime_error(std::to_string(wrong) + " pixels differ from those of plain C++");
  save(painting, argv[2]);
  std::printf("Every pixel agrees with plain C++. Wrote %s\n", argv[2]);
  return 0;
} catch (const cl::Error &error) {
  std::fprintf(stderr, "%s failed with OpenCL error %d\n", error.what(), error.err());
  return 1;
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
