#include "checks/probes/editor.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <regex>
#include <sstream>

namespace leakproof::probes {
namespace {

using namespace rows;
using ir::Op;

constexpr std::int64_t openingRank = std::int64_t{1} << 40;

std::size_t skipSpace(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("//"))
      at = std::min(text.find('\n', at), text.size());
    else if (rest.starts_with("/*"))
      at = std::min(text.find("*/", at + 2), text.size()) + 2;
    else if (std::isspace(static_cast<unsigned char>(rest[0])))
      ++at;
    else
      break;
  }
  return std::min(at, text.size());
}

std::string spelledFor(const ir::Unit& unit, std::string code) {
  static const std::regex scope("::leakproof_probe::(Side::)?"),
      method(R"(leakproof_point\.(\w+)\(\))");
  if (!isC(unit)) return code;
  return std::regex_replace(std::regex_replace(code, scope, "leakproof_probe_"), method,
                            "leakproof_probe_$1(leakproof_at)");
}

} // namespace

bool isC(const ir::Unit& unit) {
  // A C++ compiler takes such a file for C++.
  return unit.files[0].ends_with(".c") &&
         std::ranges::none_of(unit.types,
                              [](const ir::Type& type) { return type.name.starts_with("std::"); });
}

std::string pointInC(const std::string& probe, const std::string& code) {
  return fmt::format(" {{ void* leakproof_at = leakproof_probe_open({}); if (leakproof_at) {{ {}"
                     "leakproof_probe_close(leakproof_at); }} }}",
                     probe, code);
}

const std::string& Editor::contentsOf(const std::string& file) {
  const auto [entry, isNew] = contents_.try_emplace(file);
  if (isNew) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    entry->second = text.str();
  }
  return entry->second;
}

std::string_view Editor::textOf(const ir::Unit& unit, const ir::Location& where) {
  const std::string_view text = contentsOf(unit.files[where.file]);
  return where.begin <= where.end && where.end <= text.size()
             ? text.substr(where.begin, where.end - where.begin)
             : std::string_view();
}

/// Just after what precedes the seam, so that a pragma stays with the statement that it is for.
std::optional<std::size_t> Editor::offsetOf(const Seam& seam) {
  const ir::Location& block = seam.block->where;
  if (block.inMacro || !textOf(*seam.unit, block).starts_with('{')) return std::nullopt;
  if (seam.index == 0) return block.begin + 1;
  const ir::Location& previous = seam.block->parts[seam.index - 1].where;
  if (previous.line == 0) {
    Seam earlier = seam;
    --earlier.index;
    return offsetOf(earlier);
  }
  if (previous.file != block.file || previous.end <= block.begin || previous.end >= block.end)
    return std::nullopt;
  const std::string_view text = contentsOf(seam.unit->files[block.file]);
  if (text[previous.end - 1] == ';') return previous.end;
  std::size_t next = skipSpace(text, previous.end);
  while (text[next] == ')') next = skipSpace(text, next + 1);
  if (text[next] == ';') return next + 1;
  if (text[previous.end - 1] == '}' && !text.substr(next).starts_with("catch")) return previous.end;
  if (seam.index == seam.block->parts.size()) return block.end - 1;
  const ir::Location& following = seam.statement().where;
  const std::size_t brace = text.find_last_not_of(" \t\r\n", following.begin - 1);
  if (following.line && following.file == block.file && text[brace] == '}') return following.begin;
  return std::nullopt;
}

void Editor::add(const std::string& file, std::size_t offset, std::int64_t rank, std::string text) {
  std::vector<Insertion>& all = insertions_[file];
  all.push_back({offset, rank, all.size(), std::move(text)});
}

bool Editor::canReachTables(const Seam& seam) {
  const std::optional<std::size_t> offset = offsetOf(seam);
  if (!offset || barred_.empty()) return offset.has_value();
  const std::string& file = seam.unit->files[seam.block->where.file];
  const auto before = std::string_view(contentsOf(file)).substr(0, *offset);
  return !barred_.contains({file, 1 + std::ranges::count(before, '\n')});
}

bool Editor::insert(const Seam& seam, Turn turn, std::string statement) {
  const std::optional<std::size_t> offset = offsetOf(seam);
  if (offset)
    add(seam.unit->files[seam.block->where.file], *offset, static_cast<int>(turn),
        spelledFor(*seam.unit, std::move(statement)));
  return offset.has_value();
}

bool Editor::canWrap(const ir::Node& node) {
  return node.where.line && !node.where.inMacro && node.where.begin < node.where.end &&
         node.op != Op::List && node.op != Op::Nothing;
}

void Editor::wrap(const ir::Unit& unit, const ir::Node& node, std::string opening,
                  std::string closing) {
  const std::string& file = unit.files[node.where.file];
  // The space keeps `return(` and `<::` from changing their meaning.
  add(file, node.where.begin, openingRank - node.where.end,
      " " + spelledFor(unit, std::move(opening)));
  const auto serial = static_cast<std::int64_t>(insertions_[file].size());
  add(file, node.where.end, -(std::int64_t{node.where.begin} << 24) - serial, std::move(closing));
}

int Editor::markCalls(SiteId call, const Site& inside, int function) {
  const ir::Function& callee = *inside.function;
  const auto keyOf = [&](SiteId id) {
    const Site& site = trace().sites[id];
    return std::tuple(function, site.unit->files[site.node->where.file], site.node->where.begin,
                      site.node->where.end);
  };
  std::map<decltype(keyOf(call)), SiteId> callers;
  for (const Site& site : trace().sites)
    if (site.caller && !site.inModel && site.function->where.begin == callee.where.begin &&
        site.function->name == callee.name) {
      const SiteId caller = pathTo(site.caller).back();
      callers.try_emplace(keyOf(caller), caller);
    }
  if (callers.size() < 2) return 0;
  // In `f(a) * f(b)` a compiler may run both marks first, unless each call is a statement.
  const ir::Type& result = inside.unit->types[callee.result];
  const auto isCrowded = [&](SiteId id) {
    const auto statementOf = [](SiteId each) {
      const std::vector<Seam> around = statementsAround(each);
      return around.empty() ? nullptr : &around.back().statement();
    };
    return !result.reference && statementOf(id) &&
           (result.kind == ir::TypeKind::Real || result.kind == ir::TypeKind::Integer) &&
           std::ranges::count(callers, statementOf(id),
                              [&](const auto& each) { return statementOf(each.second); }) > 1;
  };
  for (const auto& [key, id] : callers) {
    const auto [entry, isNew] = calls_.try_emplace(key, calls_.size() + 1);
    if (!isNew) continue;
    const Site& site = trace().sites[id];
    const std::string mark =
        fmt::format("::leakproof_probe::callFrom({}, {})", function, entry->second);
    const bool isWritten =
        (site.node->op == Op::Call || site.node->op == Op::Invoke) && canWrap(*site.node) &&
        textOf(*site.unit, site.node->where).find('(') != std::string_view::npos &&
        !site.function->name.ends_with(callee.name);
    if (isWritten && isCrowded(id))
      wrap(*site.unit, *site.node, "__extension__({ " + mark + "; ", "; })");
    else if (isWritten)
      wrap(*site.unit, *site.node, "(" + mark + ", ");
    else if (const std::vector<Seam> around = statementsAround(id);
             around.empty() || !insert(around.back(), Turn::Mark, mark + ";"))
      entry->second = 0;
  }
  return calls_[keyOf(call)];
}

std::string Editor::guarded(int probe, SiteId caller) {
  std::string condition;
  // The function that a call enters is that of the next site inward.
  const auto firstInside = [](SiteId call) -> const Site* {
    for (const Site& site : trace().sites)
      if (site.caller == call && !site.inModel) return &site;
    return nullptr;
  };
  std::set<int> seen;
  for (SiteId call = caller; call; call = trace().sites[call].caller) {
    const Site* inside = firstInside(call);
    if (!inside) continue;
    const ir::Function* callee = inside->function;
    const int function =
        functions_
            .try_emplace(fmt::format("{}@{}", callee->name, callee->where.begin), functions_.size())
            .first->second;
    if (!seen.insert(function).second) continue;
    if (const int number = markCalls(pathTo(call).back(), *inside, function))
      condition += fmt::format("::leakproof_probe::isCalledFrom({}, {}) && ", function, number);
  }
  return condition.empty() ? std::to_string(probe)
                           : fmt::format("({}1 ? {} : 0)", condition, probe);
}

std::string Editor::during(const Seam& statement) {
  if (!offsetOf(statement) || !offsetOf(statement.next())) return {};
  const auto flag = static_cast<int>(functions_.size());
  functions_[fmt::format("statement {}", flag)] = flag;
  insert(statement, Turn::Mark, fmt::format("::leakproof_probe::callFrom({}, 1);", flag));
  insert(statement.next(), Turn::Origin, fmt::format("::leakproof_probe::callFrom({}, 0);", flag));
  return fmt::format("::leakproof_probe::isCalledFrom({}, 1)", flag);
}

std::map<std::string, std::string> Editor::sources() {
  std::map<std::string, std::string> all;
  for (auto& [file, insertions] : insertions_) {
    std::ranges::sort(insertions, {}, [](const Insertion& each) {
      return std::tuple(each.offset, each.rank, each.serial);
    });
    const std::string& old = contentsOf(file);
    std::string& text = all[file];
    std::size_t copied = 0;
    for (const Insertion& each : insertions) {
      text.append(old, copied, each.offset - copied).append(each.text);
      copied = each.offset;
    }
    text.append(old, copied);
  }
  return all;
}

} // namespace leakproof::probes
