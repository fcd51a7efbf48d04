"""A SQL catalog in PostgreSQL, which pyiceberg fills."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import quote

import psycopg2
import pytest
from servers import Process, free_ports
from support.library import Library
from support.sql_catalog import (
    add_table,
    assert_shared,
    assert_wait_is_cancelled,
    create,
    ids,
    listed,
    refusal,
    tables,
)

PASSWORD = "hunter2/?#: +&é"
ODD = "it's; 100% \\_é"
NAMES = [f"{ODD}.{ODD}", "sales.orders", "sales.eu.orders"]
LOCAL = {"allow_local_files": "true"}


class Postgres(Process):
    """It refuses to run as root, so there it runs as nobody, outside pytest's own folders."""

    def __init__(self, folder):
        [self.port] = free_ports(1)
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"postgresql://writer:{quote(PASSWORD, '')}@{self.host}/postgres"
        programs = Path(os.environ["STORE_SERVERS"], "postgres/bin").resolve()
        (folder / "password").write_text(PASSWORD)
        user = "nobody" if os.getuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        options = "--username=writer", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"
        command = [programs / "initdb", *options, "--encoding=UTF8", "--no-locale", "data"]
        subprocess.run(command, cwd=folder, user=user, check=True)
        self.log = folder / "server.log"
        with self.log.open("wb") as log:
            command = [programs / "postgres", "-Ddata", "-F", "-h127.0.0.1", f"-p{self.port}"]
            self.process = subprocess.Popen(
                [*command, f"-k{folder}"], cwd=folder, user=user, stderr=log
            )

    def prepare(self):
        psycopg2.connect(self.url).close()

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)  # Unlike a kill, this ends its children too.
        self.process.wait()


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return tmp_path_factory.mktemp("warehouse")


@pytest.fixture(scope="module")
def postgres(warehouse):
    with contextlib.ExitStack() as stack:
        server = Postgres(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        stack.callback(server.stop)
        catalog = create(server.wait().url.replace("://", "+psycopg2://"), warehouse.as_uri())
        add_table(catalog, ("sales", "orders"), [1, 2, 3])
        add_table(catalog, ("sales", "eu", "orders"), [4])
        add_table(catalog, (ODD, ODD), [5])
        catalog.close()
        yield server


@pytest.fixture
def sql(postgres):
    """Runs statements in one session, and gives their rows."""
    with contextlib.closing(psycopg2.connect(postgres.url)) as connection:
        connection.autocommit = True

        def run(text):
            with connection.cursor() as cursor:
                cursor.execute(text)
                return cursor.description and cursor.fetchall()

        yield run


@pytest.fixture
def library(build):
    with contextlib.closing(Library(build)) as loaded:
        yield loaded


def test_lists_and_reads_every_table(tool, postgres):
    assert tables(tool, postgres.url) == NAMES
    assert [ids(tool, postgres.url, name, **LOCAL) for name in NAMES] == [[5], [1, 2, 3], [4]]
    assert "did you mean 'sales.orders'?" in refusal(tool, postgres.url, "sales.order")
    assert "set allow_local_files=true" in refusal(tool, postgres.url)


@pytest.mark.parametrize(
    ("form", "settings"),
    [
        ("postgresql+psycopg2://writer:{raw}@{host}/postgres", {}),
        ("postgres://writer:{encoded}@{host}/postgres?sslmode=disable&connect_timeout=60", {}),
        ("postgresql://{host}/postgres?user=writer&password={encoded}&application_name=a@b", {}),
        ("postgresql://writer:{encoded}@/postgres?host=127.0.0.1&port={port}", {}),
        ("postgresql://writer:{encoded}@127.0.0.1:{unused},{host}/postgres", {}),
        ("postgresql://writer:stale@{host}/postgres", {"jdbc.password": PASSWORD}),
        ("jdbc:postgresql://{host}/postgres", {"jdbc.user": "writer", "jdbc.password": PASSWORD}),
        ("jdbc:postgresql://{host}/postgres?user=writer&password={encoded}&tcpKeepAlive=true", {}),
    ],
)
def test_takes_each_form_of_url(tool, postgres, form, settings):
    parts = {"host": postgres.host, "port": postgres.port, "unused": free_ports(1)[0]}
    url = form.format(raw=PASSWORD, encoded=quote(PASSWORD, ""), **parts)
    assert tables(tool, url, **settings) == NAMES


def test_a_configured_catalog_takes_its_password_from_libpqs_variable(
    tool, postgres, warehouse, monkeypatch
):
    uri = f"postgresql+psycopg2://writer@{postgres.host}/postgres"
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKE__URI", uri)
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKE__WAREHOUSE", warehouse.as_uri())
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert ids(tool, "lake", "sales.orders") == [1, 2, 3]


def test_reads_the_schema_without_types_by_its_search_path(tool, postgres, sql):
    sql("""
        CREATE SCHEMA "Old one";
        CREATE TABLE "Old one".iceberg_namespace_properties AS TABLE iceberg_namespace_properties;
        CREATE TABLE "Old one".iceberg_tables AS SELECT
            catalog_name, table_namespace, 'old' AS table_name, metadata_location
        FROM iceberg_tables WHERE table_namespace = 'sales'
    """)
    url = f"jdbc:{postgres.url}?currentSchema=%22Old+one%22"
    assert tables(tool, url) == ["sales.old"]
    assert ids(tool, url, "sales.old", **LOCAL) == [1, 2, 3]


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("postgresql://writer:hunter2/x@{host}/postgres", "password authentication failed"),
        ("postgresql://{host}/postgres?user=writer&password=hunter2", "authentication failed"),
        ("postgresql://writer:{encoded}@{host}/missing", 'database "missing" does not exist'),
        ("postgresql://writer:{encoded}@{host}/template1", "holds no Iceberg catalog"),
        ("postgresql://writer:{encoded}@{host}/postgres?nothing=hunter2", 'option "nothing"'),
        ("postgresql://writer:{encoded}@{host}/postgres?sslmode=require", "not support SSL"),
        ("jdbc:postgresql://{host}/postgres?password=hunter2&ssl=true", "not support SSL"),
    ],
)
def test_a_failure_names_its_cause_and_no_password(tool, postgres, form, expected):
    message = refusal(tool, form.format(encoded=quote(PASSWORD, ""), host=postgres.host))
    assert f"the catalog at postgresql://{postgres.host}/" in message
    assert expected in message
    assert "hunter2" not in message


def test_needs_only_the_right_to_select(tool, postgres, sql):
    url = f"postgresql://reader:a@b@{postgres.host}/postgres"
    sql("CREATE USER reader PASSWORD 'a@b'")
    assert "permission denied for table" in refusal(tool, url)
    sql("GRANT SELECT ON iceberg_tables, iceberg_namespace_properties TO reader")
    assert tables(tool, url) == NAMES


def test_gives_up_on_a_silent_server(tool):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/lake"
        assert "within the connect_timeout" in refusal(tool, url, connect_timeout="100ms")


def test_waiting_for_a_lock_ends(tool, library, postgres, sql):
    sql("BEGIN; LOCK TABLE iceberg_tables")
    assert "did not answer within the timeout" in refusal(tool, postgres.url, timeout="100ms")
    assert_wait_is_cancelled(library, postgres.url)


def test_keeps_one_connection_and_replaces_it_once_dropped(library, postgres, sql):
    ours = "FROM pg_stat_activity WHERE application_name = 'kept'"
    url = f"{postgres.url}?application_name=kept"
    handle = library.make("catalog_open", library.context(), url.encode(), None)
    [first] = sql(f"SELECT pid {ours}")
    assert listed(library, handle) == NAMES
    assert sql(f"SELECT pid {ours}") == [first]
    assert sql(f"SELECT pg_terminate_backend(pid, 60000) {ours}") == [(True,)]
    assert listed(library, handle) == NAMES


def test_threads_and_a_forked_child_share_it(library, postgres):
    handle = library.make("catalog_open", library.context(), postgres.url.encode(), None)
    assert_shared(library, handle, NAMES)
