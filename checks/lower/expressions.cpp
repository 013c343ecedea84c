#include "checks/ir/alike.h"
#include "checks/lower/function.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/SaveAndRestore.h>

namespace leakproof::lower {

using namespace clang;
using ir::Node;
using ir::Op;
using ir::Operator;

namespace {

/// Deeper expressions are not followed, so that no later stage runs out of stack.
constexpr unsigned deepestExpression = 400;

/// The user's macro that stands for this whole number, and for no more than that.
StringRef macroOf(const Expr& source, const ASTContext& ast) {
  const SourceManager& sources = ast.getSourceManager();
  const SourceLocation place = source.IgnoreParens()->getExprLoc();
  if (!place.isMacroID() || source.getType().isNull() || !source.getType()->isIntegerType() ||
      sources.isInSystemMacro(place))
    return {};
  const StringRef text = Lexer::getSourceText(
      CharSourceRange::getTokenRange(source.getSourceRange()), sources, ast.getLangOpts());
  if (isValidAsciiIdentifier(text)) return text;
  const auto* bracketed = dyn_cast<ParenExpr>(&source);
  return bracketed ? macroOf(*bracketed->getSubExpr(), ast) : StringRef();
}

std::optional<double> constantOf(const Expr& source, const ASTContext& ast) {
  Expr::EvalResult result;
  if (source.isValueDependent() || source.containsErrors() || !source.EvaluateAsRValue(result, ast))
    return std::nullopt;
  if (result.Val.isInt()) return result.Val.getInt().roundToDouble(result.Val.getInt().isSigned());
  if (!result.Val.isFloat()) return std::nullopt;
  llvm::APFloat value = result.Val.getFloat();
  bool inexact = false;
  value.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return value.convertToDouble();
}

/// The items of `Aggregate(a, b)`. The class is asked for by name, since LLVM 14 lacks it.
std::optional<Arguments> itemsInParentheses(const Expr& source) {
  if (StringRef(source.getStmtClassName()) != "CXXParenListInitExpr") return std::nullopt;
  Arguments items;
  for (const Stmt* each : source.children()) items.push_back(cast<Expr>(each));
  return items;
}

/// Sizes are counted in elements, so that `n * sizeof(T)` is a number of cells.
double cellsOf(QualType type, const ASTContext& ast) {
  const auto* array = ast.getAsConstantArrayType(type);
  return array ? static_cast<double>(ast.getConstantArrayElementCount(array)) : 1;
}

/// `(float (*)[N]) cells`, whose element `i` is the pointer `cells + i * N`.
bool foldsFlatArray(const Expr& pointer) {
  const auto* cast = dyn_cast<ExplicitCastExpr>(&pointer);
  if (!cast || !cast->getType()->isPointerType()) return false;
  const QualType from = cast->getSubExpr()->getType()->getPointeeType();
  return cast->getType()->getPointeeType()->isConstantArrayType() && !from.isNull() &&
         from->isArithmeticType();
}

} // namespace

Node FunctionLowering::make(Op op, const Stmt& source, std::vector<Node> parts) {
  const auto* value = dyn_cast<Expr>(&source);
  return {.op = op,
          .type = value ? context_.typeOf(value->getType()) : 0,
          .where = context_.locate(source.getSourceRange()),
          .parts = std::move(parts)};
}

Node FunctionLowering::number(double value, const Expr& source) {
  Node node = make(Op::Number, source);
  node.number = value;
  return node;
}

Node FunctionLowering::captured(const std::string& name, const Expr& source) {
  Node field = make(Op::Field, source, parts(make(Op::Local, source)));
  field.name = name;
  return field;
}

Node FunctionLowering::self(const Expr& source) {
  if (isLambda_) return captured("this", source);
  return function_.isMethod ? make(Op::Address, source, parts(make(Op::Local, source))) : Node{};
}

Node FunctionLowering::reference(const ValueDecl& decl, const Expr& source) {
  if (const auto local = variables_.find(&decl); local != variables_.end()) {
    Node node = make(Op::Local, source);
    node.index = local->second;
    return node;
  }
  if (const auto* binding = dyn_cast<BindingDecl>(&decl)) {
    const auto* whole = dyn_cast_or_null<DecompositionDecl>(binding->getDecomposedDecl());
    if (whole && !whole->hasLocalStorage()) return boundPart(*binding, *whole);
    return isLambda_ ? captured(nameOf(decl), source) : make(Op::Broken, source);
  }
  if (const auto* function = dyn_cast<FunctionDecl>(&decl)) {
    if (!context_.isUsers(*function)) return {};
    if (const auto* method = dyn_cast<CXXMethodDecl>(function); method && method->isVirtual())
      return virtualMethod(*method, source);
    Node node = make(Op::Function, source);
    node.name = context_.use(*function);
    return node;
  }
  // A pointer to a member is the member's name.
  if (isa<FieldDecl>(decl)) {
    Node name = make(Op::Text, source);
    name.name = nameOf(decl);
    return name;
  }
  const auto* variable = dyn_cast<VarDecl>(&decl);
  if (source.getType()->isArithmeticType() || source.getType()->isEnumeralType())
    if (const auto value = constantOf(source, context_.ast)) {
      Node constant = number(*value, source);
      if (context_.isUsers(decl)) constant.name = nameOf(decl);
      return constant;
    }
  if (!variable) return {};
  if (variable->hasLocalStorage()) return isLambda_ ? captured(nameOf(decl), source) : Node{};
  if (!context_.isUsers(*variable)) {
    std::vector<Node> none;
    auto model = modelled(decl, models::Form::Function, nameOf(decl), {}, none, source);
    if (model) return std::move(*model);
    Node constant = make(Op::Nothing, source);
    constant.name = nameOf(decl);
    return constant;
  }
  Node node = make(Op::Global, source);
  node.name = context_.use(*variable);
  return node;
}

Node FunctionLowering::member(const MemberExpr& source) {
  const auto* field = dyn_cast<FieldDecl>(source.getMemberDecl());
  if (!field) return reference(*source.getMemberDecl(), source);
  std::vector<Node> object = parts(expression(source.getBase()));
  QualType owner = source.getBase()->IgnoreParenImpCasts()->getType();
  if (source.isArrow()) {
    object = parts(make(Op::Dereference, *source.getBase(), std::move(object)));
    owner = source.getBase()->getType()->getPointeeType();
  }
  std::string name = nameOf(*field);
  if (!context_.isUsers(*field)) {
    if (auto model = modelled(*field, models::Form::Field, name, owner, object, source))
      return std::move(*model);
    if (field->isInStdNamespace() || field->getParent()->isInStdNamespace())
      name = name == "first" ? "0" : name == "second" ? "1" : name;
  }
  Node node = make(Op::Field, source, std::move(object));
  node.name = std::move(name);
  return node;
}

/// The fields of a value that is computed once, in `block`. A class has those of its bases as its
/// own, so a base is copied field by field.
std::vector<Node> FunctionLowering::fieldsOf(Node record, Node& block) {
  const ir::TypeId type = record.type;
  const Node held = hold(std::move(record), type, block);
  std::vector<Node> fields;
  for (const auto& field : context_.unit.types[type].fields)
    fields.push_back({.op = Op::Field,
                      .type = field.type,
                      .name = field.name,
                      .where = held.where,
                      .parts = {held}});
  return fields;
}

Node FunctionLowering::list(const Expr& source, const Arguments& items) {
  if (items.size() == 1 && source.getType()->isScalarType()) return expression(items[0]);
  Node node = make(Op::List, source);
  const ir::TypeKind kind = context_.unit.types[node.type].kind;
  const CXXRecordDecl* record = source.getType()->getAsCXXRecordDecl();
  if (record)
    if (auto function = arithmeticObject(*record, source)) return std::move(*function);
  // A library array is an aggregate around a C array.
  if (record && kind == ir::TypeKind::Sequence && items.size() == 1) return expression(items[0]);
  const unsigned bases = record ? record->getNumBases() : 0;
  Node block = make(Op::Block, source);
  for (unsigned i = 0; i < items.size(); ++i) {
    Node part = expression(items[i]);
    if (i >= bases)
      node.parts.push_back(std::move(part));
    else if (part.op == Op::List)
      std::ranges::move(part.parts, std::back_inserter(node.parts));
    else if (!context_.unit.types[part.type].fields.empty())
      std::ranges::move(fieldsOf(std::move(part), block), std::back_inserter(node.parts));
  }
  if (!block.parts.empty()) {
    block.parts.push_back(std::move(node));
    return block;
  }
  // The fields of a C library's struct have no model, but they keep their names.
  if (record && kind == ir::TypeKind::Opaque) {
    ir::Type named{.kind = ir::TypeKind::Record, .name = context_.unit.types[node.type].name};
    for (const FieldDecl* field : record->fields())
      named.fields.push_back({nameOf(*field), context_.typeOf(field->getType())});
    node.type = context_.unit.types.size();
    context_.unit.types.push_back(std::move(named));
  }
  return node;
}

Node FunctionLowering::allocation(const CXXNewExpr& source) {
  if (const auto* items = dyn_cast_or_null<InitListExpr>(source.getInitializer());
      items && source.isArray() && items->getNumInits()) {
    Node array =
        make(Op::Dereference, source, parts(make(Op::New, source, parts(expression(items)))));
    array.type = context_.typeOf(items->getType());
    return make(Op::Decay, source, parts(std::move(array)));
  }
  Node value = source.hasInitializer() && !source.isArray()
                   ? expression(source.getInitializer())
                   : construct(source.getAllocatedType(), nullptr, {}, source);
  if (source.isArray())
    return make(Op::New, source,
                parts(std::move(value),
                      expression(source.getArraySize() ? *source.getArraySize() : nullptr)));
  if (source.getNumPlacementArgs() != 1 || !source.getPlacementArg(0)->getType()->isPointerType())
    return make(Op::New, source, parts(std::move(value)));
  Node place = make(Op::Dereference, source, parts(expression(source.getPlacementArg(0))));
  place.type = context_.typeOf(source.getAllocatedType());
  return make(Op::Address, source,
              parts(make(Op::Assign, source, parts(std::move(place), std::move(value)))));
}

Node FunctionLowering::lambda(const LambdaExpr& source) {
  const FunctionDecl* body = source.getCallOperator();
  if (const FunctionTemplateDecl* generic = source.getDependentCallOperator())
    for (const FunctionDecl* instance : generic->specializations())
      if (instance->hasBody()) body = instance;
  if (body->isDependentContext()) return {};
  Node node = make(Op::Function, source);
  node.name = context_.use(*body);
  auto field = source.getLambdaClass()->field_begin();
  const auto* value = source.capture_init_begin();
  for (const LambdaCapture& capture : source.captures()) {
    if (*value && !capture.capturesVLAType()) {
      Node part = make(Op::Field, source, parts(expression(*value)));
      part.name = capture.capturesThis() ? "this" : nameOf(*capture.getCapturedVar());
      part.type = context_.typeOf(field->getType());
      node.parts.push_back(std::move(part));
    }
    ++field;
    ++value;
  }
  return node;
}

Node FunctionLowering::expression(const Expr* source) {
  if (!source) return {};
  if (depth_ >= deepestExpression) return make(Op::Broken, *source);
  const llvm::SaveAndRestore<unsigned> nested(depth_, depth_ + 1);

  Node node = unnamed(source->IgnoreParens());
  if (mayNameConstant(node))
    if (const StringRef macro = macroOf(*source, context_.ast); !macro.empty()) node.name = macro;
  return node;
}

Node FunctionLowering::unnamed(const Expr* source) {
  if (const auto* e = dyn_cast<DeclRefExpr>(source)) return reference(*e->getDecl(), *e);
  if (const auto* e = dyn_cast<CastExpr>(source)) return cast(*e);
  if (const auto* e = dyn_cast<CallExpr>(source)) return call(*e);
  if (const auto* e = dyn_cast<MemberExpr>(source)) return member(*e);
  if (const auto* e = dyn_cast<UnaryOperator>(source)) return unary(*e);
  if (const auto* e = dyn_cast<BinaryOperator>(source))
    return binary(e->getOpcode(), expressions({e->getLHS(), e->getRHS()}), *e, true);
  if (const auto* e = dyn_cast<FullExpr>(source)) return expression(e->getSubExpr());
  if (const auto* e = dyn_cast<MaterializeTemporaryExpr>(source))
    return expression(e->getSubExpr());
  if (const auto* e = dyn_cast<CXXBindTemporaryExpr>(source)) return expression(e->getSubExpr());
  if (const auto* e = dyn_cast<CXXDefaultArgExpr>(source)) return expression(e->getExpr());
  if (const auto* e = dyn_cast<CXXDefaultInitExpr>(source)) return expression(e->getExpr());
  if (const auto* e = dyn_cast<CXXStdInitializerListExpr>(source))
    return expression(e->getSubExpr());
  if (const auto* e = dyn_cast<OpaqueValueExpr>(source)) return expression(e->getSourceExpr());
  if (const auto* e = dyn_cast<ArrayInitLoopExpr>(source)) return expression(e->getCommonExpr());
  if (const auto* e = dyn_cast<SubstNonTypeTemplateParmExpr>(source))
    return expression(e->getReplacement());
  if (const auto* e = dyn_cast<CXXRewrittenBinaryOperator>(source))
    return expression(e->getSemanticForm());
  if (const auto* e = dyn_cast<StmtExpr>(source)) return statement(e->getSubStmt());
  if (const auto* e = dyn_cast<InitListExpr>(source))
    return e->getNumInits() == 1 && e->isTransparent()
               ? expression(e->getInit(0))
               : list(*e, {e->inits().begin(), e->inits().end()});
  if (const auto items = itemsInParentheses(*source)) return list(*source, *items);
  if (const auto* e = dyn_cast<CompoundLiteralExpr>(source)) return expression(e->getInitializer());
  if (const auto* e = dyn_cast<PseudoObjectExpr>(source)) return expression(e->getResultExpr());
  if (const auto* e = dyn_cast<PredefinedExpr>(source)) return expression(e->getFunctionName());
  if (const auto* e = dyn_cast<LambdaExpr>(source)) return lambda(*e);
  if (const auto* e = dyn_cast<CXXConstructExpr>(source))
    return construct(e->getType(), e->getConstructor(), {e->arg_begin(), e->arg_end()}, *e);
  if (const auto* e = dyn_cast<CXXInheritedCtorInitExpr>(source)) {
    Node node = make(Op::Construct, *e);
    node.name = context_.use(*e->getConstructor());
    for (std::uint32_t i = 1; i < function_.parameters; ++i)
      node.parts.push_back({.op = Op::Local, .index = i});
    return node;
  }
  if (const auto* e = dyn_cast<ArraySubscriptExpr>(source)) {
    Node base = expression(e->getBase());
    if (base.op == Op::Decay) base = Node(std::move(base.parts[0]));
    Node position = expression(e->getIdx());
    if (!foldsFlatArray(definitionOf(*e->getBase(), context_)))
      return make(Op::Index, *e, parts(std::move(base), std::move(position)));
    Node offset =
        make(Op::Binary, *e->getIdx(),
             parts(std::move(position), number(cellsOf(e->getType(), context_.ast), *e->getIdx())));
    offset.operation = Operator::Multiply;
    Node row = make(Op::Binary, *e, parts(std::move(base), std::move(offset)));
    row.operation = Operator::Add;
    row.type = row.parts[0].type;
    return row;
  }
  if (const auto* e = dyn_cast<AbstractConditionalOperator>(source))
    return make(Op::Choose, *e,
                parts(expression(e->getCond()), expression(e->getTrueExpr()),
                      expression(e->getFalseExpr())));
  if (const auto* e = dyn_cast<CXXNewExpr>(source)) return allocation(*e);
  if (const auto* e = dyn_cast<StringLiteral>(source)) {
    Node node = make(Op::Text, *e);
    node.name = e->getBytes().str();
    return node;
  }
  if (const auto* e = dyn_cast<UnaryExprOrTypeTraitExpr>(source))
    return number(cellsOf(e->getTypeOfArgument(), context_.ast), *e);
  if (isa<CXXThisExpr>(source)) return self(*source);
  if (const auto* e = dyn_cast<CXXThrowExpr>(source))
    return stop(*e, parts(expression(e->getSubExpr())));
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr>(source))
    return make(Op::List, *source);
  if (const auto* e = dyn_cast<CXXDeleteExpr>(source)) return deleted(*e);
  if (const auto* e = dyn_cast<CoroutineSuspendExpr>(source)) return suspension(*e);
  // A logger takes whole numbers and texts.
  if (const QualType type = source->getType();
      isa<VAArgExpr>(source) && !type->isIntegerType() &&
      !(type->isPointerType() && type->getPointeeType()->isCharType()))
    return unread("va_arg", *source);
  if (isa<CXXTypeidExpr, ImaginaryLiteral, SourceLocExpr, NoInitExpr>(source))
    return make(Op::Nothing, *source);
  if (source->containsErrors() || source->isTypeDependent()) return broken(*source);
  const auto value = constantOf(*source, context_.ast);
  return value ? number(*value, *source) : broken(*source);
}

} // namespace leakproof::lower
