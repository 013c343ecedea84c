// The parts of the standard library that are really language: they work on types, not on data.
#include "checks/lower/function.h"

#include <clang/AST/DeclTemplate.h>

namespace leakproof::lower {

using namespace clang;
using ir::Node;
using ir::Op;
using ir::TypeKind;
using models::Form;

namespace {

/// The variable that an expression names, such as `ranges::sort`.
const VarDecl* variableIn(const Expr& source) {
  const auto* named = dyn_cast<DeclRefExpr>(source.IgnoreUnlessSpelledInSource());
  const auto* variable = named ? dyn_cast<VarDecl>(named->getDecl()) : nullptr;
  return variable && variable->getDeclContext()->isNamespace() ? variable : nullptr;
}

bool hasInName(const FunctionDecl& callee, std::size_t parameter, StringRef part) {
  return parameter < callee.getNumParams() &&
         callee.getParamDecl(parameter)->getName().contains(part);
}

} // namespace

Node FunctionLowering::standard(const std::string& name, std::vector<Node> arguments,
                                ir::TypeId type, const ir::Location& where) {
  models::CallSite site{.library = context_.catalog.libraryOfNamespace("std").value_or(0),
                        .name = name};
  for (const Node& each : arguments) site.arguments.push_back(&context_.unit.types[each.type]);
  const auto model = context_.catalog.findCall(site);
  return {.op = model ? Op::Model : Op::Unknown,
          .type = type,
          .index = model.value_or(0),
          .name = name,
          .where = where,
          .parts = std::move(arguments)};
}

std::optional<Node> FunctionLowering::languageSupport(const CallExpr& source,
                                                      const FunctionDecl& callee) {
  const Arguments arguments(source.arg_begin(), source.arg_end());
  if (!callee.isInStdNamespace() || !callee.getIdentifier()) return std::nullopt;
  const StringRef name = callee.getName();
  if (name == "make_pair" || name == "make_tuple" || name == "tie" || name == "forward_as_tuple")
    return make(Op::List, source, handedOver(arguments, true));
  if (name == "make_unique" || name == "make_shared") {
    const QualType made = templateType(source.getType(), 0);
    if (!made.isNull() && made->isArrayType())
      return make(Op::New, source, parts(Node{}, expression(arguments.front())));
    return make(Op::New, source, parts(construct(made, nullptr, arguments, source)));
  }
  if (arguments.empty()) return std::nullopt;
  if (name == "bind" || name == "bind_front") return bound(arguments, name != "bind", source);
  if (name == "visit") return visited(arguments, source);
  if (name == "apply" && arguments.size() == 2)
    return applied(*arguments[0], *arguments[1], source);
  const TemplateArgumentList* given = callee.getTemplateSpecializationArgs();
  const ir::TypeId whole = context_.typeOf(arguments[0]->getType());
  if (name != "get" || !given || context_.unit.types[whole].tag == "box") return std::nullopt;
  Node field = make(Op::Field, source, expressions(arguments));
  if (given->get(0).getKind() == TemplateArgument::Integral)
    field.name = std::to_string(given->get(0).getAsIntegral().getExtValue());
  if (given->get(0).getKind() == TemplateArgument::Type) {
    const ir::TypeId wanted = context_.typeOf(given->get(0).getAsType());
    for (const ir::Field& each : context_.unit.types[whole].fields)
      if (each.type == wanted) field.name = each.name;
  }
  return field.name.empty() ? std::nullopt : std::optional(std::move(field));
}

/// A call of an object such as `ranges::sort` is a call of a function of that name. A range that
/// comes first may be the object of a method; or else each stands for its two ends, as in
/// `std::sort`.
std::optional<Node> FunctionLowering::namedObjectCall(const CXXOperatorCallExpr& source) {
  const Expr* object = source.getArg(0);
  Arguments arguments = written({source.arg_begin() + 1, source.arg_end()});
  const FunctionDecl* callee = source.getDirectCallee();
  if (source.getOperator() == OO_Pipe) {
    // `rows | views::take(n)` is `views::take(rows, n)`.
    object = source.getArg(1)->IgnoreUnlessSpelledInSource();
    arguments = {source.getArg(0)};
    if (const auto* partial = dyn_cast<CXXOperatorCallExpr>(object);
        partial && partial->getOperator() == OO_Call) {
      object = partial->getArg(0);
      arguments.insert(arguments.end(), partial->arg_begin() + 1, partial->arg_end());
    }
  }
  const VarDecl* variable = variableIn(*object);
  if (!variable || !object->getType()->isRecordType() || context_.isUsers(*variable) ||
      context_.library(*variable) != context_.catalog.libraryOfNamespace("std"))
    return std::nullopt;

  std::vector<Node> nodes;
  const std::size_t count = arguments.size();
  const bool projects = source.getOperator() == OO_Call && count > 2 &&
                        hasInName(*callee, count - 1, "proj") &&
                        !hasInName(*callee, count - 2, "val");
  for (const Expr* each : llvm::ArrayRef<const Expr*>(arguments).drop_back(projects ? 2 : 0))
    nodes.push_back(handedOver(*each, false));
  if (projects)
    nodes.push_back(projected(*arguments[count - 2], *arguments[count - 1],
                              hasInName(*callee, count - 2, "comp") ? 2 : 1));

  const std::string name = nameOf(*variable);
  const auto isRange = [&](const Node& node) {
    const TypeKind kind = context_.unit.types[node.type].kind;
    return kind == TypeKind::Sequence || kind == TypeKind::View || kind == TypeKind::Set ||
           kind == TypeKind::Map || kind == TypeKind::Matrix;
  };
  const bool takesEnds = nodes.empty() || !isRange(nodes[0]);
  if (!takesEnds)
    if (auto model = modelled(*variable, Form::Method, name, {}, nodes, source)) return model;
  Node block = make(Op::Block, source);
  std::vector<Node> ends;
  const ir::TypeId pointer = context_.typeOf(context_.ast.VoidPtrTy);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (takesEnds || !isRange(nodes[i]) || hasInName(*callee, i, "val")) {
      ends.push_back(nodes[i]);
      continue;
    }
    const Node range = hold(nodes[i], context_.anyReference(), block);
    for (const char* end : {"begin", "end"})
      ends.push_back(standard(end, {range}, pointer, block.where));
  }
  if (auto model = modelled(*variable, Form::Function, name, {}, ends, source)) {
    block.parts.push_back(std::move(*model));
    return block.parts.size() == 1 ? std::move(block.parts[0]) : std::move(block);
  }
  Node node = make(Op::Unknown, source, std::move(nodes));
  node.name = name;
  return node;
}

/// Assigning to a span points it elsewhere, where assigning to a matrix's block writes its cells.
void FunctionLowering::rebindHandle(Node& assignment) {
  if (assignment.op != Op::Assign || assignment.operation != ir::Operator::None) return;
  const Node& target = assignment.parts[0];
  const ir::Type& type = context_.unit.types[target.type];
  if (type.kind != TypeKind::View || type.tag != "handle") return;
  if (target.op == Op::Field && target.parts.size() == 1) assignment.index = ir::Initialise;
  if (target.op != Op::Local ||
      context_.unit.types[function_.variables[target.index].type].reference)
    return;
  assignment = {.op = Op::Declare,
                .type = target.type,
                .index = target.index,
                .where = assignment.where,
                .parts = parts(std::move(assignment.parts[1]))};
}

} // namespace leakproof::lower
