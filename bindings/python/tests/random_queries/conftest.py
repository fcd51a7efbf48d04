import pytest

from .comparison import SEEDS
from .relations import Relation, random_relations


@pytest.fixture(scope="session", params=SEEDS)
def seed(request: pytest.FixtureRequest) -> int:
    return int(request.param)


@pytest.fixture(scope="session")
def relations(seed: int, tmp_path_factory: pytest.TempPathFactory) -> list[Relation]:
    return random_relations(seed, tmp_path_factory.mktemp(f"seed{seed}-"))
