"""What a user is told when the sentence encoder is missing or damaged."""

from pathlib import Path

import pytest
from huggingface_hub import constants, hf_hub_download

import kbqa
from kbqa_plugins.common.embeddings.onnx_encoder import OnnxEncoder
from kbqa_plugins.common.embeddings.pretrained import MINILM_ONNX, REVISIONS

FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
REVISION = REVISIONS[MINILM_ONNX]


@pytest.fixture
def originals():
    OnnxEncoder(MINILM_ONNX)  # Fetches them, if they are not here yet.
    return {
        file: Path(hf_hub_download(MINILM_ONNX, file, revision=REVISION, local_files_only=True))
        for file in FILES
    }


@pytest.fixture
def offline_cache(originals, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "hub" / "models--Xenova--all-MiniLM-L6-v2"


def fill(cache, originals, cut=None):
    for file, original in originals.items():
        copy = cache / "snapshots" / REVISION / file
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(original.read_bytes()[: 5000 if file == cut else None])


def test_offline_the_advice_for_a_missing_encoder_works(offline_cache, originals):
    with pytest.raises(kbqa.InputError, match=f"hf download {MINILM_ONNX} .*{REVISION}") as raised:
        OnnxEncoder(MINILM_ONNX)
    assert str(offline_cache) in str(raised.value) and "pretrained" not in str(raised.value)
    fill(offline_cache, originals)
    assert OnnxEncoder(MINILM_ONNX).width == 384


@pytest.mark.parametrize("file", FILES)
def test_a_file_that_is_cut_short_is_named(offline_cache, originals, file):
    fill(offline_cache, originals, cut=file)
    with pytest.raises(kbqa.InputError, match=f"{file}: cut short.*--force-download"):
        OnnxEncoder(MINILM_ONNX)
