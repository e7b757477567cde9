from pathlib import Path

import yaml

from harness.programs import require_programs, run

_ISOLATED = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_DIR": None, "GIT_WORK_TREE": None, "GIT_INDEX_FILE": None}


class Repository:
    """A local git repository, on branch main."""

    def __init__(self, directory: Path):
        require_programs("git")
        self.directory = directory
        self.url = directory.as_uri()
        directory.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch", "main")

    def git(self, *arguments: str) -> str:
        identity = ["-c", "user.name=tests", "-c", "user.email=tests@example.com"]
        return run("git", *identity, *arguments, cwd=self.directory, env=_ISOLATED).stdout.strip()

    def commit(self, files: dict[str, str | dict | list[dict] | None]) -> str:
        """Writes text, an object or several objects to each path, or removes it for None. Returns the revision."""
        for name, content in files.items():
            path = self.directory / name
            if content is None:
                path.unlink()
                continue
            if not isinstance(content, str):
                content = yaml.safe_dump_all([content] if isinstance(content, dict) else content)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "Change manifests")
        return self.git("rev-parse", "HEAD")
