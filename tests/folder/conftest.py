from support.store_fixtures import bucket, files, serve, store  # noqa: F401
