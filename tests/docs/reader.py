"""Someone who pastes the manual's blocks into a terminal, one after another."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, chdir
from pathlib import Path

from benchmarks.running_server import Process, environment
from tests.docs.manual import ROOT

_DEMO_ADDRESS = "http://127.0.0.1:8000"


class Reader(ExitStack):
    """Works in a folder that is like a clone after `make install`."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self._done, self._servers = folder, set(), {}
        shutil.copytree(ROOT / "sample_images", folder / "sample_images")
        (folder / ".venv/bin").mkdir(parents=True)
        (folder / ".venv/bin/activate").touch()  # The PATH below does its work.
        # Left alone, curl exits with 0 on an HTTP error.
        (folder / ".curlrc").write_text('fail-with-body\nsilent\nshow-error\nnoproxy = "*"\n')
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self._environment = environment({}) | {"PATH": path, "CURL_HOME": str(folder)}

    def paste(self, blocks):
        """Returns what was printed. A page's Python blocks are one script, which runs last."""
        printed, script = "", ""
        for block in blocks:
            if block.file_name:
                (self.folder / block.file_name).write_text(block.text, "utf-8")
            elif block.language == "python":
                script += block.text
            else:
                assert block.language == "sh", f"give this block a language:\n{block.text}"
                printed += self._shell(block.lines)
        return printed + (self._run(sys.executable, "-c", script) if script else "")

    def demo(self):
        """The address of the server that `make demo` starts."""
        return self._serve("limnolens serve --demo --data limnolens-demo")

    def _shell(self, lines):
        if len(lines) == 1 and lines[0].startswith("limnolens serve"):
            return self._serve(lines[0])
        # Pages share their slow first steps, which are run once.
        script = "\n".join(line for line in lines if line not in self._done)
        self._done |= {line for line in lines if line.startswith("limnolens ")}
        if _DEMO_ADDRESS in script:
            script = script.replace(_DEMO_ADDRESS, self.demo())
        assert set(re.findall(r"http\w*://[^/\s]+", script)) <= set(self._servers.values())
        return self._run("sh", "-ec", script)

    def _serve(self, command):
        """The address of that server. Its jobs stay queued; tests/service runs each kind."""
        if command not in self._servers:
            arguments = *shlex.split(command)[1:], "--port", 0, "--no-worker"
            log = self.folder / f"server-{len(self._servers)}.log"
            with chdir(self.folder):
                server = self.enter_context(Process(log, *arguments, admin_token=""))
            self._servers[command] = server.said(r"serving at (\S+) ")[1]
        return self._servers[command]

    def _run(self, *command):
        done = subprocess.run(
            command, cwd=self.folder, env=self._environment, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}\n{done.stderr}"
        return done.stdout + done.stderr
