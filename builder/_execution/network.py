"""An installer's only way out of the sandbox: a proxy that reaches the package indexes alone.

The sandbox has a loopback of its own and nothing else. Its first command opens the proxy's port
there and hands the listening socket to this process, which serves it from outside.
"""

import base64
import os
import re
import select
import socket
import sys
import threading
import urllib.request
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from builder._execution import sandbox
from builder._execution.sandbox import Exit, View

PROXY_HOST, PROXY_PORT = "127.0.0.1", 3128
# More addresses that installers may reach, for an index that keeps its files on another host.
MORE_INDEXES = "BUILDER_INDEXES"
_PORTS = {"http": 80, "https": 443}
_LOOPBACK = ("localhost", "127.0.0.1")
_PROXIES = "http_proxy https_proxy HTTP_PROXY HTTPS_PROXY"
_CERTIFICATES = "SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS"
_REQUEST = re.compile(rb"([A-Z]+) ([!-~]+) (HTTP/1\.[01])\r\n")
_HOP_HEADERS = re.compile(rb"(?im)^(?:proxy-[\w-]+|connection|host):.*\n")
_HEAD_BYTES = 65536
_CONNECTIONS = 200
_SILENCE_SECONDS = 300
_HANDOVER = """\
import os, socket, sys
ports = sys.argv[1].split(",")
listeners = [socket.create_server(("127.0.0.1", int(port)), backlog=256) for port in ports]
socket.send_fds(socket.socket(fileno=os.dup(0)), [b"."], [each.fileno() for each in listeners])
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.execv("/usr/bin/env", ["env", *sys.argv[2:]])
"""

Address = tuple[str, int]


def run_online(
    command: Sequence[str], view: View, indexes: Iterable[str], *, seconds: float, folder: str
) -> tuple[Exit, set[str]]:
    """How the command ended, and the addresses that it was refused."""
    urls = [*indexes, *os.environ.get(MORE_INDEXES, "").replace(",", " ").split()]
    proxy = _Proxy(set(filter(None, map(_address, urls))))
    python = Path(os.path.realpath(sys.executable))
    view = View(sandbox.toolchain(Path(sys.base_prefix)).readable) | sandbox.shown(python) | view
    proxies = dict.fromkeys(_PROXIES.split(), f"http://{PROXY_HOST}:{PROXY_PORT}")
    certificates = passed_on({name: os.environ.get(name, "") for name in _CERTIFICATES.split()})
    handover = [str(python), "-IS", "-c", _HANDOVER, ",".join(map(str, proxy.ports))]
    ours, theirs = socket.socketpair()
    thread = threading.Thread(target=proxy.serve, args=(ours,), daemon=True)
    with ours:
        thread.start()
        try:
            view = certificates | View(variables=proxies) | view
            ended = sandbox.run(
                [*handover, *command], view, seconds=seconds, folder=folder, stdin=theirs
            )
        finally:
            theirs.close()
            thread.join()
    return ended, proxy.refused


def passed_on(settings: Mapping[str, str]) -> View:
    """Variables for an installer, less any address with a login or a query. Paths are shown."""
    variables, paths = {}, []
    for name, value in settings.items():
        words = [word for word in value.split() if not set(word) & set("@?")]
        # An index on disk links to files elsewhere, which the sandbox does not show.
        words = [word for word in words if "INDEX" not in name or not word.startswith("file:")]
        words = [word.removeprefix("file://") for word in words]
        words = [word for word in words if not word.startswith("/") or Path(word).exists()]
        paths += [Path(word) for word in words if word.startswith("/")]
        if words:
            variables[name] = " ".join(words)
    return sandbox.shown(*paths) | View(variables=variables)


def _address(url: str) -> Address | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.hostname and parts.scheme in _PORTS:
            return parts.hostname, parts.port or _PORTS[parts.scheme]
    return None


class _Proxy:
    def __init__(self, allowed: set[Address]) -> None:
        self._allowed = allowed
        self.refused: set[str] = set()
        self._slots = threading.Semaphore(_CONNECTIONS)
        # Tools go straight to an index on the loopback, so its port is opened inside too.
        local = {port for host, port in allowed if host in _LOOPBACK and port >= 1024}
        self.ports = [PROXY_PORT, *sorted(local - {PROXY_PORT})]

    def serve(self, channel: socket.socket) -> None:
        """Until the other end of the channel is closed."""
        _, descriptors, _, _ = socket.recv_fds(channel, 1, len(self.ports))
        listeners = [socket.socket(fileno=descriptor) for descriptor in descriptors]
        try:
            while channel not in (ready := select.select([channel, *listeners], [], [])[0]):
                for listener in ready:
                    client = listener.accept()[0]
                    if self._slots.acquire(blocking=False):
                        port = self.ports[listeners.index(listener)]
                        threading.Thread(
                            target=self._take, args=(client, port), daemon=True
                        ).start()
                    else:
                        client.close()
        finally:
            for listener in listeners:
                listener.close()

    def _take(self, client: socket.socket, port: int) -> None:
        with client, suppress(OSError, ValueError):
            client.settimeout(_SILENCE_SECONDS)
            if port == PROXY_PORT:
                self._answer(client)
            else:
                _relay(client, socket.create_connection(("localhost", port), _SILENCE_SECONDS))
        self._slots.release()

    def _answer(self, client: socket.socket) -> None:
        head, body = _read_head(client)
        if not (request := _REQUEST.match(head)):
            return
        method, target, version = (part.decode() for part in request.groups())
        is_tunnel = method == "CONNECT"
        address = _address(f"https://{target}" if is_tunnel else target)
        if address is None or address not in self._allowed:
            self.refused.add(f"{address[0]}:{address[1]}" if address else "an invalid address")
            client.sendall(b"HTTP/1.1 403 Not a package index\r\nContent-Length: 0\r\n\r\n")
            return
        place = f"{address[0]}:{address[1]}"
        outer = _outer_proxy("https" if is_tunnel else "http", address[0])
        first_hop = _address(outer.geturl()) if outer else address
        with socket.create_connection(first_hop or address, _SILENCE_SECONDS) as server:
            login = _login(outer)
            if is_tunnel and outer:
                server.sendall(f"CONNECT {place} HTTP/1.1\r\nHost: {place}\r\n{login}\r\n".encode())
                reply, early = _read_head(server)
                client.sendall(reply + b"\r\n" + early)
                if reply.split()[1:2] != [b"200"]:
                    return
            elif is_tunnel:
                client.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
            else:
                parts = urlsplit(target)
                path = parts._replace(scheme="", netloc="").geturl() or "/"
                start = f"{method} {f'http://{place}' if outer else ''}{path} {version}\r\n"
                start += f"Host: {place.removesuffix(':80')}\r\nConnection: close\r\n{login}"
                headers = _HOP_HEADERS.sub(b"", head[request.end() :])
                server.sendall(start.encode() + headers + b"\r\n")
                if outer:  # Nothing more is passed on, since it could name another host.
                    while data := server.recv(_HEAD_BYTES):
                        client.sendall(data)
                    return
            server.sendall(body)
            _relay(client, server)


def _outer_proxy(scheme: str, host: str) -> SplitResult | None:
    """The proxy that this machine itself has to use."""
    url = urllib.request.getproxies().get(scheme)
    if not url or host in _LOOPBACK or urllib.request.proxy_bypass(host):
        return None
    return urlsplit(url if "://" in url else f"http://{url}")


def _login(proxy: SplitResult | None) -> str:
    if not (proxy and proxy.username):
        return ""
    secret = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
    return f"Proxy-Authorization: Basic {base64.b64encode(secret).decode()}\r\n"


def _read_head(connection: socket.socket) -> tuple[bytes, bytes]:
    """The lines up to the first empty one, and whatever has come after it."""
    data = b""
    while b"\r\n\r\n" not in data:
        if len(data) > _HEAD_BYTES or not (more := connection.recv(_HEAD_BYTES)):
            raise ValueError("not HTTP")
        data += more
    head, _, rest = data.partition(b"\r\n\r\n")
    return head + b"\r\n", rest


def _relay(client: socket.socket, server: socket.socket) -> None:
    peers = {client: server, server: client}
    with server:
        while peers and (ready := select.select(list(peers), [], [], _SILENCE_SECONDS)[0]):
            for source in ready:
                if data := source.recv(1 << 18):
                    peers[source].sendall(data)
                else:
                    peers.pop(source).shutdown(socket.SHUT_WR)
