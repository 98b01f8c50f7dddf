"""One case's figures, and its row in the table."""

from dataclasses import dataclass
from typing import Literal

HEADER = (
    "| Case | Terra | Peak memory | Peer | Peer's figure | Ratio | Target | Verdict |\n"
    "|---|---|---|---|---|---|---|---|"
)


@dataclass(frozen=True)
class Result:
    unit: Literal["seconds", "per second"]
    ours: float
    peer: str
    theirs: float | None
    target: float
    peak_mb: float | None = None
    limit_mb: float | None = None

    def ratio(self) -> float | None:
        if self.theirs is None:
            return None
        return self.theirs / self.ours if self.unit == "seconds" else self.ours / self.theirs

    def is_miss(self) -> bool:
        ratio = self.ratio()
        too_big = self.peak_mb is not None and self.limit_mb is not None and self.peak_mb > self.limit_mb
        return too_big or (ratio is not None and ratio < self.target)

    def figure(self, value: float | None) -> str:
        if value is None:
            return "not run"
        return f"{value:.2f} s" if self.unit == "seconds" else f"{value:,.0f}/s"

    def row(self, name: str) -> str:
        ratio = self.ratio()
        cells = [
            name,
            self.figure(self.ours),
            "" if self.peak_mb is None else f"{self.peak_mb:.0f} MB",
            self.peer,
            self.figure(self.theirs),
            "" if ratio is None else f"{ratio:.1f}×",
            f"{self.target:g}×" + ("" if self.limit_mb is None else f" in {self.limit_mb:g} MB"),
            "missed" if self.is_miss() else "" if ratio is None else "met",
        ]
        return f"| {' | '.join(cells)} |"
