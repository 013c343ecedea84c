// Lowers one function. The methods are spread over the files that are named below.
#pragma once

#include "checks/lower/context.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace leakproof::lower {

using Arguments = std::vector<const clang::Expr*>;

class FunctionLowering {
public:
  explicit FunctionLowering(Context& context) : context_(context) {}

  ir::Function lower(const clang::FunctionDecl& function);
  ir::Function lower(const clang::VarDecl& global);

private:
  // statements.cpp
  ir::Node statement(const clang::Stmt* source);
  ir::Node statementOfKind(const clang::Stmt* source);
  ir::Node declare(const clang::VarDecl& variable);
  ir::Node boundPart(const clang::BindingDecl& binding, const clang::DecompositionDecl& whole);
  ir::Node loop(const clang::Stmt& whole, const clang::Stmt* head, const clang::Expr* condition,
                const std::vector<const clang::Stmt*>& body, const clang::Expr* step);
  ir::Node switchOf(const clang::SwitchStmt& source);
  ir::Node initialiser(const clang::CXXCtorInitializer& source);
  ir::Node firstValue(const clang::VarDecl& variable);
  ir::Node sizedArray(clang::QualType type, const ir::Location& where);
  std::uint32_t addVariable(const clang::Decl* decl, std::string name, ir::TypeId type);

  // expressions.cpp
  ir::Node expression(const clang::Expr* source);
  ir::Node reference(const clang::ValueDecl& decl, const clang::Expr& source);
  ir::Node member(const clang::MemberExpr& source);
  ir::Node cast(const clang::CastExpr& source);
  ir::Node unary(const clang::UnaryOperator& source);
  ir::Node binary(clang::BinaryOperatorKind kind, std::vector<ir::Node> operands,
                  const clang::Expr& source, bool leftIsPlace);
  ir::Node increment(const clang::Expr& place, bool upward, bool postfix,
                     const clang::Expr& source);
  ir::Node list(const clang::InitListExpr& source);
  ir::Node lambda(const clang::LambdaExpr& source);
  ir::Node self(const clang::Expr& source);
  ir::Node captured(const std::string& name, const clang::Expr& source);
  ir::Node make(ir::Op op, const clang::Stmt& source, std::vector<ir::Node> parts = {});
  ir::Node number(double value, const clang::Expr& source);

  // calls.cpp
  ir::Node call(const clang::CallExpr& source);
  ir::Node libraryOperator(const clang::CXXOperatorCallExpr& source);
  std::optional<ir::Node> languageSupport(const clang::CallExpr& source,
                                          const clang::FunctionDecl& callee);
  ir::Node construct(clang::QualType type, const clang::CXXConstructorDecl* constructor,
                     const Arguments& arguments, const clang::Expr& source);
  const clang::CXXConstructorDecl* pickConstructor(const clang::CXXRecordDecl& record,
                                                   const Arguments& arguments);
  std::optional<ir::Node> modelled(const clang::Decl& callee, models::Form form,
                                   const std::string& name, clang::QualType object,
                                   std::vector<ir::Node>& parts, const clang::Expr& source);
  std::vector<ir::Node> expressions(const Arguments& sources);

  // errors.cpp
  ir::Node broken(const clang::Stmt& source);
  /// For code that Clang dropped: the variables that its text names, and the first name it calls.
  ir::Node salvage(clang::SourceLocation first, clang::SourceLocation last);
  ir::Node lostInitialiser(const clang::VarDecl& variable);

  Context& context_;
  ir::Function function_;
  llvm::DenseMap<const clang::Decl*, std::uint32_t> variables_;
  /// The variables that can be named here, innermost last.
  std::vector<std::uint32_t> inScope_;
  bool isLambda_ = false;
  unsigned depth_ = 0;
};

/// Builds a list of parts without the copies that an initializer list would make.
template <class... Nodes>
std::vector<ir::Node> parts(Nodes&&... nodes) {
  std::vector<ir::Node> all;
  all.reserve(sizeof...(nodes));
  (all.push_back(std::forward<Nodes>(nodes)), ...);
  return all;
}

} // namespace leakproof::lower
