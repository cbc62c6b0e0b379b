"""A loopback server that answers as the Hub does, for the real huggingface-hub client to talk to."""

import base64
import hashlib
import json
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

HOST_TOKEN, USER_TOKEN = "hf_token_of_the_host", "hf_token_of_the_user"


@dataclass
class Repo:
    files: dict = field(default_factory=dict)
    behaviour: str | int = "open"  # Or "gated", "private", "hang", "drop", or an HTTP status.
    licence: str | None = None

    @property
    def commit(self):
        return hashlib.sha1(
            repr([(name, len(data), data[:4096]) for name, data in self.files.items()]).encode()
        ).hexdigest()


class StandInHub(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}
        self.requests = []  # Of (method, path, the Authorization header).
        self.bytes_sent = 0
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
        self.server.requests.append((self.command, path, token))
        file = re.fullmatch(r"/(.+?)/resolve/([^/]+)/(.+)", path)
        info = re.fullmatch(r"/api/(?:models/)?(.+?)(?:/revision/([^/]+))?", path)
        match = file or info
        repo = self.server.repos.get(match[1]) if match else None
        authorised = token in (f"Bearer {HOST_TOKEN}", f"Bearer {USER_TOKEN}")
        if repo is None or (repo.behaviour == "private" and not authorised):
            return self.reply(401, headers={"X-Error-Code": "RepoNotFound"})
        if repo.behaviour == "gated" and not authorised:
            return self.reply(401, headers={"X-Error-Code": "GatedRepo"})
        if repo.behaviour == "hang":
            return self.server.stopped.wait(60)
        if isinstance(repo.behaviour, int):
            return self.reply(repo.behaviour)
        if match[2] not in (None, "main", repo.commit):
            return self.reply(404, headers={"X-Error-Code": "RevisionNotFound"})
        if file:
            return self.send_file(repo, file[3])
        siblings = [{"rfilename": name} for name in repo.files]
        body = {
            "id": match[1],
            "sha": repo.commit,
            "private": repo.behaviour == "private",
            "siblings": siblings,
            "cardData": {"license": repo.licence},
        }
        return self.reply(200, json.dumps(body).encode())

    def do_POST(self):
        path, token = urlsplit(self.path).path, self.headers.get("Authorization")
        self.server.requests.append((self.command, path, token))
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if token != f"Bearer {USER_TOKEN}":
            return self.reply(401)
        answer = {}
        if path == "/api/repos/create":
            asked = json.loads(body)
            if asked["organization"] != "user":
                return self.reply(403)
            name = f"{'spaces/' if asked.get('type') == 'space' else ''}user/{asked['name']}"
            private = asked.get("private") or asked.get("visibility") == "private"
            self.server.add(name, behaviour="private" if private else "open")
            answer = {"url": f"{self.server.url}/{name}"}
        elif "/preupload/" in path:
            files = json.loads(body)["files"]
            answer = {
                "files": [{"path": each["path"], "uploadMode": "regular", "shouldIgnore": False} for each in files]
            }
        elif commit := re.fullmatch(r"/api/(?:models/)?(.+)/commit/main", path):
            repo = self.server.repos[commit[1]]
            sent = [line["value"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"]
            repo.files |= {each["path"]: base64.b64decode(each["content"]) for each in sent}
            answer = {"commitUrl": f"{self.server.url}/{commit[1]}/commit/{repo.commit}", "commitOid": repo.commit}
        return self.reply(200, json.dumps(answer).encode())

    def send_file(self, repo, name):
        headers = {"X-Repo-Commit": repo.commit}
        if name not in repo.files:
            return self.reply(404, headers=headers | {"X-Error-Code": "EntryNotFound"})
        data = repo.files[name]
        headers["ETag"] = f'"{hashlib.sha1(repr((name, len(data), data[:4096])).encode()).hexdigest()}"'
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            start, stop = int(wanted[1]), min(int(wanted[2] or len(data)) + 1, len(data))
            headers["Content-Range"] = f"bytes {start}-{stop - 1}/{len(data)}"
            return self.reply(206, data[start:stop], headers, cut=repo.behaviour == "drop")
        return self.reply(200, data, headers, cut=repo.behaviour == "drop")

    def reply(self, status, body=b"", headers=None, cut=False):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            sent = body[: len(body) // 2] if cut else body[:]
            self.server.bytes_sent += len(sent)
            with suppress(ConnectionError):
                self.wfile.write(sent)
