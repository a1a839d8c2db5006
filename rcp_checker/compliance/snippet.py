"""The Python in a rule file, compiled once, and what can be told about it without running it.

A snippet sees the file's state as `s`, the event's value and metadata as `v`, and the event's line as `ll`.
Text from a log reaches it only as data in those three.
"""

import ast
import builtins
import functools
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

ENQUEUE, ALL_LINES = "enqueue_config", "loglines"
_PARAMETERS = ("s", "v", "ll", ENQUEUE, ALL_LINES)
_FILE_TEMPLATE = re.compile(r"\w[\w.]*/(?:[\w.-]|\{\})+")
_LINE_FIELDS = ("timestamp", "key", "value")


class UnknownConstructError(Exception):
    """A rule file says something whose meaning we do not know. The text completes "It has ..."."""


@dataclass(slots=True)
class LogLine:
    """An event, with the names by which rule files know it."""

    key: str | None
    timestamp: float | None
    value: dict[str, Any]
    lineno: int
    full_string: str = ""


def _is_integer(number: float) -> bool:
    return abs(number - round(number)) < 1e-5


def _operand(value: object) -> object:
    """Python would repeat a logged text that a rule multiplies, or format with it, and so could fill the memory."""
    if isinstance(value, str | list):
        raise TypeError("a number is needed")
    return value


_HELPERS = {"math": math, "is_integer": _is_integer, "_operand": _operand}


class Snippet(Struct, frozen=True, eq=False):
    """An expression or some statements."""

    text: str
    tree: ast.AST
    run: Callable[..., Any]
    """Takes `s`, `v` and `ll`, and for statements the function that enqueues a file and all of the log's lines."""
    names: frozenset[str]
    reads: tuple[str, ...]
    """The entries of `s` that it reads."""
    writes: tuple[str, ...]
    """The entries of `s` that it assigns."""


@functools.cache
def expression(text: str, given: tuple[str, ...] = ("s", "v", "ll")) -> Snippet:
    """`given` names the variables that the official checker provides at this place."""
    tree, nodes = _parse(text, "eval", given)
    value = _guarded(text, tree, "eval").body
    return _snippet(text, tree.body, nodes, [ast.copy_location(ast.Return(value), value)])


@functools.cache
def statements(text: str, given: tuple[str, ...] = ("s", "v", "ll", ENQUEUE)) -> Snippet:
    tree, nodes = _parse(text, "exec", given)
    return _snippet(text, tree, nodes, _guarded(text, tree, "exec").body)


def part(node: ast.expr) -> Snippet:
    """A part of an expression, such as the bound in a comparison, to be run alone."""
    return expression(ast.unparse(node))


def _parse(text: str, mode: str, given: tuple[str, ...]) -> tuple[Any, list[ast.AST]]:
    """The syntax tree, and all of its nodes."""
    try:
        tree = ast.parse(text.strip(), mode=mode)
    except (SyntaxError, ValueError) as error:
        raise UnknownConstructError(f"code that is not valid Python: {text.strip()[:80]}") from error
    nodes = list(ast.walk(tree))
    known = {*given, *_HELPERS, *vars(builtins), *filter(None, map(_bound_name, nodes))}
    for node in nodes:
        if isinstance(node, ast.Name) and node.id not in known:
            raise UnknownConstructError(f"the unknown name {node.id}")
        if isinstance(node, ast.Global | ast.Nonlocal | ast.Return | ast.Yield | ast.YieldFrom | ast.Await):
            raise UnknownConstructError(f"the statement `{ast.unparse(node)}`")
        if isinstance(node, ast.Attribute) and _is_name(node.value, "ll") and node.attr not in _LINE_FIELDS:
            raise UnknownConstructError(f"the unknown field ll.{node.attr}")
    return tree, nodes


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.FunctionDef(name=name):
            return name
        case ast.alias(name=name, asname=alias):
            return alias or name.partition(".")[0]
    return None


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _guarded(text: str, tree: ast.AST, mode: str) -> Any:
    """A tree like this one, in which logged values pass through `_operand` before `*` and `%`."""

    def guard(operand: ast.expr) -> ast.expr:
        logged = isinstance(operand, ast.Subscript)
        return ast.Call(ast.Name("_operand", ast.Load()), [operand], []) if logged else operand

    if "*" not in text and "%" not in text:
        return tree
    tree = ast.parse(text.strip(), mode=mode)
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Mod):
            node.left = guard(node.left)
            node.right = guard(node.right) if isinstance(node.op, ast.Mult) else node.right
    return ast.fix_missing_locations(tree)


def _snippet(text: str, tree: ast.AST, nodes: list[ast.AST], body: list[ast.stmt]) -> Snippet:
    """Calling a function is several times faster than `eval` with a fresh scope."""
    module = ast.parse(f"def rule({', '.join(f'{name}=None' for name in _PARAMETERS)}): pass")
    assert isinstance(module.body[0], ast.FunctionDef)
    module.body[0].body += body
    scope: dict[str, Any] = dict(_HELPERS)
    try:
        exec(compile(module, "<rule file>", "exec"), scope)
    except SyntaxError as error:
        raise UnknownConstructError(f"code that cannot run as a rule: {error.msg}") from error
    names = frozenset(node.id for node in nodes if isinstance(node, ast.Name))
    entries = [(name, node) for node in nodes if (name := state_entry(node))]
    writes = [name for name, node in entries if isinstance(getattr(node, "ctx", None), ast.Store)]
    reads = [name for name, node in entries if not isinstance(getattr(node, "ctx", None), ast.Store)]
    return Snippet(" ".join(text.split()), tree, scope["rule"], names, tuple(dict.fromkeys(reads)), tuple(writes))


def state_entry(node: ast.AST) -> str | None:
    """The name in `s['name']` or `s.get('name')`."""
    match node:
        case ast.Subscript(value=ast.Name(id="s"), slice=ast.Constant(value=str(name))):
            return name
        case ast.Call(func=ast.Attribute(value=ast.Name(id="s"), attr="get"), args=[ast.Constant(value=str(name)), *_]):
            return name
    return None


def enqueued_templates(snippet: Snippet) -> list[str]:
    """The names of the files that it may enqueue, with `{}` where a logged value goes.

    Only files that fit these are ever opened, so no logged value can lead anywhere else.
    """
    templates = []
    for node in ast.walk(snippet.tree):
        match node:
            case ast.Call(
                func=ast.Name(id=name),
                args=[ast.Constant(value=str(text)) | ast.Call(func=ast.Attribute(ast.Constant(str(text)), "format"))],
            ) if name == ENQUEUE and _FILE_TEMPLATE.fullmatch(text):
                templates.append(text)
    if len(templates) != sum(1 for _ in _uses(snippet, ENQUEUE)):
        raise UnknownConstructError(f"a use of {ENQUEUE} that does not spell out a ruleset's folder and a file's name")
    return templates


def keys_of_lines_read(snippet: Snippet) -> frozenset[str]:
    """The keys whose events a snippet picks out of the whole log. We keep only those for it.

    The known form is a loop over the lines with one `if line.key == KEY` inside. It may also add lines at the end.
    """
    keys, understood = set(), 0
    for node in ast.walk(snippet.tree):
        match node:
            case ast.For(iter=lines, body=[ast.If(test=test, orelse=[])]) if _is_name(lines, ALL_LINES):
                if key := _key_tested(test):
                    keys.add(key)
                    understood += 1
            case ast.Attribute(value=lines, attr="extend" | "append") if _is_name(lines, ALL_LINES):
                understood += 1
    if understood != sum(1 for _ in _uses(snippet, ALL_LINES)):
        raise UnknownConstructError(f"a use of {ALL_LINES} other than to pick out the events of one key")
    return frozenset(keys)


def _key_tested(test: ast.expr) -> str | None:
    match test:
        case ast.BoolOp(op=ast.And(), values=[first, *_]):
            return _key_tested(first)
        case ast.Compare(left=ast.Attribute(attr="key"), ops=[ast.Eq()], comparators=[ast.Constant(value=str(key))]):
            return key
    return None


def _uses(snippet: Snippet, name: str) -> Iterator[ast.AST]:
    return (node for node in ast.walk(snippet.tree) if _is_name(node, name))
