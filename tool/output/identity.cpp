#include "tool/output/identity.h"

#include "tool/output/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

#include <fmt/format.h>

namespace leakproof::tool::output {

Identity identityOf(const Finding& finding, const std::string& root, Sources& sources) {
  return program::identityOf(finding, root, sources.textOf(finding.where.file));
}

Identity identityOf(const Pipeline& pipeline, const std::string& root) {
  return {asUtf8(relativeTo(root, pipeline.where.file)), asUtf8(pipeline.entry)};
}

Identity identityOf(const Gap& gap, const std::string& root) {
  return {asUtf8(relativeTo(root, gap.where.file))};
}

std::string Fingerprints::next(const Identity& identity) {
  constexpr std::size_t digits = 32;
  const std::string text =
      fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}", '\0', identity.file, identity.function,
                  identity.check, identity.code, seen_[identity]++);
  return llvm::toHex(llvm::SHA256::hash(llvm::arrayRefFromStringRef(text)), /*LowerCase=*/true)
      .substr(0, digits);
}

} // namespace leakproof::tool::output
