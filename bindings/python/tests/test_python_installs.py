"""The wheel, and pip's build of the committed sources, each in an environment of its own."""

import os
import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pyarrow as pa
import pytest
from sample_tables import HUDI, KEYS, ROOT, SALES, run_python, spark_answer, write_iceberg
from support.offline import dead_end
from support.remote import settings
from support.spark_answers import assert_same_rows, extract

import lakescan

# What every system that takes a manylinux wheel has.
PROMISED = re.compile(r"lib(c|m|dl|pthread|rt|resolv|z|gcc_s|stdc\+\+)\.so|ld-linux")
# The tests' own PYTHONPATH holds the package.
WITHOUT_PATH = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def the_wheel():
    (wheel,) = ROOT.glob("dist/lakescan-*.whl")
    return wheel


def install(source, folder):
    venv.create(folder / "env", symlinks=True)
    # pip builds under TMPDIR, with the objects that `make wheel` left in the compiler's cache.
    cache = {f"CMAKE_{language}_COMPILER_LAUNCHER": "ccache" for language in ("C", "CXX")}
    cache |= {"TMPDIR": str(folder), "CCACHE_BASEDIR": str(folder)}
    pip = [sys.executable, "-m", "pip", "--python", folder / "env/bin/python"]
    subprocess.run([*pip, "install", source], env=WITHOUT_PATH | cache, cwd=folder, check=True)
    return folder / "env"


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    return install(the_wheel(), tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    return install(f"git+{ROOT.as_uri()}", tmp_path_factory.mktemp("git"))


@pytest.fixture(params=["from_wheel", "from_git"])
def environment(request):
    return request.getfixturevalue(request.param)


def run_in(environment, program, *arguments):
    python = environment / "bin/python"
    return run_python(program, *arguments, python=python, env=WITHOUT_PATH, cwd=environment)


def tables(sales, folder):
    """Each format's table, and its rows."""
    yield "delta", sales, SALES
    yield "iceberg", write_iceberg(folder, SALES).metadata_location, SALES
    hudi = extract(HUDI, "event_time_v9", folder / "hudi")
    yield "hudi", hudi / "table", spark_answer(hudi, "latest")


READ = """
    import importlib.metadata, sys, lakescan
    assert [each.name for each in importlib.metadata.distributions()] == ["lakescan"]
    table = lakescan.open(sys.argv[1])
    print(table.format, table.scan().count(), *table.schema.names)
    assert table.history() and table.files() and table.scan().explain() and repr(table)
    try:
        table.scan().to_arrow()
    except ImportError as error:
        print(error)

    # Only now may it borrow pyarrow, to hand the rows over.
    sys.path.append(sys.argv[2])
    import pyarrow.ipc
    with pyarrow.ipc.new_file("rows.arrow", pyarrow.schema(table)) as file:
        file.write_table(pyarrow.table(table))
"""


def test_a_clean_environment_reads_each_format(environment, sales, tmp_path):
    for name, table, rows in tables(sales, tmp_path):
        assert run_in(environment, READ, table, Path(pa.__file__).parents[1]).splitlines() == [
            " ".join([name, str(len(rows)), *rows.column_names]),
            "to_arrow() needs the package pyarrow",
        ]
        assert_same_rows(pa.ipc.open_file(environment / "rows.arrow").read_all(), rows, name)


def test_the_package_and_its_command_read_from_s3(environment, s3):
    program = f"""
        import lakescan
        assert "libcurl" not in open("/proc/self/maps").read()
        table = lakescan.open("s3://lake/sales", options={s3.options | KEYS})
        print(table.scan([], "id < 5").count())
    """
    assert run_in(environment, program) == "5\n"
    command = [
        environment / "bin/lakescan",
        "count",
        "s3://lake/sales",
        *settings(s3.options | KEYS),
    ]
    assert subprocess.check_output(command, env=WITHOUT_PATH) == b"1000\n"


def test_the_wheel_loads_its_own_network_libraries(from_wheel, s3):
    program = f"""
        import lakescan
        lakescan.open("s3://lake/sales", options={s3.options | KEYS})
        print(open("/proc/self/maps").read())
    """
    loaded = set(re.findall(r"(\S+)/lib(curl|crypto|expat)\b", run_in(from_wheel, program)))
    (folder,) = from_wheel.glob("lib/*/site-packages/lakescan.libs")
    assert loaded == {(str(folder), name) for name in ("curl", "crypto", "expat")}


def test_the_wheel_loads_its_own_libraries_for_catalogs(from_wheel, tmp_path):
    uri = dead_end().replace("http", "postgresql")
    (tmp_path / ".pyiceberg.yaml").write_text(f"catalog:\n  lake:\n    uri: {uri}/lake\n")
    program = f"""
        import contextlib, os, lakescan
        os.environ["PYICEBERG_HOME"] = {str(tmp_path)!r}
        with contextlib.suppress(lakescan.Error):
            lakescan.Catalog("lake")
        print(open("/proc/self/maps").read())
    """
    loaded = set(re.findall(r"(\S+)/lib(pq|yaml)\b", run_in(from_wheel, program)))
    (folder,) = from_wheel.glob("lib/*/site-packages/lakescan.libs")
    assert loaded == {(str(folder), "pq"), (str(folder), "yaml")}


def test_the_command_comes_along(environment, sales):
    def run(*arguments):
        command = [environment / "bin/lakescan", *arguments]
        done = subprocess.run(command, env=WITHOUT_PATH, capture_output=True, text=True)
        return done.returncode, done.stdout

    assert run("read", sales, "--columns=id,city", "--where=id = 4") == (0, "id,city\n4,Zürich\n")
    assert run("--version") == (0, f"lakescan {lakescan.__version__}\n")
    assert run("read") == (2, "")


def test_the_wheel_is_small_and_self_contained(from_wheel):
    assert re.fullmatch(r"lakescan-[\d.]+-cp311-abi3-manylinux.*\.whl", the_wheel().name)
    assert the_wheel().stat().st_size < 15_000_000
    (package,) = from_wheel.glob("lib/*/site-packages/lakescan")
    for binary in package.rglob("*.so"):
        listing = subprocess.run(["ldd", binary], capture_output=True, text=True, check=True)
        needed = re.findall(r"(\S+) => (\S+)", listing.stdout)
        outside = [name for name, path in needed if not path.startswith(str(from_wheel))]
        assert outside
        assert all(PROMISED.match(name) for name in outside), outside


def test_an_engine_s_extra_brings_its_adapter(sales, tmp_path):
    venv.create(tmp_path, symlinks=True)
    # The engines themselves are borrowed, so that pip needs no index.
    (packages,) = tmp_path.glob("lib/*/site-packages")
    (packages / "engines.pth").write_text(str(Path(pa.__file__).parents[1]))
    pip = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        tmp_path / "bin/python",
        "install",
        "--no-index",
    ]
    wanted = ["--find-links", ROOT / "dist", "lakescan[duckdb,datafusion]"]
    subprocess.run([*pip, *wanted], env=WITHOUT_PATH, check=True)
    program = """
        import datafusion, lakescan, sys
        scan = lakescan.open(sys.argv[1]).scan()
        for engine in lakescan.connect_duckdb(), datafusion.SessionContext():
            lakescan.register(engine, "t", scan)
            print(engine.sql("SELECT id FROM t WHERE id % 2 = 0").to_arrow_table().num_rows)
        print(scan.explain()["duckdb"], scan.explain()["datafusion"], sep=", ")
    """
    assert run_in(tmp_path, program, sales) == "500\n500\nthrough the extension, table provider\n"


def test_a_build_from_the_sources_asks_for_no_adapter(from_git):
    program = "import importlib.metadata as m; print(*m.requires('lakescan'), sep='\\n')"
    required = run_in(from_git, program)
    assert 'extra == "duckdb"' in required
    assert "lakescan-" not in required


def test_importing_loads_no_other_package():
    program = """
        import sys
        before = set(sys.modules)
        import lakescan
        print(*{name.partition(".")[0] for name in sys.modules.keys() - before})
    """
    assert set(run_python(program).split()) - sys.stdlib_module_names == {"lakescan"}


def test_a_type_checker_sees_the_installed_types(from_wheel, tmp_path):
    assert {"lakescan/py.typed", "lakescan/_native.pyi"} < set(
        zipfile.ZipFile(the_wheel()).namelist()
    )
    program = "import lakescan\nrows: str = lakescan.open('t').scan(['a'], 'a > 1').count()"
    mypy = [sys.executable, "-m", "mypy", "--python-executable", from_wheel / "bin/python"]
    done = subprocess.run(
        [*mypy, "--strict", "-c", program],
        env=WITHOUT_PATH,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert re.findall(r":(\d+): error: .*\[(.+)\]", done.stdout) == [("2", "assignment")]
