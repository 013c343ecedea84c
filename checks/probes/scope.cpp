#include "checks/probes/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

namespace leakproof::probes {

using ir::Op;

bool isIdentifier(const std::string& name) {
  static const std::regex word("[A-Za-z_][A-Za-z0-9_]*(::[A-Za-z_][A-Za-z0-9_]*)*");
  return !name.starts_with("__") && std::regex_match(name, word);
}

std::string memberOf(const std::string& object, const ir::Type& type, const std::string& field) {
  if (isIdentifier(field)) return object + "." + field;
  if (field.empty() || !std::isdigit(static_cast<unsigned char>(field[0]))) return {};
  return type.name.ends_with("pair") ? object + (field == "0" ? ".first" : ".second")
                                     : fmt::format("std::get<{}>({})", field, object);
}

std::vector<const ir::Node*> declarationsAt(const Seam& seam) {
  std::vector<const ir::Node*> all;
  const auto path = nodesDownTo(seam.function->body, seam.block);
  const auto declares = [](const ir::Node& node) { return node.op == Op::Declare; };
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path[i]->op != Op::Block) continue;
    const ir::Node* end = i + 1 < path.size() ? path[i + 1] : path[i]->parts.data() + seam.index;
    for (const ir::Node* each = path[i]->parts.data(); each != end; ++each) {
      if (declares(*each)) all.push_back(each);
      if (each->op == Op::Block && each->index == ir::Implied &&
          std::ranges::all_of(each->parts, declares))
        for (const ir::Node& part : each->parts) all.push_back(&part);
    }
  }
  return all;
}

bool isInScope(std::string_view key, ir::Definition definition, const Seam& seam) {
  const ir::Location& declared = definition.function->where;
  const ir::Location& function = seam.function->where;
  const bool isInThisFile =
      definition.unit->files[declared.file] == seam.unit->files[function.file];
  if (key.find("@F@") != std::string_view::npos)
    return isInThisFile && declared.begin > function.begin && seam.index > 0 &&
           declared.begin < seam.block->parts[seam.index - 1].where.end;
  if (isInThisFile) return declared.begin < function.begin;
  // A header's function may come before the declaration.
  return function.file == 0 && (std::ranges::count(seam.unit->needs, key) ||
                                std::ranges::count(seam.unit->globals, key, &ir::Global::key));
}

std::string nameOfGlobal(ir::Definition definition) {
  static const std::regex unnamed(R"(\(anonymous namespace\)::|^.*\)::)");
  return std::regex_replace(definition.function->name, unnamed, "");
}

} // namespace leakproof::probes
