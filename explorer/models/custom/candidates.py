"""What a file defines that may make a model. The file is parsed and never run, so the window may ask."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from explorer.models.custom.script import parse
from explorer.models.custom.user_code import blaming

_MODEL_NAMES = ("model", "net", "gnn", "encoder")


@dataclass(frozen=True)
class Parameter:
    name: str
    #: As it is written in the file; None for a required parameter.
    default: str | None
    annotation: str = ""


@dataclass(frozen=True)
class Candidate:
    name: str
    kind: Literal["class", "function", "instance"]
    line: int
    #: The first line of its docstring.
    summary: str
    parameters: tuple[Parameter, ...]


def _parameters(function: ast.FunctionDef) -> tuple[Parameter, ...]:
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    found = []
    for argument, default in zip([*positional, *arguments.kwonlyargs], defaults, strict=True):
        annotation = "" if argument.annotation is None else ast.unparse(argument.annotation)
        found.append(Parameter(argument.arg, None if default is None else ast.unparse(default), annotation))
    return tuple(found)


def _summary(definition: ast.ClassDef | ast.FunctionDef) -> str:
    return (ast.get_docstring(definition) or "").partition("\n")[0]


def _constructor_parameters(definition: ast.ClassDef, earlier: dict[str, Candidate]) -> tuple[Parameter, ...]:
    """Its own or, failing that, those of a base class in the same file."""
    for statement in definition.body:
        if isinstance(statement, ast.FunctionDef) and statement.name == "__init__":
            return _parameters(statement)[1:]
    bases = [earlier[name] for name in map(ast.unparse, definition.bases) if name in earlier]
    return bases[0].parameters if bases else ()


def _called_names(node: ast.AST) -> set[str]:
    return {ast.unparse(call.func) for call in ast.walk(node) if isinstance(call, ast.Call)}


def candidates(path: Path) -> list[Candidate]:
    """The likeliest first: those that nothing else in the file builds on, and of them the last."""
    with blaming(path.name, path):
        statements = parse(path.read_bytes(), path).body
    found: dict[str, Candidate] = {}
    parts: set[str] = set()
    for statement in statements:
        if isinstance(statement, ast.ClassDef) and statement.bases:
            parameters = _constructor_parameters(statement, found)
            found[statement.name] = Candidate(
                statement.name, "class", statement.lineno, _summary(statement), parameters
            )
            parts |= _called_names(statement)
        elif isinstance(statement, ast.FunctionDef):
            if any(isinstance(node, ast.Return) and node.value for node in ast.walk(statement)):
                parameters = _parameters(statement)
                found[statement.name] = Candidate(
                    statement.name, "function", statement.lineno, _summary(statement), parameters
                )
        elif isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call):
            name = ast.unparse(statement.targets[0])
            if name.isidentifier() and (name in _MODEL_NAMES or _called_names(statement.value) & found.keys()):
                found[name] = Candidate(name, "instance", statement.lineno, ast.unparse(statement.value), ())

    def unlikeliness(candidate: Candidate) -> tuple[bool, bool, int]:
        is_helper = candidate.kind == "function" and not candidate.name.startswith(("make", "build", "create", "get"))
        return candidate.name in parts, is_helper, -candidate.line

    return sorted(found.values(), key=unlikeliness)
