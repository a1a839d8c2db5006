"""Recognise the simple forms of a check, so that they can be put into words and solved for the value that they want."""

import ast

from msgspec import Struct

from rcp_checker.compliance.snippet import Snippet, part

_RELATIONS: dict[type[ast.cmpop], str] = {
    ast.Eq: "be",
    ast.NotEq: "not be",
    ast.Gt: "be more than",
    ast.GtE: "be at least",
    ast.Lt: "be less than",
    ast.LtE: "be at most",
    ast.In: "be one of",
}
_MIRRORED: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Gt: ast.Lt, ast.GtE: ast.LtE}


class Demand(Struct, frozen=True):
    """Something that an event holds must stand in a relation to a bound, which does not depend on that event."""

    subject: Snippet
    field: str | None
    """The subject's name within the metadata or the value. It is None for the value itself."""
    relation: str
    """Completes "it must ...", before the bound."""
    bound: Snippet

    @property
    def fixes_value(self) -> bool:
        return self.field is None and self.relation == "be"


class TimeLimit(Struct, frozen=True):
    """An event must come less than `allowed` milliseconds after the time `started`."""

    started: Snippet
    allowed: Snippet


def conditions(node: ast.AST) -> list[ast.expr]:
    """The parts of a check that must all hold, in the order in which Python tests them."""
    assert isinstance(node, ast.expr)
    match node:
        case ast.BoolOp(op=ast.And(), values=values):
            return [each for value in values for each in conditions(value)]
        case ast.Compare(left=left, ops=ops, comparators=rest) if len(ops) > 1:
            return [ast.Compare(one, [op], [other]) for one, op, other in zip([left, *rest], ops, rest, strict=False)]
    return [node]


def demand(node: ast.expr) -> Demand | None:
    match node:
        case ast.Compare(ast.Call(ast.Name("abs"), [ast.BinOp(subject, ast.Sub(), bound)]), [ast.Lt() | ast.LtE()], _):
            return _demand(subject, "be", bound)
        case ast.Call(ast.Attribute(ast.Name("math"), "isclose"), [subject, bound]):
            return _demand(subject, "be", bound)
        case ast.Compare(ast.BinOp(subject, ast.Mult(), ast.Constant() as factor), [ast.Eq()], [product]):
            return _demand(subject, "be", ast.BinOp(product, ast.Div(), factor))
        case ast.Compare(ast.BinOp(subject, ast.Mod(), step), [ast.Eq()], [ast.Constant(0)]):
            return _demand(subject, "be a multiple of", step)
        case ast.Call(ast.Name("is_integer"), [ast.BinOp(subject, ast.Div(), step)]):
            return _demand(subject, "be a multiple of", step)
        case ast.Compare(left, [op], [right]) if type(op) in _RELATIONS:
            mirrored = _MIRRORED.get(type(op))
            return _demand(left, _RELATIONS[type(op)], right) or (
                _demand(right, _RELATIONS[mirrored], left) if mirrored else None
            )
    return None


def _demand(subject: ast.expr, relation: str, bound: ast.expr) -> Demand | None:
    match subject:
        case ast.Call(ast.Name("int"), [inner]):
            return _demand(inner, relation, bound)
        case ast.Subscript(ast.Subscript(ast.Name("v")), ast.Constant(str(name))):
            field: str | None = name
        case _ if is_value(subject):
            field = None
        case _:
            return None
    return None if part(bound).names & {"v", "ll"} else Demand(part(subject), field, relation, part(bound))


def is_value(node: ast.expr) -> bool:
    return ast.unparse(node) == "v['value']"


def wanted_fields(node: ast.expr) -> tuple[str, list[str]] | None:
    """For a check that one of some names is in the metadata or the value: which of the two, and the names."""
    match node:
        case ast.Compare(ast.Constant(str(name)), [ast.In()], [ast.Subscript(ast.Name("v"), ast.Constant(str(place)))]):
            return place, [name]
        case ast.BinOp(left, ast.BitOr(), right) | ast.BoolOp(ast.Or(), [left, right]):
            one, other = wanted_fields(left), wanted_fields(right)
            return (one[0], one[1] + other[1]) if one and other and one[0] == other[0] else None
    return None


def time_limit(node: ast.AST) -> TimeLimit | None:
    match node:
        case ast.Compare(ast.BinOp(ast.Attribute(ast.Name("ll"), "timestamp"), ast.Sub(), start), [ast.Lt()], [limit]):
            return TimeLimit(part(start), part(limit))
    return None
