#include "runtime/report/blocks.h"

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::report {
namespace {

/// Escapes what would be markup anywhere in a line.
std::string escaped(const std::string& text) {
  constexpr std::string_view markup = "\\`*_[]<>|~&#$@";
  std::string line = printable(text);
  line.erase(line.find_last_not_of(' ') + 1);
  line.erase(0, line.find_first_not_of(' '));
  std::string out;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view rest = std::string_view(line).substr(i);
    const bool startsLink = rest.starts_with("://") || (line[i] == '.' && out.ends_with("www"));
    if (startsLink || markup.find(line[i]) != std::string_view::npos) out += '\\';
    out += line[i];
  }
  return out;
}

/// Also escapes what would open a list or a rule at the start of a line.
std::string escapedLine(const std::string& text) {
  std::string line = escaped(text);
  const std::size_t afterDigits = line.find_first_not_of("0123456789");
  if (afterDigits == std::string::npos) return line;
  const char next = line[afterDigits];
  const bool endsWord = afterDigits + 1 == line.size() || line[afterDigits + 1] == ' ';
  if (afterDigits == 0 ? next == '-' || next == '+' : (next == '.' || next == ')') && endsWord)
    line.insert(afterDigits, "\\");
  return line;
}

std::string fenced(const std::string& lines) {
  std::string fence = "```";
  while (lines.find(fence) != std::string::npos) fence += fence;
  return fence + "text\n" + lines + fence + '\n';
}

std::string titleLine(const std::string& title) {
  return title.empty() ? "" : "**" + escaped(title) + "**\n\n";
}

std::string markdown(const Heading& heading) {
  return std::string(std::clamp(heading.level, 1, 5) + 1, '#') + ' ' + escaped(heading.text) + '\n';
}

std::string markdown(const Paragraph& paragraph) { return escapedLine(paragraph.text) + '\n'; }

std::string markdown(const List& list) {
  std::string out;
  for (const std::string& item : list.items) out += "- " + escapedLine(item) + '\n';
  return out;
}

std::string markdown(const Table& table) {
  std::string header = "|", rule = "|";
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    header += ' ' + escaped(table.columns[column]) + " |";
    rule += isNumeric(table, column) ? "---:|" : "---|";
  }
  std::string out = titleLine(table.title) + header + '\n' + rule + '\n';
  for (const std::vector<Cell>& row : table.rows) {
    for (const Cell& cell : row) out += "| " + escaped(cell.text) + ' ';
    out += "|\n";
  }
  return out;
}

std::string markdown(const Excerpt& excerpt) {
  return escapedLine(locationOf(excerpt) + ": " + excerpt.caption) + "\n\n" +
         fenced(listingOf(excerpt));
}

std::string markdown(const Histogram& histogram) {
  return titleLine(histogram.title) + fenced(barsOf(histogram));
}

std::string markdown(const ResultsNote& note) {
  std::string out;
  for (const auto& [label, line] : linesOf(note))
    out += fmt::format("- **{}:** {}\n", label, escaped(line));
  return out;
}

template <class Tabular>
std::string markdown(const Tabular& block) {
  return markdown(tableOf(block));
}

} // namespace

std::string renderMarkdown(const Document& document) {
  std::string out = document.title.empty() ? "" : "# " + escaped(document.title) + '\n';
  for (const Block& block : document.blocks) {
    if (!out.empty()) out += '\n';
    out += std::visit([](const auto& each) { return markdown(each); }, block);
  }
  return out;
}

} // namespace leakproof::report
