"""A build without a table format holds nothing of it, and still reads the rest."""

import shutil
import subprocess

import deltalake
import pyarrow
import pyarrow.parquet
import pytest
from build_support import ROOT, output_of, symbols
from support.offline import dead_end

PRODUCTS = ["liblakescan.so", "liblakescan.a", "lakescan"]
FORMATS = {"delta", "hudi", "iceberg"}
# By the format that is kept beside it: the option, and its name in the symbols.
STORES = {"delta": ("S3", "s3"), "hudi": ("AZURE", "azure"), "iceberg": ("GCS", "gcs")}
# Likewise, the format beside which each catalog is kept. Two of them need no HTTP client.
CATALOGS = {"glue": {"delta"}, "unity": {"delta"}, "rest": {"iceberg"}, "hive": set(), "sql": set()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fewer-formats")


@pytest.fixture(scope="module", params=["delta", "hudi", "iceberg", "none"])
def kept(request, folder):
    """Rebuilds the one folder with these formats, which recompiles little."""
    formats = FORMATS & {request.param}
    options = [
        f"-DLAKESCAN_{name.upper()}={'ON' if name in formats else 'OFF'}" for name in FORMATS
    ]
    for name, (option, _) in STORES.items():
        options.append(f"-DLAKESCAN_{option}={'ON' if name in formats else 'OFF'}")
    for name, beside in CATALOGS.items():
        options.append(f"-DLAKESCAN_{name.upper()}={'ON' if beside == formats else 'OFF'}")
    options.append("-DLAKESCAN_HTTP=OFF")
    options.append(f"-DLAKESCAN_FOLDER={'OFF' if 'delta' in formats else 'ON'}")
    # This build type has no flags, so nothing is optimized and compiling is quick.
    output_of(ROOT / "scripts/compile", folder, *options, "-DCMAKE_BUILD_TYPE=None")
    return formats


def formats_in(path):
    # Parquet's DELTA_* encodings have nothing to do with the table format.
    names = symbols(path)
    assert "lakescan_table_open" in names
    return {kind for kind in FORMATS for name in names if name.startswith(f"ls_{kind}_")}


@pytest.mark.parametrize("product", PRODUCTS)
def test_holds_the_symbols_of_its_formats_only(build, folder, kept, product):
    assert formats_in(build / product) == FORMATS
    assert formats_in(folder / product) == kept


def test_only_table_formats_need_croaring(folder, kept):
    needed = output_of("readelf", "--dynamic", folder / "liblakescan.so")
    assert ("libroaring" in needed) == bool(kept)


@pytest.mark.usefixtures("kept")
def test_still_reads_parquet(folder, tmp_path):
    path = tmp_path / "rows.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"id": [1, 2, 3], "name": ["a", "b", "c"]}), path)
    printed = output_of(folder / "lakescan", "read", path, "--where", "id > 1")
    assert printed == "id,name\n2,b\n3,c\n"


@pytest.mark.usefixtures("kept")
def test_knows_the_settings_of_all_formats(folder, tmp_path):
    path = tmp_path / "rows.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"id": [1]}), path)
    command = [folder / "lakescan", "read", path]
    assert output_of(*command, "--guess-latest") == "id\n1\n"
    result = subprocess.run([*command, "--read-optimized"], capture_output=True)
    assert b"read_optimized applies only to a table format that merges" in result.stderr


def test_reads_a_delta_table_only_with_delta(folder, kept, tmp_path):
    deltalake.write_deltalake(tmp_path, pyarrow.table({"id": [1]}))
    result = subprocess.run([folder / "lakescan", "read", tmp_path], capture_output=True)
    assert (result.returncode, result.stdout) == ((0, b"id\n1\n") if "delta" in kept else (1, b""))


def test_reads_plain_files_only_with_folder_and_never_those_of_a_table(folder, kept, tmp_path):
    def read():
        return subprocess.run([folder / "lakescan", "read", tmp_path], capture_output=True)

    pyarrow.parquet.write_table(pyarrow.table({"id": [1]}), tmp_path / "rows.parquet")
    assert ("ls_folder_format" in symbols(folder / "lakescan")) == ("delta" not in kept)
    assert b"LAKESCAN_FOLDER" in read().stderr if "delta" in kept else read().stdout == b"id\n1\n"
    for marker in ("_delta_log/x", ".hoodie/x", "metadata/v1.metadata.json"):
        (tmp_path / marker).parent.mkdir()
        (tmp_path / marker).touch()
        assert read().returncode == 1
        shutil.rmtree((tmp_path / marker).parent)


def test_holds_its_stores_only(folder, kept):
    names = symbols(folder / "lakescan")
    clouds = {name for name in names if name.startswith("ls_") and name.endswith("_cloud")}
    assert clouds == {f"ls_{STORES[name][1]}_cloud" for name in kept}
    assert ("ls_curl_load" in names) == bool(kept)
    result = subprocess.run([folder / "lakescan", "read", dead_end()], capture_output=True)
    assert b"without LAKESCAN_HTTP" in result.stderr


def test_holds_its_catalogs_only(folder, kept):
    names = symbols(folder / "lakescan")
    for name, beside in CATALOGS.items():
        assert (f"ls_{name}_catalog" in names) == (beside == kept)
        if beside != kept:
            command = [
                folder / "lakescan",
                "tables",
                f"--catalog={dead_end()}",
                f"--set=type={name}",
            ]
            result = subprocess.run(command, capture_output=True, text=True)
            assert f"without LAKESCAN_{name.upper()}" in result.stderr
