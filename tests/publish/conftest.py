import socket

import pytest

from builder._publish import destination
from tests.support.hosts import GitHubHost, HubHost
from tests.support.releases import Stock, run


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses between attempts, which are not taken. No name but loopback's resolves."""
    resolve, taken = socket.getaddrinfo, []

    def loopback_only(host, *rest, **named):
        assert host == "127.0.0.1"
        return resolve(host, *rest, **named)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setattr(destination, "sleep", taken.append)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for variable in ("GITHUB_TOKEN", "GH_TOKEN", "HF_TOKEN"):
        monkeypatch.delenv(variable, raising=False)
    return taken


@pytest.fixture(scope="session")
def stock(tmp_path_factory):
    """Two releases, and then a patch of the older."""
    stock = Stock(tmp_path_factory.mktemp("publish"))
    stock.add(1, 2)
    stock.repository.commit("Add a notice", {"NOTICE": "Made by the shop.\n"})
    stock.add(3)
    stock.release("1.0.0")
    stock.repository.commit("Drop the notice", {"NOTICE": None})
    stock.add(4, 5)
    stock.release("2.0.0", as_of="2026-07-15")
    run("release", "1.0.1", "--out", stock.out, "--errata", stock.errata(stock.items[0].id))
    return stock


def serve(host, monkeypatch):
    for variable, value in host.environment.items():
        monkeypatch.setenv(variable, value)
    yield host
    host.close()


@pytest.fixture
def github(monkeypatch):
    yield from serve(GitHubHost(), monkeypatch)


@pytest.fixture
def huggingface(monkeypatch):
    for setting in ("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.setattr(f"huggingface_hub.constants.{setting}", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    yield from serve(HubHost(), monkeypatch)


@pytest.fixture
def publish(stock, tmp_path):
    def publish(*arguments, out=stock.out, **destinations):
        lines = [f'{key} = "{value}"' for key, value in destinations.items()]
        (tmp_path / "builder.toml").write_text("\n".join(["[publish]", *lines]))
        return run("publish", "--out", out, "--config", tmp_path / "builder.toml", *arguments)

    return publish
