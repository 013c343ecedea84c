// GitHub Actions' workflow commands, one annotation a line.
#include "tool/command_line.h"
#include "tool/output/messages.h"
#include "tool/output/sources.h"
#include "tool/output/writers.h"

#include <fmt/format.h>

namespace leakproof::tool::output {
namespace {

/// The runner decodes only the characters that it needs escaped, so no others may be.
std::string escaped(std::string_view text, llvm::StringRef special) {
  std::string safe;
  for (const char c : printable(asUtf8(text), "\t\r\n"))
    safe += special.contains(c) ? fmt::format("%{:02X}", int{c}) : std::string(1, c);
  return safe;
}

std::string asData(std::string_view text) { return escaped(text, "%\r\n"); }
std::string asProperty(std::string_view text) { return escaped(text, "%\r\n:,"); }

} // namespace

void writeGithub(const Report& report, llvm::raw_ostream& out) {
  Sources sources;
  for (const Message& message : messagesOf(report)) {
    out << "::" << (message.level == Level::Note ? "notice" : nameOf(message.level)) << " ";
    if (!message.where.file.empty()) {
      const auto [start, end] = sources.rangeOf(message.where);
      out << "file=" << asProperty(relativeTo(report.root, message.where.file))
          << ",line=" << start.line << ",endLine=" << end.line << ",";
      // Only an annotation of one line may have columns.
      if (start.line == end.line)
        out << "col=" << start.column << ",endColumn=" << end.column << ",";
    }
    out << "title=" << asProperty(message.rule) << "::" << asData(textWithNotes(message, report))
        << "\n";
  }
}

} // namespace leakproof::tool::output
