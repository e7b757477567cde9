"""What the parts of the benchmark find, as Markdown and as a chart."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from harness.binary import BINARY
from harness.programs import run

START, END = "<!-- make bench writes from here -->", "<!-- to here -->"
COLOURS = {"projectgate": "#1a7f64", "OPA": "#c2622d", "empty handler": "#8c959f"}


@dataclass
class Target:
    ratio: str
    measured: float
    at_least: float = 0
    at_most: float = 0

    def row(self) -> list[str]:
        met = self.measured >= self.at_least if self.at_least else self.measured <= self.at_most
        goal = f"at least {self.at_least:g}" if self.at_least else f"at most {self.at_most:g}"
        return [self.ratio, f"{self.measured:.2f}", goal, "yes" if met else "**no**"]


@dataclass
class Section:
    title: str
    rows: list[list[str]]  # the first is the heading
    targets: list[Target]
    bars: dict[str, dict[str, float]] = field(default_factory=dict)  # CPU microseconds by review and contestant


def table(rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" + "|--:" * (len(rows[0]) - 1) + "|", *lines[1:]])


def markdown(sections: list[Section]) -> str:
    targets = [["Measure", "Measured", "Target", "Met"], *(each.row() for section in sections for each in section.targets)]
    return "\n\n".join([table(targets), *(f"### {section.title}\n\n{table(section.rows)}" for section in sections)])


def machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    versions = [" ".join(run(BINARY, "--version").stdout.split()), "OPA " + run("opa", "version").stdout.split()[1],
                run("kube-apiserver", "--version").stdout.strip()]
    return f"Measured on {len(os.sched_getaffinity(0))} cores of {model[0]}, with {', '.join(versions)}."


def chart(bars: dict[str, dict[str, float]]) -> str:
    """Each review has a scale of its own, since their costs differ a hundredfold."""
    shapes, y = ['<text x="16" y="28" font-size="16" font-weight="bold">CPU time per review (less is better)</text>'], 34
    for review, costs in bars.items():
        shapes.append(f'<text x="16" y="{(y := y + 26)}" font-weight="bold">{review}</text>')
        for name, cost in costs.items():
            y, width = y + 22, 440 * cost / max(costs.values())
            shapes += [f'<text x="116" y="{y}" text-anchor="end">{name}</text>',
                       f'<rect x="124" y="{y - 13}" width="{width:.0f}" height="17" fill="{COLOURS[name]}"/>',
                       f'<text x="{130 + width:.0f}" y="{y}">{cost:,.0f} µs</text>']
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{y + 20}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>', *shapes, "</svg>\n"])


def write_page(page: Path, sections: list[Section]) -> None:
    before, _, rest = page.read_text().partition(START)
    picture = page.with_suffix(".svg")
    picture.write_text(chart({review: costs for section in sections for review, costs in section.bars.items()}))
    figures = [START, machine(), f"![CPU time per review]({picture.name})", markdown(sections), END]
    page.write_text(before + "\n\n".join(figures) + rest.partition(END)[2])
