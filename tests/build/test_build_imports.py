"""The Python package's modules import each other in one direction only."""

import ast
from graphlib import CycleError, TopologicalSorter

import pytest
from build_support import ROOT


def imports_in(path):
    """Wherever they stand: in a function, or under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path}:{node.lineno}: the import is relative"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def import_order(package):
    paths = {
        path.relative_to(package.parent).with_suffix("").parts: path
        for path in [*package.rglob("*.py"), *package.rglob("*.pyi")]
    }
    modules = {".".join(parts).removesuffix(".__init__"): path for parts, path in paths.items()}

    def module_of(name):
        while name and name not in modules:
            name = name.rpartition(".")[0]
        return name

    graph = {name: set(map(module_of, imports_in(path))) - {""} for name, path in modules.items()}
    return list(TopologicalSorter(graph).static_order())


def test_the_package_has_no_import_circle():
    order = import_order(ROOT / "bindings/python/src/lakescan")
    assert order.index("lakescan._native") < order.index("lakescan._scan") < order.index("lakescan")


@pytest.mark.parametrize(
    "text",
    [
        "import shop.a",
        "from shop import a",
        "from shop import Thing",
        "def late():\n    from shop.a import Thing",
        "if TYPE_CHECKING:\n    from shop.a import Thing",
    ],
)
def test_a_circle_is_found(tmp_path, text):
    package = tmp_path / "shop"
    package.mkdir()
    (package / "__init__.py").write_text("from shop.a import Thing")
    (package / "a.py").write_text("from shop import b")
    (package / "b.py").write_text(text)
    with pytest.raises(CycleError):
        import_order(package)
