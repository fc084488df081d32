#pragma once

#include "abi/messages.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <span>

namespace lanewise {

/// Validates the unit, sets its specialisation constants and translates it to spir64 IR that calls
/// OpenCL C's built-in functions.
llvm::Expected<std::unique_ptr<llvm::Module>> readSpirV(const SourceUnit &unit,
                                                        llvm::LLVMContext &context);

/// For a module of our own. A build without the validator accepts any.
llvm::Error validateSpirV(llvm::StringRef binary);

/// What kSpirVReaderFile exports as `lanewiseSpirVReader`. A failure sets `problem`.
struct SpirVReader {
  bool (*validate)(std::span<const uint32_t> words, std::string &problem);
  /// Only a valid module is safe to translate.
  std::unique_ptr<llvm::Module> (*translate)(std::span<const uint32_t> words,
                                             llvm::LLVMContext &context, std::string &problem);
};

} // namespace lanewise
