import pytest

from device import Device


@pytest.fixture(scope="session")
def device():
    return Device()


@pytest.fixture(scope="session")
def context(device):
    return device.context


@pytest.fixture(scope="session")
def queue(device):
    return device.queue
