"""The sentence encoder under ONNX Runtime, which starts in a tenth of torch's time."""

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
from kbqa.interfaces import ComponentOptions, NameOrPath, Uses
from kbqa_plugins.common.embeddings.pretrained import MINILM_ONNX, REVISIONS, UsesPretrained
from kbqa_plugins.common.embeddings.sentence_encoder import SentenceEncoder

_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MOST_PIECES = 254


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


class OnnxEncoder(SentenceEncoder):
    """Texts go one a pass: in a batch, int8 would mix their scales."""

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
        super().__init__(name, REVISIONS.get(str(name)))

    def _states(self, words: Sequence[str]) -> tuple[np.ndarray, list[int]]:
        encoded = self._tokenizer.encode(list(words), is_pretokenized=True)
        ids = np.array([encoded.ids])
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return states, [-1 if word is None else word for word in encoded.word_ids]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        vectors = np.zeros((len(texts), self.width), np.float32)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            found = threads.map(self._vector, texts)
            for number in console.track(range(len(texts)), "Embedding"):
                vectors[number] = next(found)
        return vectors

    def is_rare(self, word: str) -> bool:
        """Whether its vocabulary lacks the word, as it does most names."""
        return self._tokenizer.token_to_id(word) is None


onnx_encoder = lru_cache(4)(OnnxEncoder)
"""One for all the graphs of a process."""


class OnnxEncoderOptions(ComponentOptions):
    pretrained: NameOrPath = Field(MINILM_ONNX, description="The frozen encoder, as ONNX.")


class UsesOnnxEncoder(UsesPretrained):
    """Mix it in to have the encoder that `options.pretrained` names, as `self.words`."""

    words = Uses(lambda _, name: onnx_encoder(name), "pretrained")

    def check_pretrained(self, name: str | Path) -> None:
        onnx_encoder(name)
