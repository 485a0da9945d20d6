"""The files that a study leaves in its folder."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from kbqa.errors import InputError
from kbqa.files import write_json, write_text
from kbqa.reports.pages import COLOURS, Plot, render
from kbqa.reports.study_tables import as_csv, as_latex, as_markdown, label, sections

_DATA = "comparison.json"
_SCORE_COLUMNS = "variant level questions seeds metric mean sd difference low high notices"
_TURN_COLUMNS = ("qid", "question", "base", "variant")


def check_study_folder(folder: Path) -> None:
    if (folder / "report.html").exists() and not (folder / _DATA).exists():
        raise InputError(f"{folder}: holds a report.html that is no study's. Choose another --out.")


def _plot(comparison: Mapping[str, Any]) -> Plot | None:
    compared = {
        label(n, v): v["difference"] for n, v in comparison["variants"].items() if "difference" in v
    }
    if not compared:
        return None
    levels = list(dict.fromkeys(level for gains in compared.values() for level in gains))
    with (plot := Plot()).drawing(7, 1.1 + 0.18 * len(compared) * (len(levels) + 1)) as axes:
        for number, level in enumerate(levels):
            colour, offset = COLOURS[number % len(COLOURS)], (number + 1) / (len(levels) + 1) - 0.5
            points = [
                (row + offset, g[level]["em"])
                for row, g in enumerate(compared.values())
                if level in g
            ]
            axes.scatter(
                [g["mean"] for _, g in points], [y for y, _ in points], 18, colour, label=level
            )
            for height, gain in points:
                if gain["low"] is not None:
                    axes.hlines(height, gain["low"], gain["high"], colour)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.set_yticks(range(len(compared)), compared)
        axes.invert_yaxis()
        axes.set_xlabel("Exact match: points above the base, with 95% interval")
        axes.legend(frameon=False, ncols=len(levels), loc="lower left", bbox_to_anchor=(0, 1))
    return plot


def _score_rows(comparison: Mapping[str, Any]) -> Iterator[list[object]]:
    notices = " ".join(comparison["notices"])
    for name, variant in comparison["variants"].items():
        for level, scores in variant["levels"].items():
            for metric in ("em", "f1"):
                gain = variant.get("difference", {}).get(level, {}).get(metric, {})
                yield [
                    *(label(name, variant), level, scores["n"], len(variant["seeds"]), metric),
                    *scores[metric].values(),
                    *(gain.get(key) for key in ("mean", "low", "high")),
                    notices,
                ]


def write_comparison(folder: Path, comparison: Mapping[str, Any]) -> None:
    turned = (
        [label(name, variant), turn, *(question[column] for column in _TURN_COLUMNS)]
        for name, variant in comparison["variants"].items()
        for turn in ("fixed", "broke")
        for question in variant.get(turn, ())
    )
    plot = _plot(comparison)
    write_json(folder / _DATA, comparison)
    write_text(folder / "comparison.md", as_markdown(comparison))
    write_text(folder / "comparison.tex", as_latex(comparison))
    write_text(folder / "comparison.csv", as_csv(_SCORE_COLUMNS.split(), _score_rows(comparison)))
    header = ("variant", "change", "qid", "question", "base_form", "variant_form")
    write_text(folder / "questions.csv", as_csv(header, turned))
    (folder / "comparison.svg").unlink(missing_ok=True)
    if plot:
        write_text(folder / "comparison.svg", plot.svg.decode())
    page = render(
        "study.html",
        title=comparison["study"],
        notices=comparison["notices"],
        sections=sections(comparison),
        plot=plot,
        variants=comparison["variants"],
    )
    write_text(folder / "report.html", page)
