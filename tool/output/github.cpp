// GitHub Actions' workflow commands, one annotation a line.
#include "tool/command_line.h"
#include "tool/output/messages.h"
#include "tool/output/sources.h"
#include "tool/output/writers.h"

#include <fmt/format.h>

#include <set>

namespace leakproof::tool::output {
namespace {

/// Of each level, in one step.
constexpr std::size_t mostShown = 10;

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
  std::map<Level, std::size_t> counts;
  std::set<std::string> unread;
  // Findings come first, and a file's errors take one annotation, so that none crowds a finding
  // out.
  for (const Message& message : messagesOf(report)) {
    if (message.rule == incompleteRule && !message.where.file.empty() &&
        !unread.insert(message.where.file).second)
      continue;
    ++counts[message.level];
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
  std::size_t hidden = 0;
  for (const auto& [level, count] : counts) hidden += count - std::min(count, mostShown);
  if (hidden > 0)
    out << fmt::format("::notice title=leakproof::GitHub shows {} annotations of each level; the "
                       "log has {} more\n",
                       mostShown, hidden);
}

} // namespace leakproof::tool::output
