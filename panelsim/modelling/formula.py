"""Formulas as text: Python arithmetic, a few functions, and ingredient names, in backticks if need be."""

import ast
import keyword
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.table import Scale
from panelsim.runtime.errors import InputError

NEAR_ZERO = 0.001  # where gplearn's protected operators give way


def _divide(above: Any, below: Any) -> Any:
    safe = np.abs(below) > NEAR_ZERO
    return np.where(safe, above / np.where(safe, below, 1), 1.0)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "clip": np.clip,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
    "log": lambda x: np.log(np.maximum(x, 1e-9)),
    "peak": lambda x, best, width: np.exp(-(((x - best) / width) ** 2) / 2),
    "rise": lambda x, threshold, width: (1 + np.tanh((x - threshold) / width)) / 2,
    "fall": lambda x, threshold, width: (1 - np.tanh((x - threshold) / width)) / 2,
    "div": _divide,
    "sqrt": lambda x: np.sqrt(np.abs(x)),
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
}
_QUOTED = re.compile(r"`((?:[^`]|``)*)`")


def quote(name: str) -> str:
    """An ingredient's name as it stands in a formula."""
    if name.isascii() and name.isidentifier() and not keyword.iskeyword(name) and name not in FUNCTIONS:
        return name
    return "`" + name.replace("`", "``") + "`"


def decimals_for(precision: float) -> int:
    """The decimal places that resolve steps of `precision`."""
    return -math.floor(math.log10(precision))


def number(value: float) -> str:
    return f"{value + 0.0:.15g}"


def signed(value: float) -> str:
    """A number that continues a sum."""
    return f" - {number(-value)}" if value < 0 else f" + {number(value)}"


def clipped(formula: str, scale: Scale) -> str:
    return f"clip({formula}, {number(scale.low)}, {number(scale.high)})"


def evaluate_formula(formula: str, recipes: pd.DataFrame | Mapping[str, Any]) -> NDArray[np.float64]:
    """The value of a printed formula at each recipe. The text is parsed, never run."""
    columns = {str(name): column for name, column in recipes.items()}
    # Python's parser does the work, once each quoted name has become a string literal.
    source = _QUOTED.sub(lambda quoted: repr(quoted[1].replace("``", "`")), formula)
    try:
        with np.errstate(all="ignore"):
            value = _value(ast.parse(source.strip(), mode="eval").body, columns)
    except SyntaxError, TypeError, RecursionError:
        raise InputError(f"{formula[:60]!r} is not a formula. Copy it whole from formulas.csv.") from None
    return value + np.zeros(np.shape(next(iter(columns.values()))))


def _value(node: ast.expr, columns: Mapping[str, Any]) -> Any:
    match node:
        case ast.Constant(str(name)) | ast.Name(name):
            if name not in columns:
                raise InputError(f"The formula uses {name!r}, which the recipes lack. Add that column.")
            return np.asarray(columns[name], float)
        case ast.Constant(int(value) | float(value)):
            return float(value)
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, columns)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_value(left, columns), _value(right, columns))
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            return FUNCTIONS[name](*(_value(argument, columns) for argument in arguments))
    raise SyntaxError
