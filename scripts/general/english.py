"""The little grammar that generated questions need."""

from dataclasses import dataclass

from kbqa_plugins.generators.templates.english import plural

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()


@dataclass(frozen=True)
class Predicate:
    """Such as "be written by Ann", or "write/wrote Emma", which is always in the past."""

    text: str

    @property
    def _parts(self):
        verb, _, rest = self.text.partition(" ")
        base, _, past = verb.partition("/")
        return base, past, rest

    @property
    def complement(self):
        """What can follow a noun without "that": "written by Ann", "costing 5"."""
        base, past, rest = self._parts
        if base in ("be", "was"):
            return rest if " " in rest and not rest.startswith(("a ", "the ")) else ""
        if base == "have":
            return f"with {rest}"
        is_doubled = base in ("run", "sit", "stop", "star", "get", "fit", "begin")
        stem = base + base[-1] if is_doubled else base[:-1] if base.endswith("e") else base
        return "" if past or base in ("lie", "see") else f"{stem}ing {rest}"

    def auxiliary(self, many):
        base, past, _ = self._parts
        forms = {"be": ("is", "are"), "was": ("was", "were")}
        return forms.get(base, ("did", "did") if past else ("does", "do"))[many]

    @property
    def bare(self):
        """What follows the auxiliary."""
        base, _, rest = self._parts
        return rest if base in ("be", "was") else f"{base} {rest}"

    def said(self, many):
        base, past, rest = self._parts
        if base in ("be", "was"):
            return f"{self.auxiliary(many)} {rest}"
        third = "has" if base == "have" else "goes" if base == "go" else plural(base)
        return f"{past or (base if many else third)} {rest}"

    def denied(self, many, chance):
        base, past, rest = self._parts
        if past and chance.random() < 0.3:
            return f"never {past} {rest}"
        if base == "have" and rest.startswith(("a ", "any ")) and chance.random() < 0.7:
            return f"{'have' if many else 'has'} no {rest.partition(' ')[2]}"
        negation = chance.choice((" not", " not", "n't"))
        return f"{self.auxiliary(many)}{negation} {self.bare}"


def degrees(adjective):
    """Its comparative and its superlative."""
    listed = adjective.split("/")
    return listed[1:] if len(listed) == 3 else [f"more {adjective}", f"most {adjective}"]


def spelt(number, chance):
    if number <= 10 and chance.random() < 0.5:
        return _NUMBER_WORDS[number]
    ways = [str(number)] * 2 + [f"{number:,}"]
    if number >= 10**6:
        ways += [f"{number / 10**6:g} million", f"{number / 10**6:g}M"] * 2
    elif number >= 1000:
        ways += [f"{number / 1000:g}k"] * 2 + [f"{number / 1000:g} thousand"]
    return chance.choice(ways)


def listed(texts):
    return " and ".join(filter(None, (", ".join(texts[:-1]), texts[-1])))
