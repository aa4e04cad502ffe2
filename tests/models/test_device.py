import pytest

from studio.errors import UsageError
from studio.models.device import choose_device


def test_the_environment_names_the_device_unless_the_call_does(monkeypatch):
    monkeypatch.setenv("TRINIMARK_DEVICE", "abacus")
    with pytest.raises(UsageError, match="no device 'abacus'"):
        choose_device(None)
    assert choose_device("cpu").type == "cpu"
