from support.rest_fixtures import catalog, rest  # noqa: F401
from support.store_fixtures import bucket, configure, files, proxy, sent, serve, service, store  # noqa: F401
