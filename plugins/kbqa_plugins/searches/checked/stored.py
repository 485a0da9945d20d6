"""The weights of the signs and the taught words, as a run folder holds them."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kbqa.errors import InputError
from kbqa.files import read_json_values, write_text
from kbqa.spec import bundled_specs
from kbqa_plugins.networks.feature_names import save_features, stored_features
from kbqa_plugins.searches.checked.account.meanings import Taught
from kbqa_plugins.searches.checked.calibration import first_weights
from kbqa_plugins.searches.checked.evidence import NAMES

CALIBRATION_FORMAT = 2

_FILE = "calibration.json"
# The bundled weights of format 1, for those of its signs that format 2 has too.
_BUNDLED_IN_FORMAT_1 = {
    "log_probability": 0.2601,
    "log_odds": 0.3623,
    "size": 0.2846,
    "empty": -0.7504,
    "empty_total": -0.224,
    "empty_by_denial": 0.5886,
    "blank_column": -0.0059,
    "yes_or_no": 0.4182,
    "inexact_name": 0.1313,
    "idle_part": -1.9338,
    "names_its_answer": -1.9399,
    "misplaced_string": -2.0234,
    "misuses_a_number": -2.017,
    "against_the_cue": -1.3148,
    "none_constant": -1.2274,
    "none_unanswerable": 0.1727,
    "none_unanswerable_odds": 0.3009,
    "none_best_log_probability": 0.1706,
    "none_inexact_and_unanswerable": -0.1245,
    "none_no_words": 0.0618,
}


class Calibration(NamedTuple):
    weights: np.ndarray
    taught: Taught
    is_migrated: bool = False


def save(calibration: Calibration, folder: Path) -> None:
    weights = calibration.weights.astype(float).round(4).tolist()
    stored = {
        "format": CALIBRATION_FORMAT,
        "weights": dict(zip(NAMES, weights, strict=True)),
        "taught": {item: sorted(listed) for item, listed in sorted(calibration.taught.items())},
    }
    write_text(folder / _FILE, json.dumps(stored, indent=1) + "\n")
    save_features(folder, {"signs": NAMES})


def load(folder: Path) -> Calibration:
    stored = read_json_values(folder / _FILE)[0]
    if stored["format"] > CALIBRATION_FORMAT:
        raise InputError(f"{folder / _FILE}: a later version of kbqa wrote it. Upgrade kbqa.")
    if stored["format"] == 1:
        return Calibration(_from_format_1(stored["weights"]), {}, is_migrated=True)
    if strange := sorted(set(stored_features(folder)["signs"]) - set(NAMES)):
        raise InputError(
            f"{folder}: these weights are for signs that this version does not compute "
            f"({', '.join(strange)}). Train them again."
        )
    # A sign that is newer than the run has the weight that it starts from.
    first = dict(zip(NAMES, first_weights().tolist(), strict=True))
    return Calibration(
        np.array([*(first | stored["weights"]).values()], np.float32), stored["taught"]
    )


def _from_format_1(weights: dict[str, float]) -> np.ndarray:
    """Today's bundled weights, moved by as much as the run had moved those of its day."""
    migrated = load(bundled_specs() / "general" / "components" / "search").weights
    for name, bundled in _BUNDLED_IN_FORMAT_1.items():
        migrated[NAMES.index(name)] += weights[name] - bundled
    return migrated
