"""Finds the statements of a training script that one of its names needs, so that the training itself need not run."""

import ast
import re
import symtable
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_TRAINING_CALLS = {"backward", "fit"}
_DATA_SET_MODULE = re.compile(r"(^|\.)datasets(\.|$)|^ogb\.\w+pred$")
#: Calls that decide what later imports and relative paths find.
_SET_UP_CALLS = ("sys.path.", "os.chdir", "os.environ.")
_NOTEBOOK_COMMAND = re.compile(r"(\s*)[!%]")


def parse(source: bytes, path: Path) -> ast.Module:
    """A notebook's commands, such as `!pip install`, are passed over."""
    try:
        return ast.parse(source, path)
    except SyntaxError as error:
        command = _NOTEBOOK_COMMAND.match(error.text or "")
        if command is None or error.lineno is None:
            raise
        lines = source.splitlines()
        if not _NOTEBOOK_COMMAND.match(decode_source(lines[error.lineno - 1])):
            raise
        lines[error.lineno - 1] = f"{command[1]}pass".encode()
    return parse(b"\n".join(lines), path)


def _root_name(expression: ast.expr) -> str:
    """Of `model.convs[0].reset()`, "model"."""
    while isinstance(expression, ast.Attribute | ast.Subscript | ast.Call):
        expression = expression.func if isinstance(expression, ast.Call) else expression.value
    return expression.id if isinstance(expression, ast.Name) else ""


def _method_calls(node: ast.AST) -> list[ast.Attribute]:
    calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)]
    return [call.func for call in calls if isinstance(call.func, ast.Attribute)]


@dataclass(frozen=True, eq=False)
class _Statement:
    """A statement at the top level, and the global names that it reads, binds, or declares `global` in a function."""

    node: ast.stmt
    reads: set[str]
    binds: set[str]
    declares: set[str]

    @classmethod
    def of(cls, node: ast.stmt) -> "_Statement":
        top = symtable.symtable(ast.unparse(node), "script", "exec")
        symbols = top.get_symbols()
        binds = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
        reads = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
        scopes = top.get_children()
        while scopes:
            scope = scopes.pop()
            reads |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
            scopes += scope.get_children()
        declares = {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}
        return cls(node, reads, binds, declares)


def _is_main_guard(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) == "__name__ == '__main__'"


class _Script:
    def __init__(self, tree: ast.Module) -> None:
        self.statements = [_Statement.of(node) for node in tree.body if not _is_main_guard(node)]
        self._imported = self._bound_by(_IMPORTS)
        self._defined = self._bound_by(_DEFINITIONS)

    def _bound_by(self, kinds: tuple[type, ...]) -> set[str]:
        return {name for each in self.statements if isinstance(each.node, kinds) for name in each.binds}

    def _with_its_functions(self, statement: _Statement) -> list[_Statement]:
        reached = [statement]
        for current in reached:
            for other in self.statements:
                if isinstance(other.node, _DEFINITIONS) and other.binds & current.reads and other not in reached:
                    reached.append(other)
        return reached

    def _trains(self, statement: _Statement) -> bool:
        reached = self._with_its_functions(statement)
        return any(method.attr in _TRAINING_CALLS for each in reached for method in _method_calls(each.node))

    def is_a_job(self) -> bool:
        """Whether its top level trains, loads a data set, or was a notebook."""
        signs = {"get_ipython"}
        for statement in self.statements:
            if isinstance(statement.node, ast.ImportFrom) and _DATA_SET_MODULE.search(statement.node.module or ""):
                signs |= statement.binds
        running = [each for each in self.statements if not isinstance(each.node, _DEFINITIONS)]
        return any(statement.reads & signs or self._trains(statement) for statement in running)

    def _may_change(self, statement: _Statement) -> set[str]:
        if isinstance(statement.node, _DEFINITIONS):
            return statement.binds
        names = set(statement.binds)
        reached = self._with_its_functions(statement)
        for each in reached:
            names |= each.declares
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
                names.add(_root_name(node))
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                called = _root_name(node.value)
                changed = {called}
                if called in self._defined and not self._trains(statement):
                    changed |= {_root_name(argument) for argument in node.value.args}
                    changed |= {name for each in reached[1:] for name in self._changed_in_place(each)}
                names |= changed - self._imported - self._defined
        return names

    def _changed_in_place(self, function: _Statement) -> set[str]:
        members = [node for node in ast.walk(function.node) if isinstance(node, ast.Attribute | ast.Subscript)]
        return {_root_name(member) for member in members if isinstance(member.ctx, ast.Store)} & function.reads

    def _always_runs(self, statement: _Statement) -> bool:
        """Imports that are there for their effect, what prepares imports, and what a decorator may register."""
        node = statement.node
        if isinstance(node, ast.ImportFrom):
            return node.module == "__future__" or node.names[0].name == "*"
        if isinstance(node, ast.Import):
            return any("." in alias.name and alias.asname is None for alias in node.names)
        if isinstance(node, _DEFINITIONS):
            return any(_root_name(decorator) in self._defined for decorator in node.decorator_list)
        return any(ast.unparse(method).startswith(_SET_UP_CALLS) for method in _method_calls(node))

    def needed_for(self, name: str) -> list[_Statement]:
        changes = {statement: self._may_change(statement) for statement in self.statements}
        needed = {statement for statement in self.statements if self._always_runs(statement)}
        while True:
            names = {name, *(read for statement in needed for read in statement.reads)}
            more = {statement for statement in self.statements if changes[statement] & names} - needed
            if not more:
                return [statement for statement in self.statements if statement in needed]
            needed |= more

    def holds_a_trained_model(self, statements: Iterable[_Statement]) -> bool:
        """Whether one of these makes an object whose weights the script hands to an optimiser or a trainer."""
        trained = set()
        for statement in self.statements:
            methods = _method_calls(statement.node)
            trained |= {_root_name(method) for method in methods if method.attr in ("parameters", "fit")}
            if not isinstance(statement.node, _DEFINITIONS) and self._trains(statement):
                trained |= statement.reads & self._instances()
        return any(statement.binds & trained for statement in statements)

    def _instances(self) -> set[str]:
        """The names that hold what one of the file's own classes or functions has made."""
        assignments = [each for each in self.statements if isinstance(each.node, ast.Assign)]
        classes = self._bound_by((ast.ClassDef,))
        makers = [each for each in assignments if any(part.reads & classes for part in self._with_its_functions(each))]
        return {name for statement in makers for name in statement.binds}


def statements_for(tree: ast.Module, name: str) -> list[ast.stmt]:
    """All of an ordinary file. Of a script, what `name` needs, which for a model that it trains is all of it too."""
    script = _Script(tree)
    if not script.is_a_job() or not any(name in statement.binds for statement in script.statements):
        return tree.body
    needed = script.needed_for(name)
    return tree.body if script.holds_a_trained_model(needed) else [statement.node for statement in needed]
