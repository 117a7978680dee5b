import pytest


@pytest.fixture(params=["careful", "fast"])
def either_engine(request, monkeypatch):
    if request.param == "fast":
        monkeypatch.setattr("entcli_plugins.readers.tables.text.reading._LARGE", 0)
        monkeypatch.setattr("entcli_plugins.readers.tables.text.reading._ENOUGH_LINES", 3)
