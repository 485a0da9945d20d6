"""Denials, numbers and lists, as people write them."""

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()


def denied(predicate, many, chance):
    base, past, rest = predicate.parts
    if past and chance.maybe(0.3):
        return f"never {past} {rest}"
    if base == "have" and rest.startswith(("a ", "any ")) and chance.maybe(0.7):
        return f"{'have' if many else 'has'} no {rest.partition(' ')[2]}"
    negation = chance.choice((" not", " not", "n't"))
    return f"{predicate.auxiliary(many)}{negation} {predicate.bare}"


def spelt(number, chance):
    if number <= 10 and chance.maybe(0.5):
        return _NUMBER_WORDS[number]
    ways = [str(number)] * 2 + [f"{number:,}"]
    if number >= 10**6:
        ways += [f"{number / 10**6:g} million", f"{number / 10**6:g}M"] * 2
    elif number >= 1000:
        ways += [f"{number / 1000:g}k"] * 2 + [f"{number / 1000:g} thousand"]
    return chance.choice(ways)


def listed(texts):
    return " and ".join(filter(None, (", ".join(texts[:-1]), texts[-1])))
