import pytest


@pytest.fixture(autouse=True)
def tidy_logs(monkeypatch, tmp_path_factory):
    """Stable Baselines would leave a folder behind for each model."""
    monkeypatch.setenv("SB3_LOGDIR", str(tmp_path_factory.getbasetemp() / "sb3"))
