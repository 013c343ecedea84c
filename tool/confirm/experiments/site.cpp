#include "tool/confirm/experiments/site.h"

#include "runtime/confirm/scoring.h"

#include <algorithm>
#include <cmath>

namespace leakproof::confirm {

bool isEmpty(const Columns& columns) { return std::ranges::all_of(columns, &Indices::empty); }

Numbers Site::classes() const {
  for (std::size_t part = 0; part < labels.size(); ++part) {
    const Table& table = (*tables)[part];
    if (labels[part].size() == 1) return table.column(labels[part][0]);
    if (labels[part].empty()) continue;
    Numbers codes(rows);
    for (std::size_t row = 0; row < rows; ++row)
      for (const std::size_t column : labels[part])
        codes[row] += table.at(row, column) * static_cast<double>(column);
    return codes;
  }
  return {};
}

Table Site::gather(const Records& records, const Columns& columns) const {
  const Tables& recorded = records.tables(probe());
  Table joined;
  for (std::size_t part = 0; part < columns.size(); ++part) {
    if (columns[part].empty()) continue;
    if (part >= recorded.size() || recorded[part].rows != rows ||
        recorded[part].columns() != all[part].size())
      return {};
    joined.append(recorded[part], columns[part]);
  }
  return joined;
}

Table Site::gatherAny(const Records& records, const Columns& columns) const {
  Site resized = *this;
  if (const Tables& recorded = records.tables(probe()); !recorded.empty())
    resized.rows = recorded[0].rows;
  return resized.gather(records, columns);
}

void Site::move(Orders& orders, const Columns& columns, const Indices& moved,
                const Indices& sources) const {
  for (std::size_t part = 0; part < columns.size(); ++part)
    orders.move({probe(), part, rows}, columns[part], moved, sources);
}

void Site::write(Orders& orders, const Columns& columns, const Indices& written,
                 const Table& values) const {
  std::size_t width = 0;
  for (const Indices& part : columns) width += part.size();
  if (values.rows != rows || values.columns() != width) return;
  std::size_t next = 0;
  for (std::size_t part = 0; part < columns.size(); ++part) {
    if (columns[part].empty()) continue;
    orders.write({probe(), part, rows}, columns[part], written, values, next);
    next += columns[part].size();
  }
}

Site withoutNames(Site site) {
  Columns rest = site.features;
  for (std::size_t part = 0; part < rest.size(); ++part)
    std::erase_if(rest[part], [&, &table = (*site.tables)[part]](std::size_t column) {
      return table.kinds[column] == CellKind::Text &&
             distinct(table.column(column)).size() == table.rows;
    });
  if (!isEmpty(rest)) site.features = rest;
  return site;
}

Indices othersOf(const Indices& rows, const Indices& among, const Numbers& classes,
                 Random& random) {
  constexpr int mostDraws = 200;
  Indices others;
  for (const std::size_t row : rows) {
    std::size_t other = among[random.below(among.size())];
    for (int draw = 0; draw < mostDraws && !classes.empty() && classes[other] == classes[row];
         ++draw)
      other = among[random.below(among.size())];
    others.push_back(other);
  }
  return others;
}

Indices changedRows(const Table& first, const Table& second) {
  Indices rows = upTo(first.rows);
  if (first.rows == second.rows)
    std::erase_if(rows, [&](std::size_t row) { return isSame(first.row(row), second.row(row)); });
  return rows;
}

bool risesAlike(const Numbers& first, const Numbers& second) {
  if (first.size() != second.size()) return false;
  for (std::size_t i = 1; i < first.size(); ++i)
    if ((first[i] > first[i - 1]) != (second[i] > second[i - 1])) return false;
  return true;
}

bool isRecoding(const Numbers& first, const Numbers& second) {
  std::map<double, double> forth, back;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (std::isnan(first[i]) || std::isnan(second[i])) continue;
    if (forth.try_emplace(first[i], second[i]).first->second != second[i] ||
        back.try_emplace(second[i], first[i]).first->second != first[i])
      return false;
  }
  return forth.size() > 1 && 2 * forth.size() <= first.size();
}

} // namespace leakproof::confirm
