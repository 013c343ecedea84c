#include "checks/probes/described.h"

#include <fmt/core.h>

#include <algorithm>

namespace leakproof::probes {
namespace {

/// The header comes before the library's own, so a class is known by what can be done with it.
constexpr const char* reader = R"(
namespace leakproof_probe {{
template <class T>
auto isDescribed{rank}(T& self, int row, int column)
    -> decltype(void({rows}), void({columns}), void({read}));
template <class T>
void setDescribed{rank}(const Cell& cell, double number, const void*) {{
  T& self = *static_cast<T*>(cell.object);
  const int row = cell.index / ({columns}), column = cell.index % ({columns});
  const auto value = static_cast<Plain<decltype({read})>>(number);
  {write};
}}
template <class T>
auto putAll(const Sink& sink, const T& object, Rank<{rank}>)
    -> decltype(isDescribed{rank}(open(object), 0, 0)) {{
  T& self = open(object);
  const int rows = {rows}, columns = {columns};
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      addCell(sink.cells, sink.rowOf(row, column, rows),
              cellOf({read}, &self, accessBy<&setDescribed{rank}<T>>(), row * columns + column));
}}
}}
)";

constexpr int lowestRank = 10;

} // namespace

std::optional<std::string> filledIn(const std::string& code,
                                    const std::map<std::string, std::string>& values) {
  std::string result;
  for (auto at = code.begin(); at != code.end();) {
    if (*at != '$') {
      result += *at++;
      continue;
    }
    const auto end = std::find_if(
        at + 1, code.end(), [](unsigned char each) { return !std::isalnum(each) && each != '_'; });
    const auto value = values.find({at + 1, end});
    if (value == values.end()) return std::nullopt;
    result += value->second;
    at = end;
  }
  return result;
}

std::string readersOf(const models::Catalog& catalog) {
  const auto code = [](const std::string& given, const std::string& otherwise = {}) {
    return filledIn(given.empty() ? otherwise : given,
                    {{"this", "self"}, {"row", "row"}, {"column", "column"}, {"value", "value"}})
        .value_or("");
  };
  std::string all;
  int rank = lowestRank;
  for (const models::CellAccess& access : catalog.cellAccesses())
    all += fmt::format(reader, fmt::arg("rank", rank++), fmt::arg("rows", code(access.rows)),
                       fmt::arg("columns", code(access.columns, "1")),
                       fmt::arg("read", code(access.read)),
                       fmt::arg("write", code(access.write, access.read + " = $value")));
  return all;
}

} // namespace leakproof::probes
