from collections.abc import Iterator
from pathlib import Path

import pytest
from hypothesis import settings

from harness import Runtime

# The same examples in every run.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def runtime(tmp_path: Path) -> Iterator[Runtime]:
    with Runtime(tmp_path) as started:
        yield started
