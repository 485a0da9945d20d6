"""The trained networks in numpy, for one question. Torch takes five times as long on such tables.

The first axis of every array is the member. `network.py` is the same sum, and explains it.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kbqa_plugins.models.matcher.columns import BESIDES_STRICTNESS, WORD_FLAGS
from kbqa_plugins.models.matcher.features import Features, Words

if TYPE_CHECKING:
    from kbqa_plugins.models.matcher.network import MatcherNetwork

_IS_CONTENT = WORD_FLAGS.index("is_content")


class Reading(NamedTuple):
    gates: np.ndarray
    places: np.ndarray
    weights: np.ndarray
    summary: np.ndarray
    traits: np.ndarray
    no_form: np.ndarray


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return np.asarray(0.5 * np.tanh(0.5 * values) + 0.5)


def _relu(values: np.ndarray) -> np.ndarray:
    return np.asarray(np.maximum(values, 0, out=values))


def _side_by_side(*tables: np.ndarray) -> np.ndarray:
    """Those after the first may be the same for all members, or for all rows."""
    joined = np.empty((*tables[0].shape[:2], sum(t.shape[-1] for t in tables)), np.float32)
    start = 0
    for table in tables:
        joined[..., start : (start := start + table.shape[-1])] = table
    return joined


class Panel:
    def __init__(self, networks: "Sequence[MatcherNetwork]") -> None:
        self.size, self._network = len(networks), networks[0]
        states = [network.state_dict() for network in networks]
        self._held = {key: np.stack([s[key].numpy() for s in states]) for key in states[0]}
        # A layer is its matrix, transposed, and its bias.
        self._layers = {
            key.removesuffix(".bias"): (
                np.ascontiguousarray(self._held[key.replace("bias", "weight")].swapaxes(1, 2)),
                bias[:, None],
            )
            for key, bias in self._held.items()
            if key.endswith(".bias")
        }
        lstm = {
            name: np.stack([self._held[f"reader.{name}_l0{way}"] for way in ("", "_reverse")], 1)
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        }
        self._from_word, self._from_state = (
            np.ascontiguousarray(lstm[name].swapaxes(2, 3)) for name in ("weight_ih", "weight_hh")
        )
        self._gate_bias = (lstm["bias_ih"] + lstm["bias_hh"])[:, :, None]
        self._explains = _sigmoid(self._held["explains.weight"])

    def _through(self, layer: str, inputs: np.ndarray) -> np.ndarray:
        matrix, bias = self._layers[layer]
        outputs = inputs @ matrix
        outputs += bias
        return np.asarray(outputs)

    def _states(self, inputs: np.ndarray) -> np.ndarray:
        """Both directions of the LSTM advance together."""
        given = np.stack([inputs, inputs[:, ::-1]], 1) @ self._from_word + self._gate_bias
        width = self._from_state.shape[2]
        state = cell = np.zeros((self.size, 2, 1, width), np.float32)
        states = []
        for place in range(inputs.shape[1]):
            sums = given[:, :, place, None] + state @ self._from_state
            gates, new = _sigmoid(sums), np.tanh(sums[..., 2 * width : 3 * width])
            cell = gates[..., width : 2 * width] * cell + gates[..., :width] * new
            states.append(state := gates[..., 3 * width :] * np.tanh(cell))
        both = np.concatenate(states, 2)
        return _side_by_side(both[:, 0], both[:, 1, ::-1])

    def read(self, words: Words) -> Reading:
        flags, network = words.flags, self._network
        vectors = self._held["words.weight"][:, network.numbers_of(words)]
        states = self._states(_side_by_side(vectors, flags))
        per_word = self._through("per_word", _side_by_side(states, flags))
        whole = self._through("per_question.1", states.max(1, keepdims=True))
        places, summary = 1 + network.PLACES, network.SUMMARY
        return Reading(
            gates=_sigmoid(per_word[:, None, :, 0] + 2),
            places=np.tanh(per_word[..., 1:places]),
            weights=_sigmoid(per_word[..., places:] + 2 * flags[:, _IS_CONTENT, None] - 2),
            summary=np.tanh(whole[..., :summary]),
            traits=3 * whole[..., summary:-1].swapaxes(1, 2),
            no_form=3 * whole[..., -1:],
        )

    def _units(self, read: Reading, x: Features) -> tuple[np.ndarray, np.ndarray]:
        """Each unit's vector, and how far it explains each word."""
        members, (matrix, bias) = self.size, self._layers["match"]
        meets = (x.matches.reshape(-1, matrix.shape[1]) @ matrix + bias).reshape(
            members, *x.matches.shape[:2]
        )
        meets = _sigmoid(meets) * read.gates * x.phrases.any(1, keepdims=True)
        places = meets @ read.places / (meets.sum(2, keepdims=True) + 0.5)
        given = np.concatenate(
            [np.broadcast_to(x.phrases, (members, *x.phrases.shape)), 2 * places], 2
        )
        phrases = _relu(self._through("phrase.0", given))
        near = meets[:, None] @ x.usage_sides
        units = _side_by_side(
            phrases.take(x.unit_phrases, 1).reshape(members, len(x.units), -1),
            near[:, x.unit_usages[:, None], x.unit_phrases].reshape(members, len(x.units), -1),
            x.units,
        )
        units = self._through("unit_input", units)
        units += self._held["roles.weight"].take(x.unit_roles, 1)
        shares = self._explains.take(x.unit_roles, 1).swapaxes(1, 2)[..., None]
        explained = (meets.take(x.unit_phrases.T, 1) * shares).max(1)
        return self._through("unit.2", _relu(units)), explained

    def opinions(self, read: Reading, x: Features) -> np.ndarray:
        """[forms, 2]: the score and the promise against "no form", summed over the members."""
        units, explained = self._units(read, x)
        slots = x.form_units.T[x.form_units.any(0)]
        used = x.usage_words.astype(np.float32)[x.form_usages]
        each = explained.take(slots, 1)
        twice = (each.max(1) * used).sum(2, keepdims=True) / 2
        each *= 1 - used
        first = second = np.zeros_like(each[:, 0])
        for slot in range(len(slots)):
            second = np.maximum(second, np.minimum(first, each[:, slot]))
            first = np.maximum(first, each[:, slot])
        novel = _relu(each - second[:, None]).reshape(self.size, slots.size, -1) @ read.weights
        units[:, 0] = -np.inf  # padding, which the rectifier then makes zero
        parts = self._through("novelty", novel)
        parts += units.take(slots.ravel(), 1)
        parts = _relu(parts).reshape(self.size, *slots.shape, -1)
        coverage = [share @ read.weights for share in (1 - used - first, first, second)]
        fit = x.form_traits.astype(np.float32) @ read.traits
        inputs = _side_by_side(
            parts[:, 0],
            parts[:, 1:].sum(1),
            parts[:, 1:].max(1, initial=0),
            *coverage,
            x.forms[:, BESIDES_STRICTNESS],
            x.form_traits,
            read.summary,
            fit / 4,
            twice,
        )
        hidden = _relu(self._through("form.2", _relu(self._through("form.0", inputs))))
        scores = 2 * self._through("heads", _side_by_side(hidden, *coverage[:2], x.forms))
        scores[..., :1] += fit
        return np.asarray((scores - read.no_form).sum(0))
