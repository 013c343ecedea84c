#include "leakproof/document.h"

#include "runtime/core/input.h"
#include "runtime/report/blocks.h"

namespace leakproof::report {
namespace {

template <class Row>
void requireWidth(const std::vector<Row>& rows, std::size_t width, const std::string& title) {
  for (const Row& row : rows)
    require(row.size() == width, "a row of '{}' has {} cells for {} columns", title, row.size(),
            width);
}

void requireShape(const Block& block) {
  if (const auto* table = std::get_if<Table>(&block))
    requireWidth(table->rows, table->columns.size(), table->title);
  if (const auto* confusion = std::get_if<Confusion>(&block)) {
    const ConfusionMatrix& matrix = confusion->matrix;
    requireSameRows("counts", matrix.counts.size(), "classes", matrix.classes.size());
    requireWidth(matrix.counts, matrix.classes.size(), confusion->title);
  }
}

} // namespace

Cell number(double value) {
  const double size = std::abs(value);
  Cell cell = "n/a";
  if (size == 0 || (size >= 0.001 && size < 1000))
    cell.text = fmt::format("{:.3f}", value + 0.0);
  else if (size >= 1000 && size < 1e9)
    cell.text = fmt::format("{:.0f}", value);
  else if (!std::isnan(value))
    cell.text = fmt::format("{:.3g}", value);
  cell.value = value;
  return cell;
}

Cell count(double value) {
  Cell cell = number(value);
  if (value == std::floor(value)) cell.text = fmt::format("{:.0f}", value);
  return cell;
}

Document& Document::add(Block block) {
  blocks.push_back(std::move(block));
  return *this;
}

Document& Document::add(const Document& section) {
  std::vector<Block> nested = section.blocks;
  add(Heading{section.title});
  for (Block& block : nested) {
    if (auto* heading = std::get_if<Heading>(&block)) ++heading->level;
    add(std::move(block));
  }
  return *this;
}

std::string render(const Document& document, Format format) {
  for (const Block& block : document.blocks) requireShape(block);
  switch (format) {
  case Format::Markdown: return renderMarkdown(document);
  case Format::Html: return renderHtml(document);
  case Format::Json: return renderJson(document);
  case Format::Text: break;
  }
  return renderText(document);
}

} // namespace leakproof::report
