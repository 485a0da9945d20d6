"""Models, the searches that use them, and the networks inside a sequence model."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from kbqa.forms import Form, is_classic
from kbqa.interfaces.environment import GraphComponent
from kbqa.interfaces.training import Trainable, Training
from kbqa.values import Context, SearchResult

if TYPE_CHECKING:
    from kbqa.neural import DecoderNetwork, EncoderNetwork


class Model(GraphComponent, Trainable):
    """The parser. It also has one or more abilities: `Scorer`, `Stepper` and `Proposer`.

    One that learns implements `fit`, `save` and `load`. One that implements no `fit` is never
    trained or loaded, and opens what it needs in `prepare`.
    """

    kind = "model"
    requires: ClassVar[tuple[str, ...]] = ()
    """The optional keys of the spec that it cannot do without, such as `train.candidates`."""

    def expresses(self, form: Form) -> bool:
        """Whether the model can give this form: by default, if GrailQA's operators say it.

        The model and the search are trained on no other. It is asked before `fit` and `load`.
        """
        return is_classic(form)

    def fit(self, training: Training) -> None:
        """Learn from the examples. Leave it out if there is nothing to learn."""

    def save(self, folder: Path) -> None:
        """Write all that `load` needs. A model with a `fit` must implement it."""

    def load(self, folder: Path) -> None:
        """Become what `save` wrote. A model with a `fit` must implement it."""


def is_trained(component: type) -> bool:
    """Whether a component has a training stage, and so a folder of weights."""
    return issubclass(component, Trainable) and component.fit is not Model.fit


class Search(GraphComponent):
    """Finds a question's best forms with a model.

    Candidates that it leaves in `question.shared(Candidates, ...)` outlast a failure of the model.
    """

    kind = "search"
    needs: ClassVar[type] = Model
    """The ability that the model must have: `Scorer`, `Stepper` or `Proposer`."""

    @abstractmethod
    def search(self, context: Context, model: Model) -> SearchResult:
        """Hypotheses, best first, or the reason that there is none."""

    def search_many(self, contexts: Sequence[Context], model: Model) -> list[SearchResult]:
        """`search` for each of a batch. Override it to use the model's own batch methods."""
        return [self.search(context, model) for context in contexts]


class Encoder(GraphComponent):
    """Makes the network that turns contexts into question states and symbol embeddings."""

    kind = "encoder"

    @abstractmethod
    def create(self, training: Training) -> "EncoderNetwork":
        """A network that is ready to be trained."""

    @abstractmethod
    def restore(self, folder: Path) -> "EncoderNetwork":
        """A network shaped like the one whose `save_assets` filled `folder`."""


class Decoder(GraphComponent):
    """Makes the network that steps through a form's tokens."""

    kind = "decoder"

    @abstractmethod
    def create(self, state_size: int, symbol_size: int) -> "DecoderNetwork":
        """An untrained network for an encoder of these widths. The model loads its weights."""
