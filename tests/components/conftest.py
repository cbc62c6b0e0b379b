import pytest

from components.services import Services


@pytest.fixture(scope="module")
def services():
    running = Services()
    yield running
    running.close()
