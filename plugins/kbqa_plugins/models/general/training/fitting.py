"""From labelled questions to weights."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch

from kbqa.errors import InputError, some
from kbqa.interfaces import Corpus, Training
from kbqa.text import words
from kbqa.values import Question
from kbqa_plugins.models.general.derivations import Derivation
from kbqa_plugins.models.general.features import Features
from kbqa_plugins.models.general.options import GeneralOptions
from kbqa_plugins.models.general.training.instances import instance_of
from kbqa_plugins.models.general.training.shards import Contents, shards
from kbqa_plugins.models.general.training.tensors import batch_of
from kbqa_plugins.models.general.training.trainer import NetworkTrainer
from kbqa_plugins.models.general.training.training_set import Reader, training_set

_SUBJECTS_OF_A_COMMON_WORD = 10


def new_features(corpora: Sequence[Corpus]) -> Features:
    """Common words say how to ask. A word of few subjects would let topics be learnt by heart.

    Folders whose names are the same up to a dash have one subject.
    """
    by_subject: dict[str, set[str]] = {}
    for corpus in corpora:
        subject = corpus.env.data.folder.name.partition("-")[0] if corpus.env.data.folder else ""
        said = (word for example in corpus.examples for word in words(example.question.text))
        by_subject.setdefault(subject, set()).update(said)
    counts = Counter(word for said in by_subject.values() for word in said)
    common = sorted(word for word, count in counts.items() if count >= _SUBJECTS_OF_A_COMMON_WORD)
    return Features({word: number for number, word in enumerate(common, 1)})


def _report(contents: Sequence[Contents], notice: Callable[[str], None]) -> None:
    failures: dict[str, list[str]] = {}
    for reason, qids in (pair for each in contents for pair in each.failures.items()):
        failures.setdefault(reason, []).extend(qids)
    for reason, qids in sorted(failures.items()):
        notice(f"The parser does not learn from {len(qids):,} questions ({reason}): {some(qids)}.")
    if not any(each.batches for each in contents):
        raise InputError("the parser can write none of the training forms. Add other questions.")


def fitted(
    corpora: Sequence[Corpus],
    read: Reader,
    training: Training,
    options: GeneralOptions,
    features: Features,
    start: Mapping[str, np.ndarray],
) -> dict[str, np.ndarray]:
    """The first corpus is the run's own, and may have no questions."""
    env, schedule = corpora[0].env, training.schedule
    listed = [each for each in corpora if schedule.epochs and (each.examples or each.validation)]
    make = partial(training_set, read=read, options=options, features=features)
    # A process that has used a GPU cannot be forked, so the shards come first.
    with shards(listed, make, options.workers, schedule.batch_size) as dealt:
        parts = env.build(options.encoder), env.build(options.decoder)
        trainer = NetworkTrainer(*parts, options, features, start)
        torch.manual_seed(training.seed)
        anything = Derivation(read(corpora[0], Question("", "what?")), [])
        trainer.loss(batch_of([instance_of(anything, features)]))  # makes the weights
        if listed:
            for shard in dealt:
                shard.start("contents")
            contents = [shard.take() for shard in dealt]
            _report(contents, env.notice)
            trainer.fit(list(zip(dealt, contents, strict=True)), training)
    return trainer.layers.as_arrays()
