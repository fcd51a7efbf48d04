"""The real servers, which `make test-stores` installs before it runs these tests."""

import contextlib
import functools

import pytest
from metastores import Glue, HiveMetastore
from servers import Azurite, FakeGcs, Minio, Seaweed, Unity


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Gives the server of a name once it is ready. All start together, which is quicker."""
    kinds = {"s3": Minio, "azure": Azurite, "gcs": FakeGcs, "catalog": Seaweed, "unity": Unity}
    kinds |= {"glue": Glue, "hive": HiveMetastore}
    started = {}
    with contextlib.ExitStack() as stack:
        for name, kind in kinds.items():
            started[name] = kind(tmp_path_factory.mktemp(name))
            stack.callback(started[name].stop)
        yield functools.cache(lambda name: started[name].wait())


@pytest.fixture(params=["s3", "azure", "gcs"])
def store(request, server):
    return server(request.param)
