"""What a process and all its descendants use, from /proc."""

import os
import re
from contextlib import suppress
from pathlib import Path


def _read(pid: int, name: str) -> str:
    with suppress(OSError):  # it has just ended
        return Path(f"/proc/{pid}/{name}").read_text()
    return ""


def family(pid: int) -> list[int]:
    children = []
    with suppress(OSError):
        children = [int(child) for task in os.listdir(f"/proc/{pid}/task")
                    for child in _read(pid, f"task/{task}/children").split()]
    return [pid, *(member for child in children for member in family(child))]


def cpu_seconds(pid: int) -> float:
    """User and system time, with that of the children that have ended."""
    ticks = sum(int(field) for member in family(pid) for field in _read(member, "stat").rpartition(")")[2].split()[11:15])
    return ticks / os.sysconf("SC_CLK_TCK")


def memory_mib(pid: int) -> float:
    """Resident memory. Pages that the processes share with each other count once; code counts in full."""
    def kib(member: int, name: str, field: str) -> int:
        return sum(map(int, re.findall(rf"^{field}:\s+(\d+)", _read(member, name), re.MULTILINE)))

    members = family(pid)
    own = sum(kib(member, "smaps_rollup", "Pss_Anon") for member in members)
    return (own + max(kib(member, "status", "RssFile") for member in members)) / 1024


def peak_mib(pid: int) -> float:
    """The most that the process itself has had resident, without its descendants."""
    return int(re.findall(r"^VmHWM:\s+(\d+)", _read(pid, "status"), re.MULTILINE)[0]) / 1024


def descriptors(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))
