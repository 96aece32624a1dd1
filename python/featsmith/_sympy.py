"""Recipes as SymPy expressions, over real symbols that have the columns' names."""

import json
import operator
from typing import Any, NamedTuple

import sympy

from . import _core

OPERATORS: dict[str, Any] = {
    "negate": operator.neg,
    "square": lambda a: a**2,
    "cube": lambda a: a**3,
    "sqrt": sympy.sqrt,
    "log": sympy.log,
    "exp": sympy.exp,
    "abs": sympy.Abs,
    "plus": operator.add,
    "minus": operator.sub,
    "times": operator.mul,
    "div": operator.truediv,
    "min": sympy.Min,
    "max": sympy.Max,
}
UNDEFINED_WHERE: dict[str, Any] = {
    "sqrt": lambda a: a < 0,
    "log": lambda a: a <= 0,
    "div": lambda _, b: sympy.Eq(b, 0),
}


class Term(NamedTuple):
    """A value, and the condition under which it is undefined. Real numbers are never missing."""

    value: Any
    undefined: Any = sympy.false

    def replaced(self, value: Any) -> "Term":
        return Term(sympy.Piecewise((value, self.undefined), (self.value, True)))


def expressions(recipe: _core.Recipe, full: bool) -> list[Any]:
    """The expression of each output."""
    graph, names = json.loads(_core.graph_json(recipe)), recipe.inputs()
    terms: list[Term] = []
    for node in graph["nodes"]:
        operands = [terms[at] for at in node["operands"] if at is not None]
        terms.append(_term(node["operation"], operands, names, full))
    return [terms[at].value for at in graph["outputs"]]


def _term(operation: dict[str, Any], operands: list[Term], names: list[str], full: bool) -> Term:
    match operation["kind"], operation["value"]:
        case "load", column:
            return Term(sympy.Symbol(names[column], real=True))
        case "label", [column, condition]:
            wanted = condition.get("value")
            text = f"'{wanted}'" if isinstance(wanted, str) else json.dumps(wanted)
            return Term(sympy.Symbol(f"is({names[column]}; {text})", real=True))
        case "constant", value:
            return Term(_number(value))
        case (("unary" | "binary"), name):
            return _operator(name, operands)
        case "fill", [value, _] if full:
            return operands[0].replaced(_number(value))
        case "impute", value:
            return operands[0].replaced(_number(value))
        case "bound", [low, high] if full:
            held = sympy.Min(sympy.Max(operands[0].value, _number(low)), _number(high))
            return Term(held, operands[0].undefined)
        case "is", {"value": value}:
            holds = sympy.Eq(operands[0].value, _number(value))
            return Term(sympy.Piecewise((0, operands[0].undefined), (1, holds), (0, True)))
        case "is", _:
            return Term(sympy.Integer(0), operands[0].undefined).replaced(1)
    return operands[0]


def _operator(name: str, operands: list[Term]) -> Term:
    values = [operand.value for operand in operands]
    own = UNDEFINED_WHERE[name](*values) if name in UNDEFINED_WHERE else sympy.false
    undefined = sympy.Or(own, *(operand.undefined for operand in operands))
    # SymPy refuses to compare the complex infinity that such a value would be.
    return Term(
        sympy.Integer(0) if undefined is sympy.true else OPERATORS[name](*values), undefined
    )


def _number(value: float) -> Any:
    return (
        sympy.Integer(int(value))
        if value % 1 == 0 and abs(value) < 1e15
        else sympy.Float(value, 17)
    )
