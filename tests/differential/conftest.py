"""The size of the run. These tests need Spark: `make test-differential` runs them."""


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=0, help="picks the random histories")
    parser.addoption("--steps", type=int, help="random operations on each table")
