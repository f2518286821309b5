import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from fstc_core import FstcError
from fstc_core.lm.download import locate

# The hub client reads its settings on import, so each use is a process of its own.
LOCATE = """
import sys
from fstc_core.lm.download import locate
print(locate(sys.argv[1], print))
"""


@pytest.fixture
def hub(tiny_model, tmp_path):
    files = {file.name: file.read_bytes() for file in Path(tiny_model()).iterdir()}
    files["tf_model.h5"] = b"unwanted"
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            listing = [{"type": "file", "path": p, "size": len(files[p]), "oid": p} for p in files]
            is_listing = "/tree/" in self.path
            body = json.dumps(listing).encode() if is_listing else files[self.path.split("/")[-1]]
            if "some/model" not in self.path:
                body = b'{"error": "Repository not found"}'
            self.send_response(200 if "some/model" in self.path else 404)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    def run(name, **more):
        address = f"http://127.0.0.1:{server.server_port}"
        env = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        env |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": address, "NO_PROXY": "127.0.0.1", **more}
        command = [sys.executable, "-c", LOCATE, name]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield run, requests, files
        server.shutdown()


def test_the_first_use_shows_size_and_progress_and_the_second_is_offline(hub):
    run, requests, files = hub
    *reports, folder = run("some/model").stdout.splitlines()
    total = sum(len(content) for name, content in files.items() if name != "tf_model.h5")
    assert reports[0] == f"Downloading some/model ({total / 1e6:.0f} MB) 0 {total}"
    done = [int(report.split()[-2]) for report in reports]
    assert done == sorted(done)
    assert len(set(done)) > 3
    assert done[-1] == total
    assert not (Path(folder) / "tf_model.h5").exists()

    assert all("some/model" in path for path in requests)
    requests.clear()
    assert run("some/model").stdout.splitlines() == [folder]
    assert requests == []


def test_an_unknown_model_says_what_to_check(hub):
    assert "FstcError: Could not get the model 'no/such'" in hub[0]("no/such").stderr


def test_offline_mode_is_heeded(hub):
    run, requests, _ = hub
    assert "HF_HUB_OFFLINE is set" in run("some/model", HF_HUB_OFFLINE="1").stderr
    assert requests == []


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(FstcError, match="not a model folder"):
        locate(str(tmp_path))
