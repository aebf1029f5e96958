"""The table with which a sweep ends."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rich.console import Console

from ..comparison import rank
from ..errors import LadderError
from .display import plus_minus, show_notes, table


def labels(overrides: Sequence[Sequence[str]]) -> list[str]:
    """For each variant, the overrides that are not common to all."""
    common = set.intersection(*map(set, overrides))
    own = [[word.lstrip("+") for word in words if word not in common] for words in overrides]
    return [" ".join(words) or "defaults" for words in own]


class SweepTable(NamedTuple):
    """Variants side by side."""

    variants: list[dict[str, Any]]
    notes: list[str]
    simulated: bool


def tabulate(summaries: Mapping[str, Mapping[str, Any]]) -> SweepTable:
    """One entry for each variant that is a fit, with its evidence against the best."""
    fits = {label: summary for label, summary in summaries.items() if "combined" in summary}
    notes: dict[str, list[str]] = {}
    for label, summary in fits.items():
        for note in summary["notes"]:
            notes.setdefault(note, []).append(label)
    lines = [
        note if len(where) == len(fits) else f"{note} ({'; '.join(where)})"
        for note, where in notes.items()
    ]
    first: dict[tuple[str, ...], str] = {}
    for label, summary in fits.items():
        same = first.setdefault(tuple(entry["key"] for entry in summary["realisations"]), label)
        if same != label and fits[same]["combined"].keys() == summary["combined"].keys():
            lines.append(f"With these settings, {label} is the same model as {same}.")
    variants = [
        {
            "variant": label,
            "headline": summary["headline"],
            "n_realisations": len(summary["realisations"]),
            "n_eff": summary["combined"].get("evidence", {}).get("n_eff"),
            "H0": {name: c["parameters"].get("H0") for name, c in summary["combined"].items()},
        }
        for label, summary in fits.items()
    ]
    try:
        for variant, found in zip(variants, rank([*fits.values()]) if fits else [], strict=True):
            names = ("delta_log10_z_ens", "delta_log10_z_field", "sigma_field")
            variant |= {k: v for k, v in zip(names, found, strict=True) if not math.isnan(v)}
    except LadderError as error:
        lines.append(str(error))
    return SweepTable(variants, lines, any(s.get("simulated") for s in summaries.values()))


def show(console: Console, sweep: SweepTable) -> None:
    """Print the table. Each variant's headline is starred."""
    several = any(variant["n_realisations"] > 1 for variant in sweep.variants)
    names = list(dict.fromkeys(name for variant in sweep.variants for name in variant["H0"]))

    def row(variant: Mapping[str, Any]) -> list[str]:
        h0, best = variant["H0"], variant["headline"]
        ens, field = variant.get("delta_log10_z_ens"), variant.get("delta_log10_z_field")
        ratio = "-" if ens is None else f"{ens:.1f}"
        if not several:
            return [variant["variant"], plus_minus(h0[best]), ratio]
        return [
            variant["variant"],
            *(plus_minus(h0.get(name)).replace(" ", "") + "*" * (name == best) for name in names),
            "-" if variant["n_eff"] is None else f"{variant['n_eff']:.1f}",
            ratio,
            "-" if field is None else f"{field:.1f}±{variant['sigma_field']:.1f}",
        ]

    header = [*(f"H0 {name}" for name in names), "N_eff", "Δlog Z ens", "Δlog Z field"]
    header = header if several else ["H0", "Δlog Z"]
    show_notes(console, sweep.notes, simulated=False)
    if sweep.variants:
        title = "Variants" + " (simulated data)" * sweep.simulated + "; * is the headline" * several
        grid = table(title, ["Variant", *header], map(row, sweep.variants))
        for column, cells in zip(grid.columns[1:], header, strict=True):
            column.width = max(len(str(cell)) for cell in [*column.cells, *cells.split()])
        grid.show_edge = False  # the labels need the room
        console.print(grid)
