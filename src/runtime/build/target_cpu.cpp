#include "runtime/build/target_cpu.h"

#include "runtime/build/build_service.h"
#include "runtime/host/settings.h"
#include "runtime/support/architecture.h"

namespace lanewise {
namespace {

TargetCpu resolve(bool mustRunHere) {
  const std::string &name = settings().cpu;
  if (!name.empty()) {
    const Reply reply = serve(CpuRequest{name, hostCpu()});
    if (reply.outcome != Outcome::Success)
      rejectSetting("LANEWISE_CPU", reply.log.substr(0, reply.log.find('\n')));
    else if (mustRunHere && !reply.cpu.missingFeature.empty())
      rejectSetting("LANEWISE_CPU", "this machine lacks " + reply.cpu.missingFeature);
    else
      return {name, settings().lanes.value_or(reply.cpu.lanes)};
  }
  return {hostCpu(), settings().lanes.value_or(hostLanes())};
}

} // namespace

const TargetCpu &targetCpu() {
  static const TargetCpu &cpu = *new TargetCpu(resolve(true));
  return cpu;
}

TargetCpu targetCpuForListing() { return resolve(false); }

} // namespace lanewise
