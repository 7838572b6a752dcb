"""The agent's portable modules use nothing that Python 2.3 lacks."""

import ast

import pytest

from tests.studio import ROOT

LATER_SYNTAX = (
    *(ast.IfExp, ast.With, ast.GeneratorExp, ast.SetComp, ast.DictComp, ast.Set, ast.JoinedStr, ast.NamedExpr),
    *(ast.AnnAssign, ast.Nonlocal, ast.YieldFrom, ast.AsyncFunctionDef, ast.Match),
)
LATER_NAMES = {"set", "frozenset", "sorted", "reversed", "any", "all", "next", "bytes", "bytearray", "format", "print"}
LATER_ATTRIBUTES = {"partition", "rpartition", "rsplit", "format", "format_exc", "lexists", "relpath", "devnull"}
MODULES = set(
    ["agentbox", "binascii", "dummy_threading", "getopt", "os", "random", "re", "shutil", "signal", "socket", "stat", "struct", "sys", "threading", "time", "traceback", "typing"]
)


def anachronisms(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case (
                ast.FunctionDef(decorator_list=[_, *_])
                | ast.ClassDef(decorator_list=[_, *_])
                | ast.arguments(kwonlyargs=[_, *_])
                | ast.arg(annotation=ast.expr())
                | ast.ExceptHandler(name=str())
                | ast.Try(handlers=[_, *_], finalbody=[_, *_])
                | ast.Raise(cause=ast.expr())
                | ast.Constant(value=bytes())
            ):
                yield node
            case ast.Name(id=name) if name in LATER_NAMES:
                yield node
            case ast.Attribute(attr=name) if name in LATER_ATTRIBUTES:
                yield node
            case ast.Import(names=names) if {each.name for each in names} - MODULES:
                yield node
            case ast.ImportFrom(module=module) if module.partition(".")[0] not in MODULES:
                yield node
            case _ if isinstance(node, LATER_SYNTAX):
                yield node


@pytest.mark.parametrize("path", sorted(ROOT.glob("agentbox/*.py")), ids=lambda path: path.name)
def test_the_core_is_in_the_old_dialect(path):
    assert [ast.unparse(node) for node in anachronisms(path.read_text())] == []


@pytest.mark.parametrize("source", ["a if b else c", "try: a\nexcept E as e: b", "b'a'", "sorted(a)", "import json"])
def test_later_python_is_noticed(source):
    assert list(anachronisms(source))
