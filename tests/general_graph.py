"""A small graph for the bundled parser, unlike any that it was trained on."""

from helpers import PREFIXES

BAKERIES = {
    "Crumb": ("Springfield0", 1952, 640_000),
    "Rye Corner": ("Springfield1", 1988, 1_200_000),
    "Golden Oven": ("Marlow", 2004, 310_000),
    "Dough Street": ("Marlow", 2015, 90_000),
}
LOAVES = {
    "Country Sourdough": ("Crumb", 6, "wheat"),
    "Dark Pumpernickel": ("Crumb", 5, "rye"),
    "Milk Bun": ("Crumb", 1, "wheat"),
    "Seeded Batard": ("Rye Corner", 7, "spelt"),
    "Plain Bagel": ("Golden Oven", 2, "wheat"),
    "Caraway Round": ("Rye Corner", 4, "rye"),
}
TOWNS = {
    "Springfield0": ("Ashford", 5200),
    "Springfield1": ("Belmont", 87000),
    "Marlow": ("Ashford", 14000),
}


def _id(name):
    return ":" + name.replace(" ", "")


def bakeries():
    lines = [f':{name} a :County; rdfs:label "{name}" .' for name in ("Ashford", "Belmont")]
    for key, (county, people) in TOWNS.items():
        lines.append(f':{key} a :Town; rdfs:label "{key.rstrip("01")}"; :county :{county};')
        lines.append(f":population {people} .")
    for name, (town, year, revenue) in BAKERIES.items():
        lines.append(f'{_id(name)} a :Bakery; rdfs:label "{name}"; :town :{town};')
        lines.append(f':opened "{year}-03-01"^^xsd:date; :revenue {revenue} .')
    for name, (bakery, price, flour) in LOAVES.items():
        lines.append(f'{_id(name)} a :Loaf; rdfs:label "{name}"; :bakedBy {_id(bakery)};')
        lines.append(f':price {price}; :flour "{flour}" .')
    return PREFIXES + "\n".join(lines) + "\n"
