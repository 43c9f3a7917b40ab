"""A loopback stand-in for the Hugging Face Hub: one dataset, its commits, tags and LFS store."""

import base64
import hashlib
import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

from tests.support.loopback import LoopbackServer

REPO, TOKEN = "group/index", "hf_secret"


class Hub(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.commits, self.refs, self.blobs = {}, {}, {}

    def commit(self, files):
        sha = f"{len(self.commits) + 1:040x}"
        self.commits[sha] = self.commits.get(self.refs.get("main"), {}) | files
        self.refs["main"] = sha
        return sha


class _Handler(BaseHTTPRequestHandler):
    def _route(self):
        hub = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = unquote(urlsplit(self.path).path).replace(REPO, "REPO").strip("/").split("/")
        writes = self.command in ("POST", "DELETE")
        if writes and self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self._send(401, {"error": "Invalid credentials"})
        match self.command, path:
            case "POST", ["api", "repos", "create"]:
                if not hub.commits:
                    hub.commit({})
                return self._send(200, {"url": f"{hub.url}/datasets/{REPO}"})
            case "PUT", ["lfs", oid]:
                hub.blobs[oid] = body
                return self._send(200, {})
            case _ if not hub.commits:
                return self._send(404, {}, {"X-Error-Code": "RepoNotFound"})
            case "GET", ["api", "datasets", "REPO", *revision]:
                if sha := hub.refs.get(revision[-1] if revision else "main"):
                    return self._send(200, {"id": REPO, "sha": sha})
            case _, ["datasets", "REPO", "resolve", sha, name]:
                if (content := hub.commits[sha].get(name)) is None:
                    return self._send(404, {}, {"X-Error-Code": "EntryNotFound"})
                etag = hashlib.sha256(content).hexdigest()
                return self._send(200, content, {"X-Repo-Commit": sha, "ETag": f'"{etag}"'})
            case "POST", [*_, "preupload", _]:
                return self._send(200, {"files": [*map(_upload_mode, json.loads(body)["files"])]})
            case "POST", [*_, "lfs", "objects", "batch"]:
                objects = [
                    item | {"actions": {"upload": {"href": f"{hub.url}/lfs/{item['oid']}"}}}
                    for item in json.loads(body)["objects"]
                ]
                return self._send(200, {"objects": objects})
            case "POST", [*_, "commit", _]:
                items = [json.loads(line)["value"] for line in body.splitlines()][1:]
                sha = hub.commit({item["path"]: self._content(item) for item in items})
                url = f"{hub.url}/datasets/{REPO}/commit/{sha}"
                return self._send(200, {"commitOid": sha, "commitUrl": url})
            case "POST", [*_, "tag", sha]:
                tag = json.loads(body)["tag"]
                return self._send(200 if hub.refs.setdefault(tag, sha) == sha else 409, {})
            case "DELETE", [*_, "tag", tag] if hub.refs.pop(tag, None):
                return self._send(200, {})
        return self._send(404, {}, {"X-Error-Code": "RevisionNotFound"})

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = _route

    def _content(self, item):
        return (
            self.server.blobs[item["oid"]] if "oid" in item else base64.b64decode(item["content"])
        )

    def _send(self, status, content, headers=None):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def _upload_mode(file):
    mode = "lfs" if file["path"].endswith(".gz") else "regular"
    return {"path": file["path"], "uploadMode": mode, "shouldIgnore": False}
