"""The paper's main table, measured with the laptop specs. Prints Markdown."""

import argparse
from pathlib import Path

import kbqa

LEVELS = ("i.i.d.", "compositional", "zero-shot")
NO_PRUNING = {"vocabulary.use": "full_schema"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--vectors", required=True, help="A GloVe file, or a gensim-data name.")
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--unpruned-questions", type=int, default=100)
    parser.add_argument("--out", type=Path, default=Path("runs/paper_table"))
    given = parser.parse_args()

    glove = {"model.encoder.vectors": given.vectors, "linker.use": "ner_facc1"}
    rows = [
        ("Ranking, BERT", "ranking_bert", {}, given.questions),
        ("Transduction, BERT", "transduction_bert", {}, given.questions),
        ("Ranking, GloVe", "ranking_glove", glove, given.questions),
        ("Transduction, GloVe", "transduction_glove", glove, given.questions),
    ]
    for title, spec, overrides, _ in rows[1::2]:
        rows.append((title, spec, overrides, given.unpruned_questions))
        rows.append(
            (f"{title}, no pruning", spec, overrides | NO_PRUNING, given.unpruned_questions)
        )

    print("| EM / F1 (questions) | Overall | i.i.d. | Compositional | Zero-shot |")
    print("|---|---|---|---|---|")
    for title, spec, overrides, limit in rows:
        out = given.out / f"{spec}{'_no_pruning' * ('vocabulary.use' in overrides)}_{limit}"
        metrics = kbqa.run(spec, data=given.data, overrides=overrides, limit=limit, out=out).metrics
        groups = [metrics["overall"], *map(metrics["levels"].get, LEVELS)]
        cells = [f"{g['em']:.1f} / {g['f1']:.1f} ({g['n']})" if g else "" for g in groups]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
