#include "checks/fix/reach.h"

#include <algorithm>
#include <bit>

namespace leakproof::fix {
namespace {

using ir::Node;
using ir::Op;

constexpr unsigned mostSteps = 2'000'000;
constexpr unsigned deepest = 400;

/// A bit for each candidate.
using Mask = std::uint64_t;
/// By field. The empty name stands for the whole value.
using Marks = std::map<std::string, Mask>;

Mask allOf(const Marks& marks) {
  Mask all = 0;
  for (const auto& [field, mask] : marks) all |= mask;
  return all;
}

void addTo(Marks& marks, const Marks& more) {
  for (const auto& [field, mask] : more) marks[field] |= mask;
}

Marks fieldOf(Marks record, const std::string& name) { return {{"", record[""] | record[name]}}; }

std::vector<ir::Definition> targetsOf(const ir::Program& program, const Node& node) {
  std::vector<ir::Definition> targets;
  if (node.op == Op::Call && node.index == ir::Virtual) targets = program.overriders(node.name);
  const ir::Definition named = program.function(node.name);
  if (named && !std::ranges::count(targets, named)) targets.push_back(named);
  return targets;
}

/// Runs the program once in the order of its text, with every branch taken.
class Follower {
public:
  Follower(const Code& code, const Span& training, const std::vector<Candidate>& candidates)
      : code_(code), training_(training), candidates_(candidates) {}

  /// What the training has when a candidate first gets there.
  Mask from(ir::Definition entry) {
    std::vector<Marks> none;
    call(entry, none);
    return reached_;
  }

private:
  struct Frame {
    Code code;
    std::vector<Marks> variables;
    Marks result;
  };

  Marks call(ir::Definition callee, std::vector<Marks>& arguments) {
    if (!open_.insert(callee.function).second) return {};
    Frame frame{{callee, code_.program, code_.catalog}, arguments};
    frame.variables.resize(std::max(arguments.size(), callee.function->variables.size()));
    Path path;
    visit(callee.function->body, frame, path);
    std::copy_n(frame.variables.begin(), arguments.size(), arguments.begin());
    open_.erase(callee.function);
    return frame.result;
  }

  void write(const Node& place, const Marks& marks, Frame& frame) {
    if (place.op == Op::Local) return addTo(frame.variables[place.index], marks);
    if (place.op == Op::Global) return addTo(globals_[place.name], marks);
    if (place.op == Op::Field) return write(place.parts[0], {{place.name, allOf(marks)}}, frame);
    for (std::size_t i = 0; i < place.parts.size(); ++i)
      if (place.op == Op::List)
        write(place.parts[i], fieldOf(marks, std::to_string(i)), frame);
      else if (place.op == Op::Choose ? i > 0 : i == 0)
        write(place.parts[i], marks, frame);
  }

  Marks visit(const Node& node, Frame& frame, Path& path) {
    if (reached_ || ++steps_ > mostSteps || depth_ > deepest) return {};
    ++depth_;
    path.push_back(&node);
    std::vector<Marks> parts;
    Mask all = 0;
    for (const Node& part : node.parts) all |= allOf(parts.emplace_back(visit(part, frame, path)));
    Marks value = valueOf(node, parts, all, frame);
    if (node.op == Op::Local && allOf(value) && frame.code.measures(path)) value.clear();
    path.pop_back();
    --depth_;

    for (std::size_t i = 0; i < candidates_.size(); ++i)
      if (const auto& [after, side] = candidates_[i]; after == &node) {
        if (side) frame.variables[side->variable][side->field] |= Mask{1} << i;
        if (!side || node.op == Op::Local) value[""] |= Mask{1} << i;
      }
    if (!reached_ && node.where.begin == training_.begin && node.where.end == training_.end &&
        frame.code.definition.unit->files[node.where.file] == training_.file)
      reached_ = all | allOf(value);
    return value;
  }

  Marks valueOf(const Node& node, std::vector<Marks>& parts, Mask all, Frame& frame) {
    switch (node.op) {
    case Op::Local: return frame.variables[node.index];
    case Op::Global: return globals_[node.name];
    case Op::Field: return fieldOf(parts[0], node.name);
    case Op::Convert:
    case Op::Address:
    case Op::Dereference: return parts[0];
    case Op::Declare: return frame.variables[node.index] = parts[0];
    case Op::Assign: write(node.parts[0], parts[1], frame); break;
    case Op::Return:
      for (const Marks& each : parts) addTo(frame.result, each);
      break;
    case Op::List: {
      const std::vector<ir::Field>& fields = frame.code.definition.unit->types[node.type].fields;
      Marks record;
      for (std::size_t i = 0; i < parts.size(); ++i)
        record[i < fields.size() ? fields[i].name : ""] |= allOf(parts[i]);
      return record;
    }
    case Op::Function: {
      Marks captures;
      for (const Node& each : node.parts) {
        Path path;
        captures[each.name] = allOf(visit(each.parts[0], frame, path));
      }
      return captures;
    }
    case Op::Construct:
    case Op::Call: return callUsers(node, parts, all, frame);
    case Op::Invoke:
    case Op::Model:
    case Op::Unknown:
      if (node.name == "move" && parts.size() == 1) return parts[0];
      for (const Node& part : node.parts)
        for (const Path& lambda : find(part, Op::Function))
          if (const ir::Definition callee = code_.program.function(lambda.back()->name);
              callee && all) {
            std::vector<Marks> arguments(callee.function->parameters, {{"", all}});
            call(callee, arguments);
          }
      if (all)
        for (const Variable i : frame.code.changedBy(node))
          write(node.parts[i], {{"", all}}, frame);
      break;
    default: break;
    }
    return {{"", all}};
  }

  Marks callUsers(const Node& node, std::vector<Marks>& arguments, Mask all, Frame& frame) {
    const std::vector<ir::Definition> targets = targetsOf(code_.program, node);
    if (targets.empty()) return {{"", all}};
    if (node.op == Op::Construct) arguments.emplace(arguments.begin());
    Marks result;
    for (const ir::Definition& target : targets) addTo(result, call(target, arguments));
    if (node.op == Op::Construct) return arguments[0];
    for (const Variable i : frame.code.changedBy(node)) write(node.parts[i], arguments[i], frame);
    return result;
  }

  const Code& code_;
  const Span& training_;
  const std::vector<Candidate>& candidates_;
  std::map<std::string, Marks> globals_;
  std::set<const ir::Function*> open_;
  Mask reached_ = 0;
  unsigned steps_ = 0;
  unsigned depth_ = 0;
};

} // namespace

std::vector<ir::Definition> functionsOf(const ir::Program& program) {
  std::vector<ir::Definition> all = program.entries();
  std::set<const ir::Function*> seen;
  for (const ir::Definition& entry : all) seen.insert(entry.function);
  for (std::size_t i = 0; i < all.size(); ++i)
    for (const Op op : {Op::Call, Op::Construct, Op::Function})
      for (const Path& path : find(all[i].function->body, op))
        for (const ir::Definition& target : targetsOf(program, *path.back()))
          if (seen.insert(target.function).second) all.push_back(target);
  return all;
}

std::optional<std::size_t> trainedOn(const Code& code, const Pipeline& pipeline,
                                     const std::vector<Candidate>& candidates) {
  if (candidates.size() > 64) return std::nullopt;
  Mask reached = 0;
  for (const Step& step : pipeline.steps)
    for (const ir::Definition& entry : code.program.entries())
      if (step.kind == StepKind::Train && entry.function->name == pipeline.entry)
        reached |= Follower(code, step.where, candidates).from(entry);
  if (!std::has_single_bit(reached)) return std::nullopt;
  return std::countr_zero(reached);
}

} // namespace leakproof::fix
