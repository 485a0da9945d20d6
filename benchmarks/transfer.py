"""The paper's transfer experiment: from GrailQA to WebQSP. Prints Markdown."""

import argparse
from pathlib import Path

import kbqa


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="A run trained on GrailQA.")
    parser.add_argument("webqsp", help="The WebQSP data folder.")
    parser.add_argument("--out", type=Path, default=Path("runs/transfer"))
    given = parser.parse_args()
    tuned = {"train.init_from": given.source}
    settings = {
        "GrailQA only": tuned | {"train.epochs": 0},
        "WebQSP only": {},
        "GrailQA, then 10% of WebQSP": tuned | {"train.share": 0.1},
        "GrailQA, then all of WebQSP": tuned,
    }
    print("| Trained on | EM | F1 |\n|---|---|---|")
    for number, (title, overrides) in enumerate(settings.items()):
        # WebQSP's gold forms use Freebase's base.* relations.
        overrides = overrides | {"kb.exclude_prefixes": []}
        spec, out = given.source / "spec.yaml", given.out / str(number)
        overall = kbqa.run(spec, data=given.webqsp, overrides=overrides, out=out).metrics["overall"]
        print(f"| {title} | {overall['em']:.1f} | {overall['f1']:.1f} |", flush=True)


if __name__ == "__main__":
    main()
