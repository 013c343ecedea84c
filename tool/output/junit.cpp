// JUnit XML: a test case for each message, and a passing one for each pipeline that has none.
#include "tool/output/messages.h"
#include "tool/output/sources.h"
#include "tool/output/writers.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace leakproof::tool::output {
namespace {

/// For attributes and text alike. XML 1.0 has no way to write most control characters, U+FFFE or
/// U+FFFF, and a parser rewrites white space that is not written by its number.
std::string escaped(std::string_view text) {
  const std::string valid = asUtf8(text);
  std::string safe;
  for (llvm::StringRef rest = valid; !rest.empty();) {
    if (rest.consume_front("\uFFFE") || rest.consume_front("\uFFFF")) {
      safe += "\uFFFD";
      continue;
    }
    const unsigned char c = rest.front();
    rest = rest.drop_front();
    if (llvm::StringRef("<>&\"\t\n\r").contains(char(c)))
      safe += fmt::format("&#{};", c);
    else
      safe += c < ' ' ? std::string("\uFFFD") : std::string(1, char(c));
  }
  return safe;
}

class Suite {
public:
  explicit Suite(const Report& report) : report_(report) {}

  /// `outcome` is "failure", "error", "skipped", or empty for a pass.
  void add(std::string_view name, const Span& where, const std::string& outcome,
           std::string_view summary, std::string_view details) {
    ++tests_;
    ++counts_[outcome];
    // Viewers merge cases of one name.
    std::string title(name);
    if (!where.file.empty()) title += " at " + toString(where, report_);
    if (const std::size_t twins = names_[title]++) title += fmt::format(" ({})", twins + 1);
    cases_ += fmt::format(R"(    <testcase classname="leakproof.{}" name="{}")", report_.command,
                          escaped(title));
    if (!where.file.empty())
      cases_ += fmt::format(R"( file="{}" line="{}")",
                            escaped(relativeTo(report_.root, where.file)), where.line);
    cases_ += ">\n      " +
              (outcome.empty() ? fmt::format("<system-out>{}</system-out>", escaped(details))
                               : fmt::format(R"(<{0} message="{1}">{2}</{0}>)", outcome,
                                             escaped(summary), escaped(details))) +
              "\n    </testcase>\n";
  }

  void print(llvm::raw_ostream& out) {
    const std::string totals =
        fmt::format(R"(name="leakproof {}" tests="{}" failures="{}" errors="{}")", report_.command,
                    tests_, counts_["failure"], counts_["error"]);
    out << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0} skipped="{1}">
{2}  </testsuite>
</testsuites>
)",
                       totals, counts_["skipped"], cases_);
  }

  bool empty() const { return tests_ == 0; }

private:
  const Report& report_;
  std::string cases_;
  std::size_t tests_ = 0;
  std::map<std::string, std::size_t> counts_;
  std::map<std::string, std::size_t> names_;
};

} // namespace

void writeJunit(const Report& report, llvm::raw_ostream& out) {
  Suite suite(report);
  std::set<Span> failed;
  for (const Message& message : messagesOf(report)) {
    const bool passes = message.level == Level::Note;
    suite.add(message.rule, message.where,
              passes                           ? ""
              : message.rule == incompleteRule ? "error"
                                               : "failure",
              message.text, textWithNotes(message, report));
    if (passes) continue;
    // A pipeline's place is its score, where a finding's path ends.
    failed.insert(message.where);
    if (message.entry)
      for (const Note& note : message.entry->finding->notes) failed.insert(note.where);
  }
  for (const auto& [pipeline, measurement] : report.pipelines)
    if (!failed.contains(placeOf(*pipeline)))
      suite.add("pipeline", placeOf(*pipeline), "", "",
                measurement ? measurement->summary : "no finding");
  if (suite.empty()) suite.add("pipeline", {}, "skipped", "no pipeline was found", "");
  suite.print(out);
}

} // namespace leakproof::tool::output
