"""Gives a made-up database some terms of an owner's: measures and sets."""

from conditions import integer
from worlds import Attribute

from kbqa import forms

_MEASURES = (
    "margin|yield|throughput|net value|exposure|load|gross profit|contribution|billings|wastage|"
    "revenue|turnover|uplift|burn|effort|footprint|takings|outlay|booked value|arr|gmv|recovery"
)
_SETS = (
    "major|key|problem|priority|stale|vip|small|heavy|flagship|healthy|dormant|standard|hot|"
    "high-value|at-risk|core|lapsed|express|bulk|star"
)


def _term(name):
    return "term:" + name.replace(" ", "_")


def add_terms(graph, chance):
    """The entries for schema.yaml. The graph's kinds learn of them."""
    found, events = {}, graph.events
    taken = " ".join(
        text
        for k in graph.kinds.values()
        for a in k.attributes
        for text in (a.label, *a.said("nouns"))
    )
    numbers = [each for each in events.attributes if "range" in each.entry]
    for _ in range(2):
        name = chance.pick(_MEASURES)
        if name.split()[-1] not in taken and name not in found:
            first, second = (chance.choice(numbers).chain[0].id for _ in range(2))
            found[name] = {
                "of": events.form.id,
                "form": f"({chance.pick('MUL|ADD')} {first} {second})",
                "total": True,
            }
            entry = {"range": [50, 20000], "adds": True, "nouns": name}
            events.attributes += [Attribute(entry, name, (forms.Relation(_term(name)),))] * 2
    for kind in chance.choices(list(graph.kinds.values()), k=3):
        word, numbers = (
            chance.pick(_SETS),
            [a for a in kind.attributes if "name" in a.entry and "range" in a.entry],
        )
        if numbers and not any(name.startswith(word) for name in found):
            low, high = (attribute := chance.choice(numbers)).entry["range"]
            test = forms.Comparison("gt", attribute.chain, integer(int((low * high) ** 0.5)))
            name = f"{word} {kind.nouns[0]}"
            found[name] = {"of": kind.form.id, "form": forms.to_text(test)}
            kind.sets.append((word, forms.Class(_term(name))))
    return found
