"""A loopback server that answers as the Hub does, for the real huggingface-hub client to talk to."""

import base64
import hashlib
import json
import mimetypes
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

HOST_TOKEN = "hf_token_of_the_host"
USER_TOKEN = "hf_token_of_the_user"
_MOST_PLAIN_BYTES = 10_000_000


class Request(NamedTuple):
    method: str
    path: str
    token: str | None  # The whole Authorization header.


def _outline(name, data):
    """Enough of a file to tell it from others, without hashing all of a large one at each request."""
    return name, len(data), data[:4096]


def _digest(value):
    return hashlib.sha1(repr(value).encode()).hexdigest()


@dataclass
class Repo:
    files: dict = field(default_factory=dict)
    behaviour: str | int = "open"  # Or "gated", "private", "hang", "drop", or an HTTP status.
    licence: str | None = None
    card: dict = field(default_factory=dict)
    sdk: str | None = None
    hardware: str | None = None
    is_writable: bool = True

    @property
    def commit(self):
        return _digest([_outline(name, data) for name, data in self.files.items()])


class StandInHub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.requests = []
        self.bytes_sent = 0
        self.rate_limits = []  # Each refuses one request, and is the seconds that its header names.
        self.creation_refusals = {}  # From a repository's name to an HTTP status.
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def add(self, name, files=None, behaviour="open", licence=None):
        self.repos[name] = Repo(files or {}, behaviour, licence)
        return self.repos[name]

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        token = self.headers.get("Authorization")
        self.server.requests.append(Request(self.command, path, token))
        if self.server.rate_limits:
            return self.reply(429, headers={"RateLimit": f'"api";r=0;t={self.server.rate_limits.pop(0)}'})
        if page := re.fullmatch(r"/static/([^/]+/[^/]+)/(.*)", path):
            return self.send_static_file(self.server.repos[f"spaces/{page[1]}"], page[2] or "index.html")
        file = re.fullmatch(r"/(.+?)/resolve/([^/]+)/(.+)", path)
        info = re.fullmatch(r"/api/(?:models/)?(.+?)(?:/revision/([^/]+))?", path)
        match = file or info
        if not match:
            return self.refuse(401, "RepoNotFound")
        name, revision = match.group(1, 2)
        repo = self.server.repos.get(name)
        authorised = token in (f"Bearer {HOST_TOKEN}", f"Bearer {USER_TOKEN}")
        if repo is None or (repo.behaviour == "private" and not authorised):
            return self.refuse(401, "RepoNotFound")
        if repo.behaviour == "gated" and not authorised:
            return self.refuse(401, "GatedRepo")
        if repo.behaviour == "hang":
            return self.server.stopped.wait(60)
        if isinstance(repo.behaviour, int):
            return self.reply(repo.behaviour)
        if revision not in (None, "main", repo.commit):
            return self.refuse(404, "RevisionNotFound")
        if file:
            return self.send_file(repo, file[3])
        return self.send_info(repo, name)

    def do_POST(self):
        path = urlsplit(self.path).path
        token = self.headers.get("Authorization")
        self.server.requests.append(Request(self.command, path, token))
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if token != f"Bearer {USER_TOKEN}":
            return self.reply(401)
        if path == "/api/repos/create":
            return self.create_repo(json.loads(body))
        if path.endswith("/info/lfs/objects/batch"):
            return self.accept_large_files(json.loads(body)["objects"])
        if "/preupload/" in path:
            return self.accept_files(json.loads(body)["files"])
        if commit := re.fullmatch(r"/api/(?:models/)?(.+)/commit/main", path):
            return self.commit_files(commit[1], body)
        return self.send_json({})

    def do_PUT(self):
        """A large file. Only its SHA-256 is kept, so that a test can see whether the sender holds it in memory."""
        digest = hashlib.sha256()
        left = int(self.headers["Content-Length"])
        while left and (block := self.rfile.read(min(left, 65536))):
            digest.update(block)
            left -= len(block)
        self.reply(200 if self.path == f"/large/{digest.hexdigest()}" else 400)

    def create_repo(self, asked):
        if asked["organization"] != "user":
            return self.reply(403)
        name = f"user/{asked['name']}"
        if asked.get("type") == "space":
            name = f"spaces/{name}"
        if name in self.server.creation_refusals:
            return self.reply(self.server.creation_refusals[name])
        repo = self.server.add(name)
        repo.sdk, repo.hardware = asked.get("sdk"), asked.get("hardware")
        if asked.get("private") or asked.get("visibility") == "private":
            repo.behaviour = "private"
        return self.send_json({"url": f"{self.server.url}/{name}"})

    def accept_files(self, files):
        modes = [{"path": file["path"], "uploadMode": "regular", "shouldIgnore": False} for file in files]
        for mode, file in zip(modes, files, strict=True):
            if mode["path"].endswith(".safetensors") or file["size"] > _MOST_PLAIN_BYTES:
                mode["uploadMode"] = "lfs"
        self.send_json({"files": modes})

    def accept_large_files(self, objects):
        for large in objects:
            large["actions"] = {"upload": {"href": f"{self.server.url}/large/{large['oid']}"}}
        self.send_json({"objects": objects})

    def commit_files(self, name, body):
        repo = self.server.repos[name]
        if not repo.is_writable:
            return self.reply(403)
        sent = {}
        for line in body.splitlines():
            operation = json.loads(line)
            if operation["key"] == "file":
                file = operation["value"]
                sent[file["path"]] = base64.b64decode(file["content"])
            elif operation["key"] == "lfsFile":
                file = operation["value"]
                sent[file["path"]] = f"sha256:{file['oid']}".encode()
        repo.files |= sent
        return self.send_json({"commitUrl": f"{self.server.url}/{name}/commit/{repo.commit}", "commitOid": repo.commit})

    def send_info(self, repo, name):
        info = {
            "id": name,
            "sha": repo.commit,
            "private": repo.behaviour == "private",
            "siblings": [{"rfilename": file} for file in repo.files],
            "cardData": {"license": repo.licence} | repo.card,
        }
        if repo.sdk:
            info |= {"sdk": repo.sdk, "host": f"{self.server.url}/static/{name.removeprefix('spaces/')}/"}
        self.send_json(info)

    def send_static_file(self, repo, name):
        """As the host of a static Space does."""
        if repo.sdk != "static" or name not in repo.files:
            return self.reply(404)
        return self.reply(200, repo.files[name], {"Content-Type": mimetypes.guess_type(name)[0]})

    def send_file(self, repo, name):
        headers = {"X-Repo-Commit": repo.commit}
        if name not in repo.files:
            return self.reply(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        data = repo.files[name]
        headers["ETag"] = f'"{_digest(_outline(name, data))}"'
        cut = repo.behaviour == "drop"
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not wanted:
            return self.reply(200, data, headers, cut)
        start = int(wanted[1])
        last = int(wanted[2] or len(data))
        stop = min(last + 1, len(data))
        headers["Content-Range"] = f"bytes {start}-{stop - 1}/{len(data)}"
        return self.reply(206, data[start:stop], headers, cut)

    def send_json(self, value):
        self.reply(200, json.dumps(value).encode())

    def refuse(self, status, code):
        self.reply(status, headers={"X-Error-Code": code})

    def reply(self, status, body=b"", headers=None, cut=False):
        self.send_response(status)
        for_browsers = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*"}
        for name, value in {"Content-Length": len(body), **for_browsers, **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        length = len(body)
        if cut:
            length //= 2
        sent = body[:length]
        self.server.bytes_sent += len(sent)
        with suppress(ConnectionError):
            self.wfile.write(sent)
