"""The status tells a caller whether another reader may succeed where a limit is passed."""

import pytest
from faults.past_limits import CASES
from support.library import LibraryError


@pytest.mark.parametrize(("write", "words", "status"), CASES)
def test_the_status_past_a_limit(library, tmp_path, write, words, status):
    location = write(tmp_path)
    with pytest.raises(LibraryError, match=words) as refusal:
        library.scan(location, threads=1).drain()
    assert refusal.value.code == status
