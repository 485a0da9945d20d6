"""Graphs as people have them, and what forms must give on them. Each kind of fault has two."""

from helpers import CASES, PREFIXES, write

WIKIDATA = """
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix p: <http://www.wikidata.org/prop/> . @prefix ps: <http://www.wikidata.org/prop/statement/> .
@prefix wikibase: <http://wikiba.se/ontology#> . @prefix schema: <http://schema.org/> .
"""
OWN = {
    "family": """
        :parentOf owl:inverseOf :childOf . :motherOf rdfs:subPropertyOf :parentOf .
        :parentOf rdfs:subPropertyOf :relativeOf . :marriedTo a owl:SymmetricProperty .
        :spouse owl:equivalentProperty :marriedTo . :shoeSize rdfs:subPropertyOf :size .
        :eva a :Person; rdfs:label "Eva"; :motherOf :tom; :marriedTo :max; :shoeSize 38 .
        :tom a :Person; rdfs:label "Tom"; :size 30 . :max a :Person; rdfs:label "Max" .
        :liv a :Person; rdfs:label "Liv"; :childOf :eva; :spouse :ole . :ole rdfs:label "Ole" .""",
    "fleet": """
        :Lorry owl:equivalentClass :Truck . :Truck rdfs:subClassOf :Vehicle .
        :Tanker rdfs:subClassOf [ owl:intersectionOf ( [ a owl:Restriction ] :Lorry ) ] .
        :Vehicle owl:equivalentClass [ owl:unionOf ( :Truck :Van ) ] .
        :a a :Lorry; rdfs:label "Alpha"; :load 3 . :b a :Truck; rdfs:label "Beta"; :load 5 .
        :c a :Tanker; rdfs:label "Gamma"; :load 9 . :d a :Van; rdfs:label "Delta"; :load 1 .""",
    "models": """
        :A320 a owl:Class; rdfs:subClassOf :Airliner; rdfs:label "A320"; :seats 180 .
        :E190 a owl:Class; rdfs:subClassOf :Airliner; rdfs:label "E190"; :seats 100 .
        :one a :A320; rdfs:label "City of Ghent"; :built 2011 .
        :two a :E190; rdfs:label "City of Graz"; :built 2015 .""",
    "units": """
        @prefix u: <http://qudt.org/vocab/unit/> .
        :a a :T; rdfs:label "Ash"; :span "12.5"^^u:M; :mass "900 kg"; :fee "$1,200";
            :cost "5"^^:euro .
        :b a :T; rdfs:label "Box"; :span "9"^^u:M; :mass "1,050 kg"; :fee "$80"; :cost "7"^^:yen .
        :c a :T; rdfs:label "Cod"; :span 11; :mass "75.5 kg"; :fee "$300.50"; :cost "6"^^:yen .""",
    "clocks": """
        :a a :T; rdfs:label "Ash"; :runs "PT90M"^^xsd:duration; :at "8:30"; :cooks "PT5M";
            :lasts "P1Y"^^xsd:duration .
        :b a :T; rdfs:label "Box"; :runs "PT2H"^^xsd:duration; :at "17:05"; :cooks "PT1H10M";
            :lasts "P40D"^^xsd:duration .
        :c a :T; rdfs:label "Cod"; :runs "P1DT1S"^^xsd:duration; :at "12:00:30";
            :cooks "PT45M" .""",
    "numbers": """
        :a a :T; rdfs:label "Ash"; :tweet 1445078208190291968; :dial "0049"; :build "3.9";
            :seen "2023-05-01 08:00"; :born "1980-02"; :limit "INF"^^xsd:float; :n " 12"^^xsd:int .
        :b a :T; rdfs:label "Box"; :tweet 1445078208190291969; :dial "49"; :build "3.10";
            :seen "2023-05-01 17:30"; :born "1979-3-1"; :limit "3"^^xsd:float; :n 7 .
        :c a :T; rdfs:label "Cod"; :tweet 1445078208190291967; :dial "33"; :build "3.1" .""",
    "mountains": WIKIDATA
    + """
        wd:P2044 a wikibase:Property; rdfs:label "elevation"@en, "Höhe"@de;
            wikibase:directClaim wdt:P2044; wikibase:claim p:P2044 .
        wd:Q8502 rdfs:label "mountain"@en . wd:Q8072 rdfs:label "volcano"@en; wdt:P279 wd:Q8502 .
        wd:Q1 a wikibase:Item; wdt:P31 wd:Q8072; rdfs:label "Etna"@mul, "Aetna"@la; wdt:P2044 3357;
            p:P2044 :s1; schema:version 7 .
        :s1 a wikibase:Statement; ps:P2044 3357; wikibase:rank wikibase:NormalRank .
        wd:Q2 a wikibase:Item; wdt:P31 wd:Q8502; rdfs:label "Eiger"@en, "Eigers"@mul;
            wdt:P2044 3967 .""",
    "thesaurus": """
        @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        :c1 a skos:Concept; xl:prefLabel [ xl:literalForm "metals"@en ],
            [ xl:literalForm "Metalle"@de ] .
        :c2 a skos:Concept; skos:broader :c1; xl:prefLabel [ xl:literalForm "iron"@en ];
            xl:altLabel [ xl:literalForm "ferrum"@en ] .""",
    "recipes": """
        [] a :Recipe; rdfs:label "Pea Soup"; :by [ a :Cook; rdfs:label "O'Neil (Jr.)" ]; :serves 4 .
        [] a :Recipe; rdfs:label "Rye Bread"; :by [ a :Cook; rdfs:label "O'Neil (Jr.)" ];
            :serves 8 .""",
    "w3": """
        @prefix w: <http://www.w3.org/2001/sw/examples/zoo#> .
        w:LittleLeo a w:Lion; w:keptBy w:AnnLee . w:BigBen a w:Bear; w:keptBy w:BobRay .""",
}

# The graph, a form, and its answers by their local names.
AFTER_INIT = [
    ("inverse", "(JOIN (R :hasPoint) :ahu1)", "s1 s2"),
    ("inverse", "(JOIN (R :feeds) :ahu1)", "box1 box2"),
    ("inverse", "(JOIN (R :nextTo) :ahu1)", "ahu2 ahu3"),
    ("inverse", "(JOIN :isPointOf :ahu2)", "s3"),
    ("family", "(JOIN :childOf :eva)", "liv tom"),
    ("family", "(JOIN (R :relativeOf) :eva)", "liv tom"),
    ("family", "(JOIN (R :motherOf) :eva)", "tom"),
    ("family", "(JOIN (R :marriedTo) :ole)", "liv"),
    ("family", "(ARGMAX :Person :size)", "eva"),
    ("equivalent", "(COUNT :Sensor)", "3"),
    ("fleet", "(COUNT :Vehicle)", "4"),
    ("fleet", "(AND :Truck :Lorry)", "a b c"),
    ("wikidata", "(COUNT wd:Q1)", "2"),
    ("wikidata", "(JOIN (R wdt:P1476) wd:Q12)", "Salt_Road"),
    ("mountains", "(ARGMIN wd:Q8502 wdt:P2044)", "Q1"),
]
ALWAYS = [
    ("punned", "(JOIN (R :lifespan) :Beagle)", "13"),
    ("punned", "(JOIN (R :weight) :Beagle)", "10"),
    ("models", "(JOIN (R :seats) :E190)", "100"),
    ("currency", "(ARGMAX :Firm :revenue)", "a"),
    ("currency", "(gt :revenue 10000000)", "a c"),
    ("units", "(ARGMAX :T :span)", "a"),
    ("units", "(ARGMAX :T :mass)", "b"),
    ("units", "(lt :fee 1000)", "b c"),
    ("units", "(JOIN :mass 900)", "a"),
    ("duration", "(ARGMAX :Task :delay)", "c"),
    ("duration", "(ARGMIN :Task :starts)", "c"),
    ("duration", "(gt :delay PT48H^^xsd:duration)", "a c"),
    ("clocks", "(ARGMIN :T :runs)", "a"),
    ("clocks", "(JOIN :runs PT120M^^xsd:duration)", "b"),
    ("clocks", "(ge :at 12:00:00^^xsd:time)", "b c"),
    ("clocks", "(ARGMAX :T :cooks)", "b"),
    ("clocks", "(ARGMAX :T :lasts)", "a"),
    ("codes", "(JOIN ex:serial 4000123412341235^^xsd:integer)", "fir"),
    ("values", "(JOIN ex:big 9007199254740993)", "b"),
    ("values", "(JOIN ex:acct 12345678901234567891)", "b"),
    ("numbers", "(JOIN :tweet 1445078208190291968)", "a"),
    ("numbers", "(ARGMAX :T :tweet)", "b"),
    ("numbers", "(lt :tweet 1445078208190291968)", "c"),
    ("codes", "(JOIN ex:version 1.10)", "juniper"),
    ("postcode", "(JOIN :postcode 06800)", "a"),
    ("postcode", "(JOIN :release 1.1)", "b"),
    ("numbers", "(JOIN :dial 49)", "b"),
    ("numbers", "(JOIN :build 3.10)", "b"),
    ("blank", "(JOIN (R s:name) (ARGMAX s:Movie s:datePublished))", "Cold_Harbour"),
    ("values", "(ARGMAX ex:T ex:day)", "b"),
    ("values", "(ARGMAX ex:T ex:ts)", "b"),
    ("values", "(ARGMAX ex:T ex:sp)", "b"),
    ("values", "(ARGMAX ex:T ex:x)", "b"),
    ("values", "(ARGMAX ex:T ex:pad)", "a"),
    ("codes", "(lt ex:installed 2011-06-01^^xsd:date)", "alder birch"),
    ("codes", "(ARGMIN ex:Server ex:checked)", "alder"),
    ("numbers", "(ARGMAX :T :seen)", "b"),
    ("numbers", "(ARGMAX :T :born)", "a"),
    ("numbers", "(ARGMIN :T :born)", "b"),
    ("clocks", "(ARGMIN :T :at)", "a"),
    ("numbers", "(WITHIN :seen 2023-05-01)", "a b"),
    ("numbers", "(AFTER :born 1979)", "a"),
    ("year", "(JOIN (R rdfs:label) (WITHIN :birthDate 1996))", "Bob_Ray"),
    ("year", "(JOIN (R rdfs:label) (AFTER :birthDate 1996))", "Cy_Poe"),
    ("numbers", "(DESC :T :tweet)", "b a c"),
    ("units", "(SUM :T :fee)", "1580.5"),
    ("clocks", "(DESC :T :at)", "b c a"),
    ("recipes", "(DESC :Recipe :serves)", "_:named:Rye%20Bread _:named:Pea%20Soup"),
    ("numbers", "(ARGMAX :T :limit)", "a"),
    ("numbers", "(ARGMAX :T :n)", "a"),
    ("blank", "(JOIN s:director _:named:Ann%20Lee)", "_:named:Salt%20Road"),
    ("recipes", "(JOIN (R :serves) (JOIN :by _:named:O%27Neil%20%28Jr.%29))", "4 8"),
]


def graph_file(name):
    return write(f"{name}.ttl", PREFIXES + OWN[name]) if name in OWN else CASES / f"{name}.ttl"


def local_names(answers):
    return " ".join(a.rpartition("/")[2].rpartition("#")[2].replace(" ", "_") for a in answers)
