#include "abi/manifest_io.h"
#include "abi/messages.h"
#include "abi/program_binary.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

using namespace lanewise;

namespace {

ProgramImage exampleProgram() {
  const KernelManifest kernel{
      .name = "k",
      .attributes = {.requiredGroupSize = GroupSize{32, 2, 4}},
      .floatMode = {.f32 = {.rounding = Rounding::Down}},
      .arguments = {{.name = "p", .kind = ArgumentKind::Pointer, .size = 8, .resourceId = 0}},
      .argumentBlockBytes = 8};
  return {BinaryKind::Executable,
          {0, 1, 2, 255},
          {.target = "cpu", .kernels = {kernel}, .printfFormats = {{7, "gr\xf6\xdf %d", {4}}}}};
}

TEST(Serialisation, RequestSurvivesARoundTrip) {
  const VariantKey key{.lanes = 16, .localSize = GroupSize{8, 8, 1}, .knownArguments = {{2, ~0UL}}};
  const auto decoded = decodeRequest(encode(Request(VariantRequest{.bitcode = {9}, .key = key})));
  ASSERT_TRUE(decoded);
  EXPECT_EQ(std::get<VariantRequest>(*decoded).key, key);
  EXPECT_EQ(std::get<VariantRequest>(*decoded).bitcode, Bytes{9});
}

TEST(Serialisation, ProgramBinaryKeepsBytesThatAreNotText) {
  std::string problem;
  const auto program = readProgramBinary(writeProgramBinary(exampleProgram()), problem);
  ASSERT_TRUE(program) << problem;
  EXPECT_EQ(program->manifest.printfFormats.at(0).text, "gr\xf6\xdf %d");
  EXPECT_EQ(encode(*program), encode(exampleProgram()));
}

TEST(Serialisation, EveryCutAndFlipOfAProgramBinaryIsRefused) {
  const Bytes whole = writeProgramBinary(exampleProgram());
  for (size_t position = 0; position < whole.size(); ++position) {
    Bytes flipped = whole;
    flipped[position] ^= 1 << position % 8;
    std::string problem;
    EXPECT_FALSE(readProgramBinary(std::span(whole).first(position), problem));
    EXPECT_FALSE(readProgramBinary(flipped, problem));
    EXPECT_NE(problem, "");
  }
}

std::optional<ProgramManifest> manifestFromJson(const char *text) {
  return decodeManifest(nlohmann::json::to_cbor(nlohmann::json::parse(text)));
}

TEST(Serialisation, MissingFieldsTakeDefaultsAndUnknownOnesAreIgnored) {
  const auto manifest = manifestFromJson(R"({"kernels": [{"name": "k", "added_later": [1]}]})");
  ASSERT_TRUE(manifest);
  EXPECT_EQ(manifest->kernels.at(0).name, "k");
  EXPECT_TRUE(manifest->kernels.at(0).observesGroups);
}

TEST(Serialisation, MalformedManifestsAreRefused) {
  for (const char *text : {"[]", R"({"target": 1})", R"({"variable_alignment": 3})",
                           R"({"kernels": [{"id": -1}]})", R"({"kernels": [{"id": 4294967296}]})",
                           R"({"kernels": [{"arguments": [{"kind": "none"}]}]})",
                           R"({"kernels": [{"arguments": [{"size": 8}]}]})",
                           R"({"kernels": [{"attributes": {"reqd_work_group_size": [1, 2]}}]})"})
    EXPECT_FALSE(manifestFromJson(text)) << text;
}

TEST(Serialisation, DeepNestingDoesNotOverflowTheStack) {
  // An array of one item, and the starts of a chunked byte string and text string.
  for (const uint8_t opener : {0x81, 0x5f, 0x7f})
    EXPECT_FALSE(decodeReply(Bytes(1 << 20, opener)));
}

} // namespace
