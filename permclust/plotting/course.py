"""The course of one search: how diverse it stayed, and which operators earned their place."""

from matplotlib.axes import Axes

from permclust.plotting import style
from permclust.result import OperatorCount, Result, Snapshot


def diversity(result: Result, ax: Axes | None = None) -> Axes:
    """Draw how far the population's partitions are from the best of them, as the budget is spent."""
    log = _log_of(result)
    ax = style.axes(ax, grid=True)
    spent = [snapshot.evaluations for snapshot in log]
    ax.plot(spent, [snapshot.diversity for snapshot in log], ".-", color=style.PALETTE[0])
    ax.set(xlabel="evaluations", ylabel="share of pairs in dispute with the best", ylim=(0, None))
    style.title(ax, f"Diversity of {result.algorithm}")
    return ax


def credit(result: Result, ax: Axes | None = None) -> Axes:
    """Draw each operator's improvements so far. The legend gives them as a share of its calls."""
    log = _log_of(result)
    spent = [*(snapshot.evaluations for snapshot in log), result.evaluations]
    counts = [*(snapshot.operators for snapshot in log), result.operators]
    used = {name: count for name, count in result.operators.items() if count.calls}
    ax = style.axes(ax, grid=True)
    entries = []
    for (name, total), colour in zip(used.items(), style.colours(len(used)), strict=True):
        gains = [then.get(name, OperatorCount()).improvements for then in counts]
        (line,) = ax.plot(spent, gains, color=colour, linewidth=1.7)
        entries.append((line, f"{name}, {total.improvements / total.calls:.0%}"))
    ax.set(xlabel="evaluations", ylabel="improvements so far", ylim=(0, None))
    style.legend(ax, entries)
    style.title(ax, "Credit of each operator")
    return ax


def _log_of(result: Result) -> tuple[Snapshot, ...]:
    if not result.log:
        raise ValueError(f"this run of {result.algorithm} finished no iteration with a population to log")
    return result.log
