"""A frozen sentence encoder under ONNX Runtime, which starts in a tenth of torch's time."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from kbqa import console
from kbqa.errors import InputError
from kbqa.interfaces import ComponentOptions, GraphComponent, NameOrPath, Uses

MINILM_ONNX = "Xenova/all-MiniLM-L6-v2"

# The bundled weights were trained under this very commit.
REVISIONS = {MINILM_ONNX: "751bff37182d3f1213fa05d7196b954e230abad9"}
_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MOST_PIECES = 254
_TEXTS_KEPT = 100_000


def is_onnx(name: str | Path) -> bool:
    return (name / _FILES[0]).is_file() if isinstance(name, Path) else name in REVISIONS


def _located(name: str | Path, file: str) -> str:
    """A copy that is already on this machine is used without asking the hub."""
    if isinstance(name, Path):
        if not (name / file).is_file():
            raise InputError(f"{name / file}: no such file. The folder needs {', '.join(_FILES)}.")
        return str(name / file)
    import huggingface_hub

    try:
        found = huggingface_hub.try_to_load_from_cache(name, file, revision=REVISIONS.get(name))
        if isinstance(found, str):
            return found
        return str(huggingface_hub.hf_hub_download(name, file, revision=REVISIONS.get(name)))
    except Exception as error:  # the hub has many of its own
        folder = Path(huggingface_hub.constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
        raise InputError(
            f"{name}: cannot fetch {file} ({_summary(error)}). Check the name and the connection. "
            f"Or run `{_download_command(name)}` on a machine that is online, and copy the model's "
            f"folder from its cache to {folder}."
        ) from None


def _download_command(name: str) -> str:
    revision = f" --revision {REVISIONS[name]}" if name in REVISIONS else ""
    return f"hf download {name} {' '.join(_FILES)}{revision}"


def _summary(error: Exception) -> str:
    return " ".join(str(error).split())[:300]


def _loaded(name: str | Path, file: str, load: Callable[[str], Any]) -> Any:
    path = _located(name, file)
    try:
        return load(path)
    except Exception as error:  # ONNX Runtime and the tokenizers have no common base
        remedy = "Copy it again, whole."
        if not isinstance(name, Path):
            remedy = f"Fetch it again: {_download_command(name)} --force-download"
        raise InputError(f"{path}: cut short or damaged ({_summary(error)}). {remedy}") from None


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


class WordEncoder:
    """Every vector has length one. Texts go one a pass: in a batch, int8 would mix their scales."""

    def __init__(self, name: str | Path) -> None:
        import onnxruntime
        import tokenizers

        model, tokenizer = _FILES
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        session = partial(
            onnxruntime.InferenceSession, sess_options=options, providers=["CPUExecutionProvider"]
        )
        self._session = _loaded(name, model, session)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = _loaded(name, tokenizer, tokenizers.Tokenizer.from_file)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_PIECES)
        self.vector = lru_cache(_TEXTS_KEPT)(self._vector)
        self.width = len(self.vector(""))

    def _states(self, words: Sequence[str]) -> tuple[np.ndarray, list[int | None]]:
        encoded = self._tokenizer.encode(list(words), is_pretokenized=True)
        ids = np.array([encoded.ids])
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return states, encoded.word_ids

    def _vector(self, text: str) -> np.ndarray:
        return _unit(self._states(text.split())[0].mean(0))

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, width], on every core."""
        vectors = np.zeros((len(texts), self.width), np.float32)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            found = threads.map(self._vector, texts)
            for number in console.track(range(len(texts)), "Embedding"):
                vectors[number] = next(found)
        return vectors

    def is_rare(self, word: str) -> bool:
        """Whether its vocabulary lacks the word, as it does most names."""
        return self._tokenizer.token_to_id(word) is None

    def read(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word in its context, zero past the length limit; and the whole sentence."""
        states, owners = self._states(words)
        owned = np.arange(len(words))[:, None] == [-1 if n is None else n for n in owners]
        return _unit(owned.astype(np.float32) @ states), _unit(states.mean(0))


word_encoder = lru_cache(4)(WordEncoder)
"""One for all the graphs of a process."""


class WordEncoderOptions(ComponentOptions):
    pretrained: NameOrPath = Field(MINILM_ONNX, description="The frozen encoder, as ONNX.")


class UsesWordEncoder(GraphComponent):
    words = Uses(lambda _, name: word_encoder(name), "pretrained")

    def pretrained_revisions(self) -> dict[str, str | None]:
        return {str(self.options.pretrained): REVISIONS.get(self.options.pretrained)}

    def check(self) -> None:
        super().check()
        self.words  # noqa: B018
