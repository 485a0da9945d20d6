"""The `lstm` decoder."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from kbqa.errors import InputError
from kbqa.interfaces import ComponentOptions, Decoder

if TYPE_CHECKING:
    from kbqa.neural import DecoderNetwork


class Lstm(Decoder):
    """An LSTM cell as wide as the encoder's states, which attends to the question."""

    class Options(ComponentOptions):
        output: Literal["projection", "state"] = Field(
            "projection",
            description="What meets the symbols: a linear map of [context; state], or the state.",
        )
        dropout: float = Field(0.3, ge=0, lt=1)

    options: Options

    def create(self, state_size: int, symbol_size: int) -> "DecoderNetwork":
        from kbqa_plugins.decoders.lstm.network import LstmNetwork

        project = self.options.output == "projection"
        if not project and state_size != symbol_size:
            raise InputError(
                f"model.decoder.output: 'state' needs states as wide as symbols, but they have "
                f"{state_size} and {symbol_size} dimensions. Use 'projection'."
            )
        return LstmNetwork(state_size, symbol_size, project, self.options.dropout)
