"""A git host on loopback that can fall silent or ask for a password."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        mood = self.server.mood
        if mood == "silent" or (mood == "stalling" and "/objects/" in self.path):
            self.server.stalled.set()
            self.rfile.read()  # Until git hangs up.
        elif mood == "private" and "Authorization" not in self.headers:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
        else:
            self.server.repo.git("update-server-info")
            super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def serving(repo, mood="open"):
    """The server has `.url`, the event `.stalled`, and a `.mood`: open, private, silent, or
    stalling once it has listed its branches."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=repo.path)) as server:
        server.repo, server.mood, server.stalled = repo, mood, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/.git"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
