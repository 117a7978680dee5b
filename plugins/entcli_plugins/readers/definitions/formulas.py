"""Formulas typed by the user. simpleeval walks their syntax, and here knows only arithmetic."""

import ast
from typing import Any

import numpy as np

from entcli import Array, UsageError

_OPERATORS = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
_FUNCTIONS = ("abs", "exp", "log", "log2", "log10", "sqrt", "sin", "cos", "tan", "sinh", "cosh",
              "tanh", "floor", "ceil", "sign", "minimum", "maximum", "where")  # fmt: skip
_NODES = (ast.Name, ast.Constant, ast.UnaryOp, ast.BinOp, ast.Compare, ast.Call)


def evaluate(formula: str, option: str, name: str, values: Array) -> Array:
    """A formula in one variable, at each of its values."""
    from simpleeval import InvalidExpression, SimpleEval

    evaluator = SimpleEval(
        {node: _force_floats(operator) for node, operator in _OPERATORS.items()},
        {function: _force_floats(getattr(np, function)) for function in _FUNCTIONS},
        {name: values, "pi": np.pi, "e": np.e},
    )
    evaluator.nodes = {node: evaluator.nodes[node] for node in _NODES}
    try:
        tree = ast.parse(formula.replace("^", "**").strip(), mode="eval").body
        with np.errstate(all="ignore"):
            result = np.broadcast_to(np.asarray(evaluator.eval(formula, tree), float), values.shape)
    except (InvalidExpression, SyntaxError, TypeError, ValueError, OverflowError, RecursionError):
        raise UsageError(
            f"{option}: {formula[:60]!r} is no formula in {name}; use numbers, + - * / **, "
            f"single comparisons and {', '.join(_FUNCTIONS)}"
        ) from None
    if not np.isfinite(result).all():
        where = values[~np.isfinite(result)].flat[0]
        raise UsageError(f"{option}: {formula[:60]!r} has no value at {name} = {where:g}")
    return result


def _force_floats(function: Any) -> Any:
    """Floats cannot grow without bound as integers can, and copies cannot be written over."""
    return lambda *arguments: function(*(np.array(each, float) for each in arguments))
