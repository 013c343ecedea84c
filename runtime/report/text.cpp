#include "runtime/report/blocks.h"

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::report {
namespace {

std::size_t widthOf(const std::string& line) {
  // fmt pads by display width, so the padding that it adds gives that width away.
  const std::size_t room = 2 * line.size() + 1;
  return room - (fmt::format("{:{}}", line, room).size() - line.size());
}

std::string underlined(const std::string& text, char rule) {
  const std::string line = printable(text);
  return line + '\n' + std::string(widthOf(line), rule) + '\n';
}

std::string titleLine(const std::string& title) {
  return title.empty() ? "" : printable(title) + '\n';
}

std::string text(const Heading& heading) {
  return heading.level <= 1 ? underlined(heading.text, '-') : printable(heading.text) + ":\n";
}

std::string text(const Paragraph& paragraph) { return printable(paragraph.text) + '\n'; }

std::string text(const List& list) {
  std::string out;
  for (const std::string& item : list.items) out += "  - " + printable(item) + '\n';
  return out;
}

std::string text(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::vector<std::string> cells = {printable(table.columns[column])};
    for (const std::vector<Cell>& row : table.rows) cells.push_back(printable(row[column].text));
    std::size_t width = 1;
    for (const std::string& cell : cells) width = std::max(width, widthOf(cell));
    const bool numeric = isNumeric(table, column);
    for (std::size_t line = 0; line < lines.size(); ++line)
      lines[line] +=
          fmt::format(fmt::runtime(numeric ? "  {:>{}}" : "  {:<{}}"), cells[line], width);
  }
  std::string out = titleLine(table.title);
  for (const std::string& line : lines)
    out += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return out;
}

std::string text(const Excerpt& excerpt) {
  return printable(locationOf(excerpt) + ": " + excerpt.caption) + '\n' + listingOf(excerpt);
}

std::string text(const Histogram& histogram) {
  return titleLine(histogram.title) + barsOf(histogram);
}

std::string text(const ResultsNote& note) {
  std::string out;
  for (const auto& [label, line] : linesOf(note))
    out += fmt::format("{:<13}{}\n", label + ':', printable(line));
  return out;
}

template <class Tabular>
std::string text(const Tabular& block) {
  return text(tableOf(block));
}

} // namespace

std::string renderText(const Document& document) {
  std::string out = document.title.empty() ? "" : underlined(document.title, '=');
  for (const Block& block : document.blocks) {
    if (!out.empty()) out += '\n';
    out += std::visit([](const auto& each) { return text(each); }, block);
  }
  return out;
}

} // namespace leakproof::report
