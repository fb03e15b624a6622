"""Loopback stand-ins for GitHub Releases and the Hugging Face Hub, after their documented APIs."""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "loopback-token-0123456789"


@dataclass
class Fault:
    """Spoils requests that match "METHOD /path". Status 0 hangs up."""

    request: str
    status: int = 502
    times: int = 1
    # Whether the request takes effect, so that only its answer is lost.
    after: bool = False
    headers: tuple = ()


class Host:
    """Subclasses list `routes` as (pattern, method name). A route returns status and body."""

    def __init__(self):
        self.faults, self.requests, self.private = [], [], False
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.host = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def writes(self):
        return [line for line in self.requests if not line.startswith(("GET", "HEAD"))]

    def answer(self, line, request):
        self.requests.append(line)
        given = request.headers.get("Authorization")
        if given != f"Bearer {TOKEN}" and "/storage/" not in line:
            return 401, {"message": f"Bad credentials: {given}", "error": f"Invalid: {given}"}
        fault = next((f for f in self.faults if f.times and re.search(f.request, line)), None)
        if fault:
            fault.times -= 1
            if fault.after:
                self._route(line, request)
            return fault.status, {"message": "Refused", "error": "Refused"}, dict(fault.headers)
        return self._route(line, request)

    def _route(self, line, request):
        for pattern, name in self.routes:
            if match := re.fullmatch(pattern, line):
                return getattr(self, name)(request, *map(unquote, match.groups()))
        return 404, {"message": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        url = urlsplit(self.path)
        self.query = {key: values[0] for key, values in parse_qs(url.query).items()}
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, body, *headers = self.server.host.answer(f"{self.command} {url.path}", self)
        if status:
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            self.send_response(status)
            for key, value in dict(*headers, **{"Content-Length": len(body)}).items():
                self.send_header(key, str(value))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve  # noqa: N815

    def log_message(self, *_):
        pass


class GitHubHost(Host):
    routes = (
        (r"GET /repos/team/bench", "about"),
        (r"GET /repos/team/bench/releases", "listing"),
        (r"POST /repos/team/bench/releases", "create"),
        (r"PATCH /repos/team/bench/releases/(\d+)", "update"),
        (r"POST /uploads/(\d+)/assets", "attach"),
        (r"GET /repos/team/bench/releases/assets/(\d+)", "redirect"),
        (r"DELETE /repos/team/bench/releases/assets/(\d+)", "delete"),
        (r"GET /storage/(\d+)", "content"),
    )

    def __init__(self):
        super().__init__()
        self.environment = {"GITHUB_API_URL": self.url, "GITHUB_TOKEN": TOKEN}
        self.releases, self.contents, self.latest = [], [], None
        self.gives_digests = True
        # What befalls the next uploads: "starter" (a 502 that leaves an empty asset) or "garbled".
        self.mishaps = []

    def about(self, request):
        return 200, {"private": self.private}

    def listing(self, request):
        page = int(request.query.get("page", 1))  # One release a page, so that paging matters.
        link = f'<{self.url}/repos/team/bench/releases?page={page + 1}>; rel="next"'
        more = {"Link": link} if page < len(self.releases) else {}
        return 200, self.releases[::-1][page - 1 : page], more

    def create(self, request):
        number = len(self.releases)
        release = json.loads(request.body) | {
            "url": f"{self.url}/repos/team/bench/releases/{number}",
            "upload_url": f"{self.url}/uploads/{number}/assets{{?name,label}}",
            "assets": [],
        }
        self.releases.append(release)
        return 201, release

    def update(self, request, number):
        release = self.releases[int(number)]
        release |= json.loads(request.body)
        if release.get("make_latest", "true") == "true":
            self.latest = release["tag_name"]
        return 200, release

    def attach(self, request, number):
        assets, name = self.releases[int(number)]["assets"], request.query["name"]
        if any(asset["name"] == name for asset in assets):
            return 422, {"errors": [{"resource": "ReleaseAsset", "code": "already_exists"}]}
        mishap = self.mishaps.pop(0) if self.mishaps else None
        content = {"starter": b"", "garbled": request.body[1:]}.get(mishap, request.body)
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        assets.append(
            {
                "name": name,
                "url": f"{self.url}/repos/team/bench/releases/assets/{len(self.contents)}",
                "state": "starter" if mishap == "starter" else "uploaded",
                "digest": digest if self.gives_digests and content else None,
            }
        )
        self.contents.append(content)
        return (502, {"message": "Bad Gateway"}) if mishap == "starter" else (201, assets[-1])

    def redirect(self, request, number):
        assert request.headers["Accept"] == "application/octet-stream"
        return 302, b"", {"Location": f"{self.url}/storage/{number}"}

    def content(self, request, number):
        return 200, self.contents[int(number)]

    def delete(self, request, number):
        for release in self.releases:
            release["assets"] = [
                a for a in release["assets"] if not a["url"].endswith(f"/{number}")
            ]
        return 204, b""


class HubHost(Host):
    """Speaks Git LFS for the data files, and not Xet."""

    _API = "/api/datasets/team/bench"
    routes = (
        (r"POST /api/repos/create", "create"),
        (r"POST /api/validate-yaml", "accept"),
        (rf"GET {_API}", "about"),
        (rf"GET {_API}/refs", "refs"),
        (rf"GET {_API}/tree/([^/]+)", "tree"),
        (rf"POST {_API}/preupload/[^/]+", "preupload"),
        (rf"POST {_API}/commit/([^/]+)", "commit"),
        (rf"POST {_API}/tag/([^/]+)", "tag"),
        (rf"POST {_API}/branch/([^/]+)", "branch"),
        (r"POST /datasets/team/bench.git/info/lfs/objects/batch", "batch"),
        (r"PUT /storage/(\w+)", "put"),
        (r"(?:GET|HEAD) /datasets/team/bench/resolve/([^/]+)/(.+)", "resolve"),
    )

    def __init__(self):
        super().__init__()
        self.environment = {"HF_ENDPOINT": self.url, "HF_TOKEN": TOKEN}
        self.commits, self.branches, self.tags, self.large = {}, {}, {}, {}

    def files(self, revision):
        return self.commits[self._commit_of(revision)]

    def _commit_of(self, revision):
        return (self.branches | self.tags).get(revision, revision)

    def _save(self, branch, files):
        self.branches[branch] = f"{len(self.commits):040x}"
        self.commits[self.branches[branch]] = files

    def create(self, request):
        existed = bool(self.commits)
        if not existed:
            wish = json.loads(request.body) if request else {}
            self.private = bool(wish.get("private")) or wish.get("visibility") == "private"
            self._save("main", {".gitattributes": b"*.jsonl filter=lfs\n"})
        return 409 if existed else 200, {"url": f"{self.url}/datasets/team/bench"}

    def about(self, request):
        if not self.commits:
            return self.refs(request)
        return 200, {"id": "team/bench", "private": self.private}

    def accept(self, request):
        return 200, {}

    def refs(self, request):
        if not self.commits:
            return 404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"}
        kinds = {"branches": self.branches, "tags": self.tags, "converts": {}}
        return 200, {
            kind: [{"name": name, "ref": name, "targetCommit": to} for name, to in refs.items()]
            for kind, refs in kinds.items()
        }

    def tree(self, request, revision):
        entries = []
        for path, content in self.files(revision).items():
            size, sha256 = len(content), hashlib.sha256(content).hexdigest()
            blob = hashlib.sha1(b"blob %d\0%s" % (size, content)).hexdigest()
            entries.append({"type": "file", "path": path, "size": size, "oid": blob})
            if sha256 in self.large:
                lfs = {"oid": sha256, "size": size, "pointerSize": 130}
                entries[-1] |= {"oid": "0" * 40, "lfs": lfs}
        return 200, entries

    def preupload(self, request):
        files = json.loads(request.body)["files"]
        for file in files:
            mode = "lfs" if file["path"].endswith(".jsonl") else "regular"
            file |= {"uploadMode": mode, "shouldIgnore": False}
        return 200, {"files": files}

    def batch(self, request):
        objects = json.loads(request.body)["objects"]
        for each in objects:
            if each["oid"] not in self.large:
                each["actions"] = {"upload": {"href": f"{self.url}/storage/{each['oid']}"}}
        return 200, {"objects": objects}

    def put(self, request, oid):
        self.large[oid] = request.body
        return 200, b""

    def commit(self, request, branch):
        header, *changes = map(json.loads, request.body.splitlines())
        if header["value"]["parentCommit"] != self.branches[branch]:
            return 412, {"error": "A commit has happened since."}
        files = dict(self.files(branch))
        for change in changes:
            kind, value = change["key"], change["value"]
            if kind == "deletedFile":
                del files[value["path"]]
            elif kind == "lfsFile":
                files[value["path"]] = self.large[value["oid"]]
            else:
                files[value["path"]] = base64.b64decode(value["content"])
        self._save(branch, files)
        commit = self.branches[branch]
        url = f"{self.url}/datasets/team/bench/commit/{commit}"
        return 200, {"commitOid": commit, "commitUrl": url}

    def tag(self, request, revision):
        name = json.loads(request.body)["tag"]
        if name in self.tags:
            return 409, {"error": "Tag reference exists already"}
        self.tags[name] = self._commit_of(revision)
        return 200, {}

    def branch(self, request, name):
        if name in self.branches:
            return 409, {"error": "Reference already exists"}
        self.branches[name] = self.branches["main"]
        return 200, {}

    def resolve(self, request, revision, path):
        headers = {"X-Repo-Commit": self._commit_of(revision)}
        if path not in self.files(revision):
            return 404, b"", headers | {"X-Error-Code": "EntryNotFound"}
        content = self.files(revision)[path]
        return 200, content, headers | {"ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
