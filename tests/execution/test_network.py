"""What an installer can reach. Every server here is one of the test's own, on the loopback."""

import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from builder._execution import InstallError, sandbox
from builder._execution.environments import install
from builder._execution.network import MORE_INDEXES, PROXY_HOST, PROXY_PORT
from tests.support.sandbox import needs_sandbox

pytestmark = needs_sandbox
PYTHON = sandbox.toolchain(Path(sys.base_prefix))
CLIENT = f"""
import http.client, sys
way, host, port = sys.argv[1:]
first_hop = (host, port) if way == "direct" else {PROXY_HOST, PROXY_PORT}
connection = http.client.HTTPConnection(*first_hop)
if way == "tunnel":
    connection.set_tunnel(host, int(port))
connection.request("GET", f"http://{{host}}:{{port}}/a?b" if way == "proxy" else "/a?b")
reply = connection.getresponse()
print(reply.read().decode())
sys.exit(reply.status != 200)
"""


@pytest.fixture
def serve():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.seen.append((self.path, self.headers["Proxy-Authorization"]))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"a package")

        def log_message(self, *_): ...

    def start(host="127.0.0.1"):
        server = stack.enter_context(ThreadingHTTPServer((host, 0), Handler))
        server.seen, server.url = [], f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


def fetch(way, server, *indexes):
    command = ["python3", "-S", "-c", CLIENT, way, *map(str, server.server_address)]
    return install(command, PYTHON, indexes=[f"{each.url}/simple" for each in indexes])


@pytest.mark.parametrize("way", ["direct", "proxy", "tunnel"])
def test_an_installer_reaches_its_index_and_no_other_server(serve, way):
    index, other = serve(), serve()
    assert fetch(way, index, index) == "a package\n"
    assert index.seen == [("/a?b", None)]
    cause = "refused" if way == "direct" else f"no package index: 127.0.0.1:{other.server_port}"
    with pytest.raises(InstallError, match=cause):
        fetch(way, other, index)
    assert not other.seen


def test_the_user_can_allow_another_host(serve, monkeypatch):
    files = serve()
    monkeypatch.setenv(MORE_INDEXES, files.url)
    assert fetch("tunnel", files) == "a package\n"


def test_the_machines_own_proxy_is_used_and_its_login_stays_outside(serve, monkeypatch):
    index, outer = serve("127.0.0.2"), serve()
    monkeypatch.setenv("http_proxy", outer.url.replace("//", "//me:secret@"))
    monkeypatch.setenv("no_proxy", "")
    assert fetch("proxy", index, index) == "a package\n"
    assert outer.seen == [(f"{index.url}/a?b", "Basic bWU6c2VjcmV0")]
    assert "secret" not in install(["env"], PYTHON)


def test_tests_reach_not_even_the_index(serve):
    index = serve()
    command = ["python3", "-S", "-c", CLIENT, "direct", *map(str, index.server_address)]
    assert "refused" in sandbox.run(command, PYTHON, seconds=60).output
    assert not index.seen
