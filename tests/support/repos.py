"""Real git repositories, built by tests."""

import os
import subprocess
from pathlib import Path

MIT_LICENSE = (Path(__file__).parents[2] / "LICENSE").read_text(encoding="utf-8")
DAY = 86_400


class Repository:
    """A repository with a licence. Each commit is dated a day after the last, from 2026-01-01."""

    def __init__(self, path, clock=1_767_225_600):
        self.path = Path(path)
        self.clock = clock
        self.path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--template=", "--initial-branch=main")
        self.commit("Start", {"LICENSE": MIT_LICENSE})

    def git(self, *arguments, stdin=b""):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("GIT_AUTHOR", "GIT_COMMITTER"):
            environment[f"{role}_NAME"] = "Test"
            environment[f"{role}_EMAIL"] = "test@example.com"
            environment[f"{role}_DATE"] = f"{self.clock} +0000"
        command = ["git", "-c", "maintenance.auto=false", *arguments]
        output = subprocess.check_output(command, cwd=self.path, env=environment, input=stdin)
        return output.decode(errors="replace").strip()

    def commit(self, message, files):
        """Write text or bytes by path (None deletes), commit, and return the commit's id."""
        for name, content in files.items():
            target = self.path / name
            target.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                target.unlink()
            else:
                target.write_bytes(content.encode() if isinstance(content, str) else content)
        self.clock += DAY
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--file=-", stdin=message.encode())
        return self.git("rev-parse", "HEAD")
