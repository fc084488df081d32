#include "compiler/service/serve.h"

#include "compiler/service/build_program.h"
#include "compiler/service/build_ptx_variant.h"
#include "compiler/service/build_variant.h"
#include "compiler/service/compile_for_target.h"
#include "compiler/service/cpu_targets.h"
#include "compiler/service/inspect_binary.h"
#include "compiler/support/failure.h"

#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Puts LLVM's errors in the log. Without a handler, LLVM would end the process.
class LogErrors : public DiagnosticHandler {
public:
  explicit LogErrors(std::string &log) : log(log) {}

  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() == DS_Error) {
      DiagnosticPrinterRawOStream printer(log << "error: ");
      diagnostic.print(printer);
      log << "\n";
    }
    return true;
  }

private:
  raw_string_ostream log;
};

// Each overload fills in the reply, and sets its outcome to Success if all went well.

Error answer(const CompileRequest &request, LLVMContext &context, Reply &reply) {
  return compileProgram(request, context, reply);
}

Error answer(const LinkRequest &request, LLVMContext &context, Reply &reply) {
  return linkProgram(request, context, reply);
}

Error answer(const VariantRequest &request, LLVMContext &context, Reply &reply) {
  if (const TargetInfo *gpu = findTarget(request.cpu); gpu && gpu->family == TargetFamily::Nvptx)
    return buildPtxVariant(request, *gpu, context, reply);
  return buildVariant(request, context, reply);
}

Error answer(const TargetRequest &request, LLVMContext &context, Reply &reply) {
  return compileForTarget(request, context, reply);
}

Error answer(const InspectRequest &request, LLVMContext &, Reply &reply) {
  return inspectBinary(request.binary, reply);
}

Error answer(const CpuRequest &request, LLVMContext &, Reply &reply) {
  Expected<const CpuTarget &> target = cpuTarget(request.name, Effort::Quick);
  if (!target)
    return target.takeError();
  reply.cpu = target->describe(request.host);
  reply.outcome = Outcome::Success;
  return Error::success();
}

} // namespace

Reply serve(const Request &request) {
  Reply reply;
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<LogErrors>(reply.log));
  Error error = std::visit([&](const auto &held) { return answer(held, context, reply); }, request);
  reply.isCompilerFault = context.getDiagHandlerPtr()->HasErrors;
  if (reply.outcome == Outcome::Success && (error || reply.isCompilerFault))
    reply.outcome = Outcome::Failure;
  if (error)
    reply.log += "error: " + toString(std::move(error)) + "\n";
  return reply;
}

} // namespace lanewise
