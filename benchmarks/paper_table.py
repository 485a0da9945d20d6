"""The paper's main table, measured with the laptop specs. Prints Markdown."""

import argparse
import json
from pathlib import Path
from statistics import fmean

import kbqa

LEVELS = ("i.i.d.", "compositional", "zero-shot")
FREE = {"search.constrained": False, "search.executable": False}
NO_PRUNING = {"vocabulary.use": "full_schema"}


def cell(records):
    """From each question's scores, since those of metrics.json are rounded already."""
    if not records:
        return ""
    em, f1 = (100 * fmean(record[key] for record in records) for key in ("em", "f1"))
    return f"{em:.1f} / {f1:.1f} ({len(records)})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--vectors", required=True, help="A GloVe file, or a gensim-data name.")
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--unpruned-questions", type=int, default=100)
    parser.add_argument("--out", type=Path, default=Path("runs/paper_table"))
    given = parser.parse_args()

    glove = {"model.encoder.vectors": given.vectors, "linker.use": "ner_facc1"}
    bert, many, few = {}, given.questions, given.unpruned_questions
    rows = [
        ("Ranking, BERT", "ranking_bert", bert, many),
        ("Transduction, BERT", "transduction_bert", bert | FREE, many),
        ("Transduction, BERT, constrained", "transduction_bert", bert, many),
        ("Ranking, GloVe", "ranking_glove", glove, many),
        ("Transduction, GloVe", "transduction_glove", glove | FREE, many),
        ("Transduction, GloVe, constrained", "transduction_glove", glove, many),
    ]
    for title, spec, overrides, _ in rows[1::3]:
        rows.append((title, spec, overrides, few))
        rows.append((f"{title}, no pruning", spec, overrides | NO_PRUNING, few))

    print("| EM / F1 (questions) | Overall | i.i.d. | Compositional | Zero-shot | ms a question |")
    print("|---|---|---|---|---|---|")
    for title, spec, overrides, limit in rows:
        out = given.out / f"{'_'.join(title.lower().replace(',', '').split())}_{limit}"
        metrics = kbqa.run(spec, data=given.data, overrides=overrides, limit=limit, out=out).metrics
        records = list(map(json.loads, (out / "details.jsonl").read_text().splitlines()))
        groups = [records, *([r for r in records if r["level"] == level] for level in LEVELS)]
        cells = " | ".join(map(cell, groups))
        print(f"| {title} | {cells} | {metrics['ms_per_question']:.0f} |", flush=True)


if __name__ == "__main__":
    main()
