"""Remote signing before MinIO, which checks the signatures. The catalog is a mock."""

import pytest
from botocore.credentials import Credentials
from support import remote
from support.aws_signatures import sign_remotely
from support.mock_catalog import Catalog
from support.mock_server import Server
from support.store_tables import ids, write_catalog_table


@pytest.mark.parametrize("knows_region", [True, False])
def test_minio_accepts_what_the_catalog_signs(tool, server, tmp_path, knows_region):
    minio = server("s3")
    prefix = f"signed {knows_region}/a+ü=b"
    catalog = Catalog()
    catalog.add(("sales", "orders"), *write_catalog_table(tmp_path, f"{minio.root}/{prefix}"))
    minio.upload(tmp_path, prefix)
    config = {"s3.remote-signing-enabled": "true", "s3.endpoint": minio.url}
    catalog.vend = lambda: {
        "config": config | ({"s3.region": minio.region} if knows_region else {})
    }
    keys = Credentials(minio.key_id, minio.secret)
    catalog.sign = lambda request: sign_remotely(request, keys)
    with Server(catalog) as rest:
        arguments = tool, "sales.orders", {}, f"--catalog={rest.url}"
        assert ids(*arguments) == [0, 1, 2]
        keys.secret_key = "wrong"
        assert "SignatureDoesNotMatch" in remote.failure(*arguments)
