// Turns what a launch has shown into the keys of variants that may run it.
#pragma once

#include "abi/variant.h"
#include "runtime/cpu/code/launch_facts.h"

namespace lanewise {

/// Facts that nearly every launch shares, so that they seldom make a second variant.
VariantKey generalKey(const KernelManifest &kernel, const LaunchFacts &launch);

/// Adds the local size, samplers and image formats.
VariantKey specialKey(const KernelManifest &kernel, const LaunchFacts &launch);

/// Leaves out what quick code has no use for, so that more launches share it.
VariantKey quickKey(VariantKey key);

/// Whether a quick variant can run the launches that have this special key.
bool serves(const VariantKey &quick, const VariantInfo &info, const VariantKey &special);

/// The quick key that a first launch is likely to have, unless only a launch can tell.
/// `localSize` is a guess, for a kernel that depends on it and requires none.
std::optional<VariantKey> likelyKey(const KernelManifest &kernel,
                                    std::optional<GroupSize> localSize);

/// Makes a key tuned, and adds the global size, the values of the `decisive` arguments and the
/// accesses that need no check.
VariantKey tunedKey(VariantKey key, std::span<const uint32_t> decisive,
                    const KernelManifest &kernel, const LaunchFacts &launch);

/// Whether the launch has the global size, arguments and safe accesses that the key knows.
bool agreesWith(const VariantKey &key, const KernelManifest &kernel, const LaunchFacts &launch);

/// Takes out of the key what the launch contradicts.
void forgetDifferences(VariantKey &key, const KernelManifest &kernel, const LaunchFacts &launch);

} // namespace lanewise
