"""No build uses what its Python lacks. The oldest Pythons cannot be had, so this goes by the syntax tree."""

import ast
import re
import subprocess

import pytest

from reconciler.guest import builds
from tests.agentbox import supplies
from tests.studio import ROOT

LATER_SYNTAX = (
    *(ast.IfExp, ast.With, ast.GeneratorExp, ast.SetComp, ast.DictComp, ast.Set, ast.JoinedStr, ast.NamedExpr),
    *(ast.AnnAssign, ast.Nonlocal, ast.Yield, ast.YieldFrom, ast.AsyncFunctionDef, ast.Match, ast.MatMult),
)
LATER_SPELLING = re.compile(r"^ *(from \S+ import \(|class \w+\(\):)|\b0[ob]\d|\b\d+_\d|[(,]\s*\*+[\w.]+,\s*\)", re.M)
LATER_NAMES = {
    "2.5": {"next", "bytes", "bytearray", "format", "print", "bin", "memoryview", "FileNotFoundError", "exec"},
    "2.3": {"set", "frozenset", "sorted", "reversed", "any", "all", "BaseException"},
}
LATER_ATTRIBUTES = {
    "2.5": {"format", "relpath", "is_set", "is_alive", "create_connection", "total_seconds", "casefold", "bit_length"},
    "2.3": {"partition", "rpartition", "rsplit", "format_exc", "lexists", "devnull", "urandom", "getsid", "Struct"},
}
EVERYWHERE = """agentbox typing binascii calendar dummy_threading errno getopt glob os random re select shutil socket
    stat struct sys threading time traceback unicodedata"""
NEEDS = {
    builds.MAINS["macos-9"]: ("2.3", "aetools Carbon findertools gestalt macfs MacOS macostools"),
    "agentbox.classic.install": ("2.3", "Carbon findertools gestalt macfs MacOS macostools"),
    builds.MAINS["macosx"]: ("2.3", "fcntl pwd signal"),
    builds.MAINS["windows-98"]: ("2.5", "ctypes"),
    "agentbox.windows.install": ("2.5", "ctypes"),
}
"""Each program's oldest Python, and the further modules that it has there."""


def anachronisms(source, version="2.3", modules=""):
    lacking = [each for each in LATER_NAMES if each >= version]
    known = {*EVERYWHERE.split(), *modules.split()}
    yield from (found[0] for found in LATER_SPELLING.finditer(source))
    for node in ast.walk(ast.parse(source)):
        match node:
            case (
                ast.FunctionDef(decorator_list=[_, *_])
                | ast.FunctionDef(returns=ast.expr())
                | ast.ClassDef(decorator_list=[_, *_])
                | ast.arguments(kwonlyargs=[_, *_])
                | ast.arg(annotation=ast.expr())
                | ast.ExceptHandler(name=str())
                | ast.Try(handlers=[_, *_], finalbody=[_, *_])
                | ast.Raise(cause=ast.expr())
                | ast.Constant(value=bytes())
                | ast.ImportFrom(level=1 | 2)
                | ast.Call(args=[*_, ast.Starred()], keywords=[ast.keyword(arg=str()), *_])
                | ast.Call(args=[*_, ast.Starred(), _])
                | ast.Call(func=ast.Attribute(attr="startswith" | "endswith"), args=[ast.Tuple()])
                | ast.keyword(arg="key" | "reverse" | "exist_ok" | "encoding" | "errors" | "daemon" | "maxsplit")
            ):
                is_later = True
            case ast.List(elts=items) | ast.Tuple(elts=items):
                is_later = any(isinstance(each, ast.Starred) for each in items)
            case ast.Dict(keys=keys):
                is_later = None in keys
            case ast.Name(id=name):
                is_later = any(name in LATER_NAMES[each] for each in lacking)
            case ast.Attribute(attr=name):
                is_later = any(name in LATER_ATTRIBUTES[each] for each in lacking)
            case ast.Import(names=names):
                is_later = not known.issuperset(each.name for each in names)
            case ast.ImportFrom(module=module):
                is_later = module.partition(".")[0] not in known
            case _:
                is_later = isinstance(node, LATER_SYNTAX)
        if is_later:
            yield ast.unparse(node)


@pytest.mark.parametrize("main", NEEDS)
def test_a_build_has_nothing_that_its_python_lacks(main):
    sources = builds.modules(main) | {"the loader": builds.installer(main)[-len(builds.TAIL) :]}
    assert [(name, each) for name in sources for each in anachronisms(sources[name], *NEEDS[main])] == []


@pytest.mark.parametrize(
    "source",
    [
        *("a if b else c", "try: a\nexcept E as e: b", "b'a'", "sorted(a)", "import json", "from os import (a, b)"),
        *("0o7", "f(*a, b=1)", "f(*a,)", "[*a]", "a.sort(key=b)", "a.startswith((b, c))", "a.rsplit()"),
    ],
)
def test_later_python_is_noticed(source):
    assert list(anachronisms(source))


@pytest.mark.full
def test_python_2_6_compiles_every_module():
    check = "import sys\nfor path in sys.argv[1:]: compile(open(path).read(), path, 'exec')"
    done = subprocess.run([supplies.cpython("2.6"), "-c", check, *ROOT.glob("agentbox/**/*.py")], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
