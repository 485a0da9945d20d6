"""The `relational` graph encoder."""

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from kbqa.interfaces import Array, ComponentOptions, GraphEncoder, Layers, NodeBatch


class Relational(GraphEncoder):
    """A transformer whose attention sees how each two nodes relate."""

    class Options(ComponentOptions):
        layers: NonNegativeInt = 5
        width: PositiveInt = 160
        heads: PositiveInt = 8
        edges: bool = Field(True, description="Without them, it is a plain transformer.")
        dropout: float = Field(0.1, ge=0, lt=1)

        @model_validator(mode="after")
        def _divisible(self) -> "Relational.Options":
            if self.width % self.heads:
                raise ValueError("the width must be a multiple of the heads.")
            return self

    options: Options

    def encode(self, layers: Layers, batch: NodeBatch) -> Array:
        width, share = self.options.width, self.options.dropout
        states = (
            layers.linear("encoder/vectors", batch.vectors, width)
            + layers.linear("encoder/traits", batch.traits, width)
            + layers.table("encoder/words", (batch.word_count, width), 0.3)[batch.words]
        )
        states = layers.dropout(states, share)
        edges = batch.edges if self.options.edges else batch.edges[..., :1] * 0
        for name in (f"encoder/{number}" for number in range(self.options.layers)):
            seen = self._attend(layers, name, layers.norm(f"{name}/first", states), edges, batch)
            states = states + layers.dropout(seen, share)
            inner = layers.linear(f"{name}/up", layers.norm(f"{name}/second", states), 2 * width)
            states = states + layers.linear(f"{name}/down", layers.relu(inner), width)
        return layers.norm("encoder/last", states)

    def _attend(
        self, layers: Layers, name: str, states: Array, edges: Array, batch: NodeBatch
    ) -> Array:
        (size, nodes, width), heads, channels = states.shape, self.options.heads, edges.shape[-1]
        each, rows = width // heads, size * nodes
        queries, keys, values = (
            layers.linear(f"{name}/{part}", states, width).reshape(size, nodes, heads, each)
            for part in ("queries", "keys", "values")
        )
        queries, edges = queries * each**-0.5, edges.reshape(rows, nodes, channels)
        by_head = queries.reshape(rows, heads, each).swapaxes(0, 1)
        wanted = by_head @ layers.table(f"{name}/edge_keys", (heads, each, channels), 1.0)
        wanted = wanted + 4 * layers.table(f"{name}/edge_bias", (heads, 1, channels), 0.4)
        by_edge = (wanted.swapaxes(0, 1) @ edges.swapaxes(1, 2)).reshape(size, nodes, heads, nodes)
        by_content = queries.swapaxes(1, 2) @ keys.swapaxes(1, 2).swapaxes(2, 3)
        # [batch, nodes, heads, nodes]
        weights = layers.softmax(by_edge + by_content.swapaxes(1, 2) + batch.padding[:, None, None])
        met = (weights.reshape(rows, heads, nodes) @ edges).swapaxes(
            0, 1
        )  # [heads, rows, channels]
        told = met @ layers.table(f"{name}/edge_values", (heads, channels, each), 1.0)
        seen = (weights.swapaxes(1, 2) @ values.swapaxes(1, 2)).swapaxes(1, 2)
        seen = seen.reshape(size, nodes, width) + told.swapaxes(0, 1).reshape(size, nodes, width)
        return layers.linear(f"{name}/out", seen, width)
