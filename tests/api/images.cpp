#include "session.h"

#include <cmath>

namespace {

constexpr cl_image_format kOneInt{CL_R, CL_SIGNED_INT32};
constexpr Triple kCorner{0, 0, 0};

class Images : public Session {
protected:
  cl_mem makeImage(const cl_image_desc &description, void *pixels = nullptr,
                   const cl_image_format &format = kOneInt) {
    return make(clCreateImage, context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &format, &description,
                pixels);
  }

  Ints read(cl_mem image, const Triple &region) {
    Ints pixels(region[0] * region[1] * region[2]);
    EXPECT_CL(clEnqueueReadImage(queue, image, CL_TRUE, kCorner.data(), region.data(), 0, 0,
                                 pixels.data(), 0, nullptr, nullptr));
    return pixels;
  }
};

cl_image_desc plane(size_t width, size_t height) {
  return {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
}

} // namespace

TEST_F(Images, CreationIsChecked) {
  const auto attempt = [&](const cl_image_format &format, const cl_image_desc &description) {
    return refusal(clCreateImage, context, 0, &format, &description, nullptr);
  };
  EXPECT_EQ(attempt({CL_RGB, CL_FLOAT}, plane(4, 4)), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(attempt({CL_sRGB, CL_UNORM_INT8}, plane(4, 4)), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(attempt(kOneInt, plane(4, 0)), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(attempt(kOneInt, plane(4, 1 << 20)), CL_INVALID_IMAGE_SIZE);
}

TEST_F(Images, HostPitchesAreSkipped) {
  Ints padded = sequence(24);
  cl_mem image = makeImage({.image_type = CL_MEM_OBJECT_IMAGE3D,
                            .image_width = 2,
                            .image_height = 2,
                            .image_depth = 2,
                            .image_row_pitch = 12,
                            .image_slice_pitch = 48},
                           padded.data());
  EXPECT_EQ(read(image, {2, 2, 2}), (Ints{0, 1, 3, 4, 12, 13, 15, 16}));
}

TEST_F(Images, RowsCopyIntoTheLayersOfAnArray) {
  Ints pixels = sequence(6);
  cl_mem rows = makeImage(plane(2, 3), pixels.data());
  Ints zeros(9);
  cl_mem layers = makeImage(
      {.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 3, .image_array_size = 3},
      zeros.data());
  const Triple origin{1, 1, 0};
  const Triple region{2, 2, 1};
  EXPECT_CL(clEnqueueCopyImage(queue, rows, layers, kCorner.data(), origin.data(), region.data(), 0,
                               nullptr, nullptr));
  EXPECT_EQ(read(layers, {3, 3, 1}), (Ints{0, 0, 0, 0, 0, 1, 0, 2, 3}));
}

TEST_F(Images, AFillConvertsAndOrdersItsColour) {
  const Triple region{1, 1, 1};
  const auto filled = [&](const cl_image_format &format, const auto &colour) {
    cl_mem image = makeImage(plane(1, 1), nullptr, format);
    EXPECT_CL(clEnqueueFillImage(queue, image, colour.data(), kCorner.data(), region.data(), 0,
                                 nullptr, nullptr));
    return static_cast<uint32_t>(read(image, region)[0]);
  };
  EXPECT_EQ(filled({CL_BGRA, CL_UNORM_INT8}, std::array{0.5F, 2.0F, NAN, 0.2F}), 0x3380ff00U);
  EXPECT_EQ(filled({CL_RA, CL_SIGNED_INT16}, std::array{-70000, 0, 0, 70000}), 0x7fff8000U);
  EXPECT_EQ(filled({CL_RG, CL_HALF_FLOAT}, std::array{1.0F, -2.0F, 0.0F, 0.0F}), 0xc0003c00U);
}

TEST_F(Images, AKernelSamplesAnImageMadeOfABuffer) {
  cl_image_desc description = plane(3, 2);
  description.image_row_pitch = 16;
  description.buffer = upload(sequence(8));
  cl_mem out = upload(Ints(5));
  cl_kernel kernel = makeKernel(R"(
    kernel void k(global int *out, image2d_t image, sampler_t sampler) {
      int x = get_global_id(0);
      out[x] = read_imagei(image, sampler, (int2)(x, 1)).x;
    })",
                                {out, makeImage(description)});
  for (const auto &[mode, want] : {std::pair{CL_ADDRESS_CLAMP, Ints{4, 5, 6, 0, 0}},
                                   std::pair{CL_ADDRESS_CLAMP_TO_EDGE, Ints{4, 5, 6, 6, 6}}}) {
    cl_sampler sampler = make(clCreateSampler, context, CL_FALSE, mode, CL_FILTER_NEAREST);
    EXPECT_CL(clSetKernelArg(kernel, 2, sizeof sampler, &sampler));
    launch(kernel, 5);
    EXPECT_EQ(download(out), want);
  }
  EXPECT_EQ(clSetKernelArg(kernel, 1, sizeof out, &out), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetKernelArg(kernel, 2, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER);
}
