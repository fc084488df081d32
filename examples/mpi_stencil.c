// Heat spreading over a plate. Each MPI rank advances a band of rows with OpenCL, and swaps its
// edge rows with its neighbours. All ranks build the same kernel at once, and share one cache.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>

enum { kWidth = 512, kRowsPerRank = 64, kSteps = 40, kRowBytes = kWidth * sizeof(float) };

// The launch leaves out the first and last row and column, which hold a border or a neighbour's
// row.
static const char *source =
    "kernel void diffuse(global const float *old, global float *new, int width) {\n"
    "  int i = get_global_id(1) * width + get_global_id(0);\n"
    "  new[i] = (old[i - 1] + old[i + 1] + old[i - width] + old[i + width]) * 0.25f;\n"
    "}\n";

typedef float Row[kWidth];

typedef struct {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem bands[2];
  char platformName[256];
} Device;

static void check(cl_int status, const char *action) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "cannot %s: OpenCL error %d\n", action, status);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

static void fill(Row *rows, int first, int count) {
  for (int y = 0; y < count; ++y)
    for (int x = 0; x < kWidth; ++x)
      rows[y][x] = (float)(((first + y) * 31 + x * 17) % 101);
}

static Device openDevice(Row *band) {
  Device opened;
  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
  check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof opened.platformName,
                          opened.platformName, NULL),
        "name it");
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  check(status, "create a context");
  opened.queue = clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check(status, "create a queue");
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
  check(status, "create a program");
  check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "build the program");
  opened.kernel = clCreateKernel(program, "diffuse", &status);
  check(status, "create the kernel");
  for (int i = 0; i < 2; ++i) {
    opened.bands[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, (kRowsPerRank + 2) * kRowBytes,
                                     band, &status);
    check(status, "create a buffer");
  }
  return opened;
}

/// Sends row `from` to rank `target`, and fills row `to` from rank `origin`.
static void shiftRow(const Device *device, cl_mem band, size_t from, int target, size_t to,
                     int origin) {
  Row row;
  check(clEnqueueReadBuffer(device->queue, band, CL_TRUE, from * kRowBytes, kRowBytes, row, 0, NULL,
                            NULL),
        "read a row");
  MPI_Sendrecv_replace(row, kWidth, MPI_FLOAT, target, 0, origin, 0, MPI_COMM_WORLD,
                       MPI_STATUS_IGNORE);
  if (origin != MPI_PROC_NULL)
    check(clEnqueueWriteBuffer(device->queue, band, CL_TRUE, to * kRowBytes, kRowBytes, row, 0,
                               NULL, NULL),
          "write a row");
}

static void advance(const Device *device, Row *band, int above, int below) {
  const size_t offset[] = {1, 1}, size[] = {kWidth - 2, kRowsPerRank};
  const int width = kWidth;
  for (int step = 0; step < kSteps; ++step) {
    cl_mem old = device->bands[step % 2], new = device->bands[1 - step % 2];
    check(clSetKernelArg(device->kernel, 0, sizeof(cl_mem), &old), "set an argument");
    check(clSetKernelArg(device->kernel, 1, sizeof(cl_mem), &new), "set an argument");
    check(clSetKernelArg(device->kernel, 2, sizeof width, &width), "set an argument");
    check(
        clEnqueueNDRangeKernel(device->queue, device->kernel, 2, offset, size, NULL, 0, NULL, NULL),
        "launch");
    shiftRow(device, new, 1, above, kRowsPerRank + 1, below);
    shiftRow(device, new, kRowsPerRank, below, 0, above);
  }
  check(clEnqueueReadBuffer(device->queue, device->bands[kSteps % 2], CL_TRUE, 0,
                            (kRowsPerRank + 2) * kRowBytes, band, 0, NULL, NULL),
        "read the band");
}

/// Solves the whole plate in plain C, and counts the values of one band that differ.
static int countWrong(Row *band, int first, int height) {
  Row *old = malloc(height * sizeof(Row)), *new = malloc(height * sizeof(Row));
  fill(old, 0, height);
  fill(new, 0, height);
  for (int step = 0; step < kSteps; ++step) {
    for (int y = 1; y < height - 1; ++y)
      for (int x = 1; x < kWidth - 1; ++x)
        new[y][x] = (old[y][x - 1] + old[y][x + 1] + old[y - 1][x] + old[y + 1][x]) * 0.25f;
    Row *const spare = old;
    old = new;
    new = spare;
  }
  int wrong = 0;
  for (int y = 1; y <= kRowsPerRank; ++y)
    for (int x = 0; x < kWidth; ++x)
      wrong += band[y][x] != old[first + y][x];
  free(old);
  free(new);
  return wrong;
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  static Row band[kRowsPerRank + 2];
  fill(band, rank * kRowsPerRank, kRowsPerRank + 2);
  const Device device = openDevice(band);
  advance(&device, band, rank > 0 ? rank - 1 : MPI_PROC_NULL,
          rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL);

  int wrong = countWrong(band, rank * kRowsPerRank, ranks * kRowsPerRank + 2);
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%d steps on %d ranks of %s: %d values are wrong\n", kSteps, ranks, device.platformName,
           wrong);
  MPI_Finalize();
  return wrong != 0;
}
