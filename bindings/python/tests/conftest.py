"""The tables that the tests share. `make test-python` puts the installed wheel on the path."""

import re
import shutil
from tempfile import TemporaryDirectory

import pyarrow.parquet
import pytest
import sample_tables
from sample_lake import write_lake
from support import offline
from support.mock_catalog import Catalog
from support.mock_server import Server
from support.mock_store import FolderStore, s3_error

# Before any test or library can start a process.
offline.enter()


@pytest.fixture(scope="session")
def sales(tmp_path_factory):
    """A Delta table of SALES, with a commit and a file for each day."""
    root = tmp_path_factory.mktemp("tables") / "sales"
    sample_tables.write_sales(root)
    return root


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """A Parquet file of MIXED, in small row groups."""
    path = tmp_path_factory.mktemp("tables") / "mixed.parquet"
    pyarrow.parquet.write_table(sample_tables.MIXED, path, row_group_size=20)
    return path


@pytest.fixture(scope="session")
def endless(tmp_path_factory):
    """A Delta table that names one large file so often that no test could read it all."""
    root = tmp_path_factory.mktemp("tables") / "endless"
    sample_tables.write_endless(root)
    return root


@pytest.fixture(scope="session")
def buckets(tmp_path_factory, sales):
    root = tmp_path_factory.mktemp("buckets")
    shutil.copytree(sales, root / "lake/sales")
    sample_tables.write_iceberg(root, sample_tables.SALES, "s3://lake/orders")
    return root


@pytest.fixture
def s3(buckets):
    """Serves s3://lake/sales to the key ids in its `keys`. `options` lead to it, without a key."""
    files = FolderStore(buckets)

    def handle(request):
        key = re.search(r"Credential=([^/]+)/", request.headers.get("authorization", ""))
        return files(request) if key and key[1] in server.keys else s3_error(403, "AccessDenied")

    with Server(handle) as server:
        server.keys = {"reader"}
        server.options = {"aws_endpoint_url": server.url, "aws_region": "us-east-1"}
        yield server


@pytest.fixture
def rest(buckets):
    """A REST catalog for the client id:hush. Its tables lie in `s3`, and it vends their key."""
    catalog = Catalog("id:hush")
    metadata = max(buckets.glob("lake/orders/metadata/*.metadata.json"))
    for name in ("shop", "orders"), ("shop", "v1.2", "orders"), ("staff", "orders"):
        catalog.add(name, f"s3://{metadata.relative_to(buckets)}", metadata)
    vended = {"s3.access-key-id": "reader", "s3.secret-access-key": "hush"}
    catalog.vend = lambda: {"config": vended}
    with Server(catalog) as server:
        yield server


@pytest.fixture(scope="session")
def lake(tmp_path_factory):
    """Catalogs of the same tables on disk. `lake.server` is the REST one."""
    written = write_lake(tmp_path_factory.mktemp("lake"))
    with Server(written.rest) as written.server:
        yield written


@pytest.fixture(scope="session")
def local_ray(tmp_path_factory):
    """Two workers on loopback, which call nobody."""
    home = tmp_path_factory.mktemp("home")
    # Without this file Ray asks the clouds' metadata services where it runs, even if it reports
    # no usage.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    # The paths of Ray's sockets must be short.
    with pytest.MonkeyPatch.context() as patch, TemporaryDirectory() as folder:
        patch.setenv("HOME", str(home))
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Despite its name, this keeps Ray to loopback on Linux too. It is read on import.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        import ray

        ray.init(
            address="local",
            num_cpus=2,
            include_dashboard=False,
            log_to_driver=False,
            object_store_memory=100 << 20,
            _node_ip_address="127.0.0.1",
            _temp_dir=folder,
        )
        try:
            assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
            yield
        finally:
            ray.shutdown()
