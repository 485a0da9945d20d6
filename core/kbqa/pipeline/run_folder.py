"""The stored form of a run."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kbqa.config.document import dump_yaml
from kbqa.config.parts import Part
from kbqa.errors import InputError
from kbqa.files import make_folder, read_json_values, staged_folder, write_json, write_text
from kbqa.interfaces.models import is_trained
from kbqa.spec.model import Spec

RUN_FORMAT = 1

_MANIFEST = "run.json"
_COMPONENTS = "components"
_RESULTS = ("predictions.json", "metrics.json", "details.jsonl", "links.json", "report.html")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def spec_file(self) -> Path:
        return self.path / "spec.yaml"

    def check_writable(self) -> None:
        """An earlier run may be replaced. Files that no run wrote are never overwritten."""
        make_folder(self.path)
        taken = [n for n in ("spec.yaml", _COMPONENTS, *_RESULTS) if (self.path / n).exists()]
        if taken and not (self.path / _MANIFEST).exists():
            raise InputError(
                f"{self.path}: holds {taken[0]} but is not a run folder. Choose another --out."
            )

    def manifest(self) -> dict[str, Any]:
        file = self.path / _MANIFEST
        if not file.is_file():
            raise InputError(
                f"{self.path}: not a run folder (no {_MANIFEST}). Give one that `kbqa run` wrote."
            )
        manifest = read_json_values(file)[0]
        if not isinstance(manifest, dict) or manifest.get("format") != RUN_FORMAT:
            raise InputError(
                f"{file}: this version of kbqa reads run format {RUN_FORMAT} only. Upgrade kbqa."
            )
        if not manifest.get("complete"):
            raise InputError(f"{self.path}: this run was cut short. Repeat its `kbqa run` command.")
        return manifest

    def trained(self) -> dict[str, Path]:
        folders = {place: self.path / _COMPONENTS / place for place in self.manifest()["trained"]}
        for folder in folders.values():
            if not folder.is_dir():
                raise InputError(f"{folder}: missing. Copy the run folder again, whole.")
        return folders

    def trained_for(self, stored: Spec, changed: Spec) -> dict[str, Path]:
        """The stored weights, provided that the changes need no others."""
        before, folders = dict(stored.inference_parts()), self.trained()
        for place, part in changed.inference_parts():
            if is_trained(part.component) and (
                place not in folders or _learnt_options(part) != _learnt_options(before[place])
            ):
                raise InputError(
                    f"{self.path}: this change to {place} needs training. Use `kbqa run "
                    f"{self.spec_file}` with the same --set."
                )
        return folders

    @contextmanager
    def storing(
        self, spec: Spec, trained: Mapping[str, Path], notices: list[str]
    ) -> Iterator[None]:
        """Store the system. The run is complete once the block has added its results."""
        places = [place for place, _ in spec.inference_parts() if place in trained]
        manifest = {"format": RUN_FORMAT, "kbqa": version("kbqa"), "complete": False}
        with staged_folder(self.path / _COMPONENTS) as folder:
            for place in places:
                shutil.copytree(trained[place], folder / place)
            write_json(self.path / _MANIFEST, manifest)
        comments = "".join(f"# {' '.join(notice.split())}\n" for notice in notices)
        write_text(self.spec_file, comments + dump_yaml(spec.model_dump(mode="json")))
        yield
        manifest |= {"complete": True, "trained": places, "notices": notices}
        write_json(self.path / _MANIFEST, manifest)


def _learnt_options(part: Part[Any]) -> dict[str, Any]:
    return {k: v for k, v in part.as_block().items() if k not in part.options.inference_only}
