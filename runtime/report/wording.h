// Small pieces of wording that the descriptions of results share.
#pragma once

#include "leakproof/reports.h"

#include <fmt/core.h>

namespace leakproof::report {

inline std::string shown(double value) { return number(value).text; }

inline Cell rowsCell(std::size_t rows) { return count(static_cast<double>(rows)); }

/// A document that opens with its conclusion.
inline Document concluding(std::string title, std::string conclusion, Tone tone = Tone::Plain) {
  return {std::move(title), {Paragraph{std::move(conclusion), tone}}};
}

/// `table` cut to a length that can be read. The result that it describes still holds every row.
inline Table abridged(Table table) {
  constexpr std::size_t listed = 50;
  if (table.rows.size() <= listed) return table;
  table.title += fmt::format(" (the first {} of {})", listed, table.rows.size());
  table.rows.resize(listed);
  return table;
}

inline Document withWarnings(Document document, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) document.add(Paragraph{warning, Tone::Warning});
  return document;
}

} // namespace leakproof::report
