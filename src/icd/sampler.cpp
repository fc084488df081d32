#include "icd/common/entry.h"
#include "icd/common/info_reply.h"
#include "runtime/image.h"

using namespace lanewise;

namespace {

Ref<Sampler> makeSampler(Context &context, Sampler::State state) {
  require(state.isNormalised <= CL_TRUE && state.addressing >= CL_ADDRESS_NONE &&
              state.addressing <= CL_ADDRESS_MIRRORED_REPEAT &&
              (state.filter == CL_FILTER_NEAREST || state.filter == CL_FILTER_LINEAR),
          CL_INVALID_VALUE);
  return make<Sampler>(context, std::move(state));
}

} // namespace

cl_sampler clCreateSampler(cl_context context, cl_bool isNormalised, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int *status) {
  return create(status, [&] {
    return makeSampler(unwrap<Context>(context), {isNormalised, addressing, filter, {}});
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties *properties,
                                         cl_int *status) {
  return create(status, [&] {
    Context &context = unwrap<Context>(handle);
    Sampler::State state;
    state.properties = readProperties(properties, CL_INVALID_VALUE, [&](auto name, auto value) {
      if (name == CL_SAMPLER_NORMALIZED_COORDS)
        state.isNormalised = value;
      else if (name == CL_SAMPLER_ADDRESSING_MODE)
        state.addressing = value;
      else if (name == CL_SAMPLER_FILTER_MODE)
        state.filter = value;
      else
        fail(CL_INVALID_VALUE);
    });
    return makeSampler(context, std::move(state));
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retainHandle<Sampler>(sampler); }

cl_int clReleaseSampler(cl_sampler sampler) { return releaseHandle<Sampler>(sampler); }

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t capacity, void *out,
                        size_t *size) {
  const InfoReply reply(capacity, out, size);
  return guarded([&] {
    const Sampler &sampler = unwrap<Sampler>(handle);
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return reply.value<cl_uint>(sampler.referenceCount());
    case CL_SAMPLER_CONTEXT:
      return reply.value<cl_context>(&sampler.context());
    case CL_SAMPLER_NORMALIZED_COORDS:
      return reply.value<cl_bool>(sampler.state().isNormalised);
    case CL_SAMPLER_ADDRESSING_MODE:
      return reply.value<cl_addressing_mode>(sampler.state().addressing);
    case CL_SAMPLER_FILTER_MODE:
      return reply.value<cl_filter_mode>(sampler.state().filter);
    case CL_SAMPLER_PROPERTIES:
      return reply.list(sampler.state().properties);
    default:
      fail(CL_INVALID_VALUE);
    }
  });
}
