"""A digest of the code that computes results. Saved work is reused only while it stays the same."""

import ast
import functools
import hashlib
import re
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ("numpy", "scipy", "pandas", "numba", "mesa", "scikit-learn", "gplearn")
# No replicate runs these folders, files and methods.
OTHER_FOLDERS = {"app", "cli", "report", "calibration", "decision"}
PRESENTING_FILES = {"sentences.py", "plots.py", "report.py", "command.py"}
PRESENTING_METHODS = {"answer", "plot"}
TWO_WORDS = re.compile(r"[A-Za-z]{2}\W? \W?[A-Za-z]{2}")


@functools.cache
def engine_version(package: Path = PACKAGE) -> str:
    """Of the syntax, less comments and wording, and of the versions of the libraries under it."""
    parts = list(map(version, LIBRARIES))
    for name in sorted(file.relative_to(package).parts for file in package.rglob("*.py")):
        if name[0] not in OTHER_FOLDERS and name[-1] not in PRESENTING_FILES:
            _syntax([name, ast.parse(package.joinpath(*name).read_bytes())], parts)
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _syntax(node: object, parts: list[str], is_used: bool = False) -> None:
    """Text that `is_used`, by being compared or looked up, is no mere wording."""
    if type(node) is list:
        for each in node:
            if not _only_presents(each):
                _syntax(each, parts, is_used)
        parts.append("]")
    elif not isinstance(node, ast.AST):
        parts.append(repr(node))
    elif type(node) is ast.Raise:
        _syntax(["raise", getattr(node.exc, "func", node.exc)], parts)
    elif is_used or type(node) not in (ast.Constant, ast.JoinedStr) or not _is_wording(node):
        parts.append(type(node).__name__)
        is_used = is_used or type(node) in (ast.Compare, ast.Subscript, ast.MatchValue)
        for name in node._fields:
            if name != "ctx":
                _syntax(getattr(node, name), parts, is_used)


def _only_presents(node: object) -> bool:
    """A docstring, or a result's own answer or plot. An assessor's `answer` takes a value, and computes."""
    if isinstance(node, ast.FunctionDef):
        return node.name in PRESENTING_METHODS and [each.arg for each in node.args.args] == ["self"]
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_wording(node: ast.AST) -> bool:
    """Text of two words or more."""
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    texts = [part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)]
    return bool(texts and TWO_WORDS.search("value".join(texts)))
