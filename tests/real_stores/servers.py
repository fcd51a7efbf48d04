"""Real servers on loopback, with telemetry off, and how to fill them."""

import contextlib
import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import boto3
import requests
from azure.storage.blob import BlobServiceClient
from botocore.config import Config
from support import offline

PATIENCE_SECONDS = 120
BUCKET = "lake"


def free_ports(count):
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for reserved in sockets:
            reserved.bind(("127.0.0.1", 0))
        return [reserved.getsockname()[1] for reserved in sockets]


def s3_client(service, url, key_id, secret, region):
    config = Config(retries={"max_attempts": 1}, s3={"addressing_style": "path"})
    return boto3.client(
        service,
        endpoint_url=url,
        aws_access_key_id=key_id,
        aws_secret_access_key=secret,
        region_name=region,
        config=config,
    )


class Process:
    """Starts at once. `wait` returns when `prepare` has succeeded."""

    def __init__(self, folder, program, *arguments, **variables):
        folder.mkdir(exist_ok=True)
        self.log = folder / "server.log"
        # Should it want to call home after all, it gets no further than this.
        proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY"], offline.dead_end())
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [Path(os.environ["STORE_SERVERS"], program), *map(str, arguments)],
                cwd=folder,
                env=os.environ | proxies | {"NO_PROXY": "127.0.0.1", "HOME": folder} | variables,
                stdout=log,
                stderr=log,
            )

    def wait(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                self.prepare()
                return self
            except Exception as error:
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(self.log.read_text()[-3000:]) from error
                time.sleep(0.1)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def upload(self, folder, prefix):
        """Copies the files in `folder`, and returns where they now are."""
        paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".crc"]
        keys = [f"{prefix}/{path.relative_to(folder)}" for path in paths]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda key, path: self.put(key, path.read_bytes()), keys, paths))
        return f"{self.root}/{prefix}"


class Minio(Process):
    root = f"s3://{BUCKET}"
    key_id, secret, region = "minio-user", "minio/secret+key", "eu-west-3"

    def __init__(self, folder):
        [port] = free_ports(1)
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(
            folder,
            "conda/bin/minio",
            *["server", "--quiet", f"--address=127.0.0.1:{port}", "data"],
            MINIO_ROOT_USER=self.key_id,
            MINIO_ROOT_PASSWORD=self.secret,
            MINIO_SITE_REGION=self.region,
            MINIO_UPDATE="off",
            MINIO_BROWSER="off",
            MINIO_CALLHOME_ENABLE="off",
        )
        self.client = s3_client("s3", self.url, self.key_id, self.secret, self.region)

    def prepare(self):
        self.client.create_bucket(Bucket=BUCKET)

    def put(self, key, content):
        self.client.put_object(Bucket=BUCKET, Key=key, Body=content)

    def settings(self, url=None):
        return {
            "AWS_ENDPOINT_URL": url or self.url,
            "AWS_ACCESS_KEY_ID": self.key_id,
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_REGION": self.region,
        }


class Azurite(Process):
    account, key = "lakeaccount", "YXp1cml0ZS10ZXN0LWtleQ=="
    root = f"abfss://{BUCKET}@{account}.dfs.core.windows.net"

    def __init__(self, folder):
        [port] = free_ports(1)
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(
            folder,
            "npm/node_modules/.bin/azurite-blob",
            *["--blobHost", "127.0.0.1", "--blobPort", port, "--silent", "--disableTelemetry"],
            *["--inMemoryPersistence", "--skipApiVersionCheck"],
            AZURITE_ACCOUNTS=f"{self.account}:{self.key}",
            APPLICATION_INSIGHTS_NO_STATSBEAT="true",
        )
        credential = {"account_name": self.account, "account_key": self.key}
        self.service = BlobServiceClient(f"{self.url}/{self.account}", credential, retry_total=0)

    def prepare(self):
        self.service.create_container(BUCKET)

    def put(self, key, content):
        self.service.get_blob_client(BUCKET, key).upload_blob(content, overwrite=True)

    def settings(self, url=None):
        return {
            "azure_storage_endpoint": f"{url or self.url}/{self.account}",
            "azure_storage_account_name": self.account,
            "azure_storage_account_key": self.key,
        }


class FakeGcs(Process):
    root = f"gs://{BUCKET}"

    def __init__(self, folder):
        [port] = free_ports(1)
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(
            folder,
            "gobin/fake-gcs-server",
            *["-scheme=http", "-host=127.0.0.1", f"-port={port}", "-backend=memory"],
            *[f"-external-url={self.url}", f"-public-host=127.0.0.1:{port}", "-log-level=error"],
        )

    def prepare(self):
        requests.post(f"{self.url}/storage/v1/b", json={"name": BUCKET}).raise_for_status()

    def put(self, key, content):
        url = f"{self.url}/upload/storage/v1/b/{BUCKET}/o?uploadType=media&name={quote(key, '')}"
        requests.post(url, content).raise_for_status()

    def settings(self, url=None):
        return {"gcs.service.host": url or self.url, "gcs.oauth2.token": "unchecked"}


class Seaweed(Process):
    """SeaweedFS, for its Iceberg REST catalog, which has no OAuth 2, over its own S3."""

    key_id, secret, region = "weed-user", "weed-secret", "us-east-1"
    bucket = "warehouse"

    def __init__(self, folder):
        names = [
            f"{part}.port{end}"
            for part in ("master", "volume", "filer", "s3")
            for end in ("", ".grpc")
        ]
        ports = dict(zip([*names, "s3.port.iceberg"], free_ports(9), strict=True))
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        self.catalog_url = f"http://127.0.0.1:{ports['s3.port.iceberg']}"
        super().__init__(
            folder,
            "conda/bin/weed",
            *["server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"],
            *["-master.peers=none", "-master.volumeSizeLimitMB=16", "-volume.max=64"],
            *["-s3", "-s3.ip.bind=127.0.0.1"],
            *[f"-{name}={port}" for name, port in ports.items()],
            AWS_ACCESS_KEY_ID=self.key_id,
            AWS_SECRET_ACCESS_KEY=self.secret,
        )

    def prepare(self):
        client = s3_client("s3tables", self.url, self.key_id, self.secret, self.region)
        client.create_table_bucket(name=self.bucket)

    def settings(self):
        """In pyiceberg's names, for it and for us."""
        return {
            "s3.endpoint": self.url,
            "s3.access-key-id": self.key_id,
            "s3.secret-access-key": self.secret,
            "s3.region": self.region,
            "warehouse": f"s3://{self.bucket}/",
        }


class Unity(Process):
    """Unity Catalog, with its database in memory. It vends fixed keys for s3://vending."""

    def __init__(self, folder):
        [port] = free_ports(1)
        self.url = f"http://127.0.0.1:{port}"
        (settings := folder / "etc/conf").mkdir(parents=True)
        (settings / "server.properties").write_text(
            "server.authorization=disable\n"
            "s3.bucketPath.0=s3://vending\n"
            "s3.accessKey.0=unity-key\n"
            "s3.secretKey.0=unity-secret\n"
            "s3.sessionToken.0=unity-session\n"
        )
        (settings / "hibernate.properties").write_text(
            "hibernate.connection.driver_class=org.h2.Driver\n"
            "hibernate.connection.url=jdbc:h2:mem:unity;DB_CLOSE_DELAY=-1\n"
            "hibernate.hbm2ddl.auto=update\n"
        )
        super().__init__(
            folder,
            shutil.which("java"),
            *["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"],
            *["-cp", Path(os.environ["STORE_SERVERS"], "unity/*")],
            *[Path(__file__).with_name("UnityServer.java"), port],
        )

    def prepare(self):
        requests.get(f"{self.url}/api/2.1/unity-catalog/catalogs").raise_for_status()

    def post(self, route, **body):
        reply = requests.post(f"{self.url}/api/2.1/unity-catalog/{route}", json=body)
        assert reply.ok, reply.text
        return reply.json()
