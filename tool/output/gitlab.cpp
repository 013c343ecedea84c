// GitLab's Code Quality report.
#include "tool/output/messages.h"
#include "tool/output/sources.h"
#include "tool/output/writers.h"

namespace leakproof::tool::output {

void writeGitlab(const Report& report, llvm::raw_ostream& out) {
  using llvm::json::Object;
  llvm::json::Array issues;
  for (const Message& message : messagesOf(report)) {
    // Every issue needs a place.
    const std::string& file = message.where.file;
    Object location{{"path", file.empty() ? "." : asUtf8(relativeTo(report.root, file))},
                    {"lines", Object{{"begin", std::max(message.where.line, 1U)}}}};
    issues.push_back(Object{{"check_name", message.rule},
                            {"description", asUtf8(message.text)},
                            {"fingerprint", message.fingerprint},
                            {"severity", message.level == Level::Error     ? "critical"
                                         : message.level == Level::Warning ? "major"
                                                                           : "info"},
                            {"location", std::move(location)}});
  }
  printJson(std::move(issues), out);
}

} // namespace leakproof::tool::output
