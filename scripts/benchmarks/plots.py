"""The plot in docs/accuracy.md."""

from pathlib import Path

from matplotlib.figure import Figure

from sigedge.arrays import Floats

_TICKS = (0.5, 1, 2, 5, 10, 20, 50)


def plot_error_curves(curves: dict[tuple[str, int], Floats], file: Path) -> None:
    """`curves` are by set and number of specimens: forgeries accepted, and genuine signatures refused."""
    counts = sorted({count for _, count in curves})
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = dict(zip(counts, figure.subplots(1, len(counts), sharey=True), strict=True))
    for (name, count), curve in curves.items():
        panels[count].loglog(*(100 * curve).clip(min=0.1), label=name)
    for count, panel in panels.items():
        panel.plot(_TICKS, _TICKS, color="grey", linewidth=0.6, linestyle=":")
        panel.set(title=f"Specimens: {count}", xlabel="Forgeries accepted, %", xlim=(0.5, 70), ylim=(0.5, 70))
        panel.set_xticks(_TICKS, map(str, _TICKS))
        panel.set_yticks(_TICKS, map(str, _TICKS))
        panel.minorticks_off()
        panel.grid(alpha=0.25)
    panels[counts[0]].set_ylabel("Genuine refused, %")
    panels[counts[-1]].legend(frameon=False)
    figure.savefig(file, dpi=100, metadata={"Software": None})
