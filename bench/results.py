"""One case's figures, and its row in the table."""

from collections.abc import Callable
from dataclasses import dataclass, replace

HEADER = "| Case | Terra | Peak memory | Compared with | Its figure | Ratio | Target | Verdict |\n" + "|---" * 8 + "|"


@dataclass(frozen=True)
class Result:
    ours: str
    peer: str = ""
    theirs: str = ""
    ratio: str = ""
    target: str = ""
    is_met: bool | None = None
    peak: str = ""

    def with_memory(self, peak_mb: float, limit_mb: float | None = None) -> "Result":
        result = replace(self, peak=f"{peak_mb:.0f} MB")
        if limit_mb is None:
            return result
        is_met = False if peak_mb > limit_mb else self.is_met
        return replace(result, target=f"{self.target} in {limit_mb:g} MB".strip(), is_met=is_met)

    def row(self, name: str) -> str:
        verdict = {None: "", True: "met", False: "missed"}[self.is_met]
        return (
            f"| {' | '.join([name, self.ours, self.peak, self.peer, self.theirs, self.ratio, self.target, verdict])} |"
        )


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"


def compared(
    show: Callable[[float], str], power: int, ours: float, peer: str, theirs: float | None, target: float | None
) -> Result:
    """`power` is 1 where more is better, and -1 where less is. `theirs` is None if the peer was not run."""
    result = Result(show(ours), target="" if target is None else f"{target:g}×")
    if theirs is None:
        return result
    ratio = (ours / theirs) ** power
    is_met = None if target is None else ratio >= target
    return replace(result, peer=peer, theirs=show(theirs), ratio=f"{ratio:.{1 if ratio >= 3 else 2}f}×", is_met=is_met)


def quicker(seconds: float, peer: str, theirs: float | None, target: float | None = None) -> Result:
    return compared(duration, -1, seconds, peer, theirs, target)


def more_a_second(rate: float, peer: str, theirs: float | None, target: float | None = None) -> Result:
    return compared(lambda rate: f"{rate:,.0f}/s", 1, rate, peer, theirs, target)
