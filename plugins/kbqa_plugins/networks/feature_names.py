"""The names of a network's inputs, which are saved with its weights."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from kbqa.errors import InputError
from kbqa.files import read_json_values, write_text

FeatureNames = Mapping[str, Sequence[str]]

FEATURES_FILE = "features.json"


def save_features(folder: Path, features: FeatureNames) -> None:
    write_text(folder / FEATURES_FILE, json.dumps({"format": 1, "features": features}))


def stored_features(folder: Path, unnamed: Path | None = None) -> FeatureNames:
    file = folder / FEATURES_FILE
    stored = read_json_values(file if file.exists() or unnamed is None else unnamed)[0]
    return dict(stored["features"])


def check_features(folder: Path, features: FeatureNames, unnamed: Path | None = None) -> None:
    stored = stored_features(folder, unnamed)
    for table in sorted({*features, *stored}):
        trained, today = list(stored.get(table, ())), list(features.get(table, ()))
        if trained != today:
            differing = sorted(set(trained) ^ set(today))
            raise InputError(
                f"{folder}: these weights were trained on other features than this version "
                f"computes ({table}: {', '.join(differing) or 'another order'}). Train them again."
            )
