"""Made-up names for the things of a world."""

FIRST = """
Ana Ben Carla David Elif Femi Greta Hugo Ines Jonas Kiran Lena Marco Nadia Omar Paula Quinn Rosa Sam
Tara Umar Vera Will Xenia Yusuf Zoe Mark Grace Peter Maria John Sofia
""".split()
LAST = """
Abara Berg Costa Duval Evans Fischer Garcia Haas Ito Jensen Khan Lopez Moreau Novak Okafor Park
Rossi Silva Tanaka Varga Weber Young Brown Hill Baker Stone Wood Price King Long
""".split()
PLACES = """
Avon Bergen Cordoba Dover Essen Fargo Galway Hudson Izmir Jasper Kent Lucca Malmo Nantes Orly Pisa
Quito Rhone Salem Tyrol Utica Verona Wells York Zadar Alba Bruges Cairns Derby Elba
""".split()
ADJECTIVES = """
Silent Golden Broken Hidden Wild Distant Crimson Hollow Bright Frozen Little Iron Lost Secret
Burning Quiet Final Northern Royal Grand
""".split()
NOUNS = """
Garden Mirror Harvest Shadow Letter Winter Tide Crown Orchard Lantern Voyage Storm Echo Meadow
Compass Anchor Falcon Willow Ember Summit Canyon Atlas Comet Maple Otter Pearl
""".split()
TOPICS = """
Algebra Logistics Finance Robotics Ethics Design Security Statistics Welding Pottery Optics Geology
Nutrition Planning Auditing Drawing Saffron Ginger Cedar Tundra Savanna Fever Asthma Violin Banjo
Sauna Parking Payroll Training Genetics
""".split()
_SYLLABLES = "ba do ki lu mer nor pa qui ras sel tor ul ven wyn zan cor fen gal hal ja".split()


def word(chance):
    return "".join(chance.choices(_SYLLABLES, k=chance.choice((2, 2, 3)))).title()


def name(kind, chance):
    pick = chance.choice
    made = word(chance)
    choices = {
        "person": [f"{pick(FIRST)} {pick(LAST)}"] * 4 + [f"{pick(FIRST)} {made}"],
        "place": [pick(PLACES)] * 3
        + [made, f"{pick(('New', 'North', 'South', 'West', 'San'))} {pick(PLACES)}"],
        "title": [
            f"The {pick(ADJECTIVES)} {pick(NOUNS)}",
            f"{pick(ADJECTIVES)} {pick(NOUNS)}",
            f"{pick(NOUNS)} of {pick(PLACES)}",
            pick(NOUNS),
        ],
        "firm": [
            f"{pick(NOUNS)} {pick(('Group', 'Works', 'House', 'United', 'Ltd', 'Inc'))}",
            f"{pick(LAST)} and {pick(LAST)}",
            made,
            made,
        ],
        "award": [f"{pick(LAST + PLACES)} {pick(('Cup', 'Medal', 'Forum', 'Open', 'Trophy'))}"],
        "goods": [f"{made} {pick(NOUNS)}", f"{pick(NOUNS)} {pick('XZRM')}{chance.randint(1, 900)}"],
        "topic": [pick(TOPICS)] * 3 + [f"{pick(ADJECTIVES)} {pick(TOPICS)}"],
        "pet": [pick(NOUNS), made],
        "code": [f"{pick('ABKLQTX')}{pick(('', 'R', '-'))}{chance.randint(10, 9999)}"],
    }
    return pick(choices[kind])
