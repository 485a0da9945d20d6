"""The time to the first answer on a file of 100,000 triples, and for later ones."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean, median

from measuring import timed

import kbqa

TRIPLES = 100_000
REPEATS = 3
SYLLABLES = "ka lo mi ren tor vi sa del nu bar fen go hal is jun".split()
COUNTRIES = "France Germany Spain Italy Poland Norway Japan Brazil Canada Kenya".split()
QUESTIONS = (
    "which suppliers have no products?",
    "how many customers are in {country}?",
    "what is the price of {product}?",
    "who supplies {product}?",
    "the 3 most expensive products of {supplier}",
    "total quantity of the orders of {customer}",
    "did {customer} order {product}?",
    "average price of products per supplier",
    "which customers in {country} placed an order after 2022?",
    "which supplier has the most products?",
)


def shop(chance):
    """Turtle, and the names of each kind of thing."""

    def name():
        return " ".join("".join(chance.choices(SYLLABLES, k=3)).title() for _ in range(2))

    sizes = {"supplier": 400, "product": 5000, "customer": 4000}
    names = {kind: [name() for _ in range(size)] for kind, size in sizes.items()}

    def one(kind):
        return f":{kind}{chance.randrange(sizes[kind] - 5)}"

    def facts(kind):
        if kind == "product":
            return f":supplier {one('supplier')}; :price {chance.uniform(1, 900):.2f}"
        return f':country "{chance.choice(COUNTRIES)}"; :phone "{chance.randrange(10**9)}"'

    lines = [
        f':{kind}{number} a :{kind.title()}; rdfs:label "{text}"; {facts(kind)} .'
        for kind, listed in names.items()
        for number, text in enumerate(listed)
    ]
    for number in range((TRIPLES - 4 * len(lines)) // 5):
        day = f"{chance.randint(2018, 2024)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        lines.append(
            f":order{number} a :Order; :customer {one('customer')}; :product {one('product')}; "
            f':quantity {chance.randint(1, 20)}; :date "{day}"^^xsd:date .'
        )
    prefixes = (
        "@prefix : <https://example.org/shop/> .",
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .",
        "@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .",
    )
    return "\n".join((*prefixes, *lines)), names | {"country": COUNTRIES}


def run(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def main():
    chance = random.Random(0)
    text, names = shop(chance)
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "shop.ttl")).write_text(text)
        command, cold, warm = ("-m", "kbqa", "ask", file, QUESTIONS[0]), [], []
        for number in range(REPEATS):
            os.environ["KBQA_CACHE"] = f"{scratch}/cache{number}"
            cold.append(timed(run, *command)[1])
            warm.append(timed(run, *command)[1])
        parser = kbqa.load(file)
        parser.ask("what is there?")  # opens the indexes
        filled = (
            question.format(**{kind: chance.choice(listed) for kind, listed in names.items()})
            for question in QUESTIONS * 10
        )
        each = fmean(timed(parser.ask, question)[1] for question in filled)
    bert = median(timed(run, "-c", "from transformers import BertModel")[1] for _ in range(REPEATS))
    print("| Step | Seconds | As a share of importing BERT |\n|---|---|---|")
    for title, seconds in (
        ("`kbqa ask`, cold cache", median(cold)),
        ("`kbqa ask`, warm cache", median(warm)),
        ("A further question", each),
    ):
        print(f"| {title} | {seconds:.3f} | {seconds / bert:.3f} |")


if __name__ == "__main__":
    main()
