import numpy as np
import pytest

import kbqa
from helpers import PREFIXES, write
from kbqa.answering.system import System
from kbqa.evaluation.matching import match_key
from kbqa.forms import parse
from kbqa.interfaces import Schedule, Training
from kbqa.spec.loading import SpecSource
from kbqa.values import Question
from kbqa_plugins.common.english.cues import cued_functions
from kbqa_plugins.models.matcher.agreement import agreement
from kbqa_plugins.models.matcher.ensemble import Ensemble
from kbqa_plugins.models.matcher.examples import RankingExample
from kbqa_plugins.models.matcher.memory import QuestionMemory
from kbqa_plugins.models.matcher.objective import Objective
from kbqa_plugins.models.matcher.scoring import PlattScaling

FILMS = """
:m.1 a :f.film; rdfs:label "Dune"; :f.director :m.3; :f.runtime 155; :f.country :m.5 .
:m.2 a :f.film; rdfs:label "Arrival"; :f.director :m.3; :f.runtime 116; :f.country :m.6 .
:m.3 a :f.person; rdfs:label "Denis"; :f.birthplace :m.4 .
:m.4 a :f.town; :f.within :m.5 .
:m.5 a :f.land; rdfs:label "Canada" .
:m.6 a :f.land; rdfs:label "Peru" .
"""


@pytest.mark.parametrize(
    ("question", "form"),
    [
        ("Dune", "(JOIN (R f.runtime) m.1)"),
        ("Dune", "(JOIN (R f.within) (JOIN (R f.birthplace) (JOIN (R f.director) m.1)))"),
        ("Denis Canada", "(AND (JOIN f.director m.3) (JOIN f.country m.5))"),
        ("longest runtime", "(JOIN (R f.director) (ARGMAX f.film f.runtime))"),
        ("over 120", "(gt f.runtime 120^^http://www.w3.org/2001/XMLSchema#integer)"),
    ],
)
def test_extended_candidates_reach_past_two_hops(question, form):
    write("d/kb.ttl", PREFIXES + FILMS)
    changes = {"kb.namespace": "http://example.org/", "search.candidates.beam": 40}
    source = SpecSource.read("best").overridden("d", overrides=changes | {"linker.use": "aqqu"})
    system, asked = System(source.validated(), source.registry), Question("1", question)
    context = system.context(asked, system.link(asked, system.spec.linker), None)
    generator, schema = (
        system.env.build(system.spec.search.options.candidates),
        system.env.kb.schema,
    )
    wanted = match_key(parse(form), schema)
    assert wanted in {match_key(found, schema) for found in generator.generate(context)}


def test_extended_candidates_work_with_seq2seq(spec):
    run = kbqa.run(spec, overrides={"search.candidates.use": "extended"}, limit=8)
    assert run.metrics["failed"] == 0 and run.metrics["recall"]["candidates"] > 0


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("weighs at least 5", "ge"),
        ("no more than 5", "le"),
        ("less than or equal to 5", "le"),
        ("fewer seats than 5", "lt"),
        ("the least weight", "ARGMIN"),
        ("how many are there", "COUNT"),
    ],
)
def test_cues(text, function):
    assert cued_functions(text, [(len(text) - 1, len(text))]) == {function}


def test_only_the_first_cue_feature_tells_strict_from_loose():
    strict, loose, opposite = (agreement((name,), frozenset({"lt"})) for name in ("lt", "le", "gt"))
    assert (strict[0], loose[0]) == (1, 0)
    assert strict[1:] == loose[1:] != opposite[1:]


@pytest.fixture
def joint(tmp_path):
    """Untrained, and keeping every span."""
    extra = """:m.7 rdfs:label "Arrival Hall"; :f.mail "arrival.desk@example.org" ."""
    write("d/kb.ttl", PREFIXES + FILMS + extra)

    def build(**options):
        linker = {"use": "joint", "min_chance": 0, **options}
        changes = {"kb.namespace": "http://example.org/", "linker": linker}
        source = SpecSource.read("best").overridden("d", overrides=changes)
        system = System(source.validated(), source.registry)
        built = system.env.build(system.spec.linker)
        built.fit(Training([], [], Schedule(), 0, tmp_path, context=None))
        return built

    return build


def test_a_whole_name_outweighs_part_of_another_and_an_address_has_no_parts(joint):
    links = joint().link(Question("1", "how long are arrivals"))
    scores = {link.id: link.score for link in links.entities}
    assert scores["m.2"] > 50 * scores["m.7"] > 0
    assert not links.literals


def test_mistakes_for_training_change_a_chance_repeatably(joint):
    question = Question("1", "did denis make dune in peru")
    erring = joint(mistakes=1)
    assert erring.link(question) == erring.link(question) != joint().link(question)


def test_calibration_corrects_overconfidence():
    chance = np.random.default_rng(0)
    calibration = PlattScaling.fitted([(0.99, chance.random() < 0.7) for _ in range(500)])
    assert calibration(0.99) == pytest.approx(0.7, abs=0.05)


def example_of(system, text):
    question, matcher = Question("1", text), system.env.build(system.spec.model)
    context = system.context(question, system.link(question, system.spec.linker), None)
    scoring = matcher.scoring(context)
    candidates = system.env.build(system.spec.search.options.candidates).generate(context)
    features = scoring.featurizer.features(scoring.shapes(candidates))
    return RankingExample(scoring.featurizer.words, features, None, None)


def test_an_ensemble_in_numpy_gives_what_each_member_gives_a_padded_batch_in_torch(tmp_path):
    write("d/kb.ttl", PREFIXES + FILMS)
    changes = {"kb.namespace": "http://example.org/", "linker.use": "aqqu"}
    source = SpecSource.read("best").overridden("d", overrides=changes)
    system = System(source.validated(), source.registry)
    system.env.build(system.spec.model).fit(Training([], [], Schedule(epochs=0), 0, tmp_path, None))
    texts = ["which longest films did Denis make in Peru?", "Dune", "over 120"]
    examples, common = [example_of(system, text) for text in texts], ["which", "in"]
    members, expected = [], 0
    for _ in range(2):
        objective = Objective(common, {}, examples[0])
        objective.layers.eval()
        scores, no_form = objective.scores(examples)
        expected += (scores - no_form[..., None]).detach().numpy()
        members.append(objective.layers.as_arrays())
    weights = {name: np.stack([each[name] for each in members]) for name in members[0]}
    ensemble = Ensemble(weights, common, "")
    for example, own in zip(examples, expected, strict=True):
        found = ensemble.scores(ensemble.encode(example.words), example.features)
        assert len(found) > 3 and found == pytest.approx(own[: len(found)], abs=1e-4)


def test_a_large_memory_finds_the_nearest_questions_in_a_part_of_it():
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(300, 32)).repeat(100, 0) + 0.3 * chance.normal(size=(30_000, 32))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    memory = QuestionMemory(vectors, [[str(number)] for number in range(len(vectors))])
    for vector in vectors[::3001]:
        nearest = set(map(str, np.argsort(-(vectors @ vector))[:20]))
        assert nearest <= memory.recall(vector).keys() and len(memory._searched(vector)[0]) < 4000
