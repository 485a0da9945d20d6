"""Draws questions that should be declined."""

from noun_phrases import NounPhraseWriter
from worlds import ATTRIBUTES, WORLDS

from kbqa_plugins.generators.templates.choosing import split
from kbqa_plugins.generators.templates.english import plural

SMALL_TALK = (
    "hello|hiya everyone|morning all|thanks a lot|thank you|how are you|who are you|"
    "what can you do|help|say something funny|what is the weather like today|what time is it|"
    "bye|ok|never mind|"
    "are you a robot|what is the meaning of life|how do i boil an egg|write a poem about spring|"
    "sing me a song|what is 2 plus 2|who won the election|translate this into French|"
    "that was wrong|good night|what day is it|where can i get lunch|how does this work|"
    "nice to meet you|what's up|test|do you like pizza|can you help me|i am bored|"
    "will it rain tomorrow|set an alarm for 7|what is your name|how do i reset my password|"
    "cheers mate|have a nice weekend|lol|great job"
)
_BEYOND = (
    "why is {name} so {adjective}|why do {things} have a {noun}|"
    "what will the {noun} of {name} be next year|"
    "delete {name}|change the {noun} of {name} to 5|add a new one to the {things}|"
    "should i choose {name}|explain {things} to me|how do i become {adjective}|"
    "what do you think of {name}|"
    "draw a chart of {things}|forecast the {noun} of {things}|why did the {noun} drop|"
    "is {noun} correlated with {other}|how can we improve the {noun} of {things}|"
    "which {things} are likely to be {adjective}|standard deviation of the {noun} of {things}|"
    "send an email to {name}"
)
_CLASS_NOUNS = [row.split(";")[0] for world in WORLDS.values() for row in world["classes"]]
_ROLE_NOUNS = [row.split(";")[5] for world in WORLDS.values() for row in world["links"]]


class UnanswerableWriter(NounPhraseWriter):
    def unanswerable(self, kind):
        name, things = self.named(kind)[1], self.noun_phrase(kind, [])
        if self.maybe(0.22):
            return None, self.pick(SMALL_TALK)
        if self.maybe(0.25):
            nouns = [self.noun_for(self.attribute(kind, "range")) for _ in range(2)]
            words = {
                "noun": nouns[0],
                "other": nouns[1],
                "adjective": self.pick("good|popular|famous|bad"),
            }
            return None, self.pick(_BEYOND).format(name=name, things=things, **words)
        if self.maybe(0.45):
            return None, self._of_another_world(name, things)
        noun = self._foreign(entry.get("nouns", "") for entry in ATTRIBUTES.values())
        return None, self.pick(
            f"what is the {noun} of {name}|{name}'s {noun}|list {things} with their {noun}|"
            f"which {things} have the highest {noun}|{things} by {noun}|average {noun} of {things}|"
            f"total {noun} {self.pick('by month|last year|in 2024')}|how many {things} per {noun}"
        )

    def _of_another_world(self, name, things):
        """It asks for a class or a role that this one lacks."""
        noun = self._foreign(_CLASS_NOUNS if self.maybe(0.6) else _ROLE_NOUNS)
        many = plural(noun)
        return self.pick(
            f"which {many} are in {name}|how many {many} does {name} have|list all {many}|"
            f"how many {many} are there|{many} of {name}|what is the largest {noun} in {name}|"
            f"who is the {noun} of {name}|what is {name}'s {noun}|which {things} have a {noun}|"
            f"which {noun} has the most {things}|does {name} have a {noun}"
        )

    def _foreign(self, entries):
        """A noun of an entry that has no word in common with this world."""
        had = set()
        for kind in self.graph.kinds.values():
            texts = [*kind.nouns, *(noun for link in kind.links for noun in link.nouns)]
            texts += [text for a in kind.attributes for text in (a.label, *a.said("nouns"))]
            had.update(word for text in texts for word in text.split())
        fitting = (e for e in entries if split(e) and had.isdisjoint(e.replace("|", " ").split()))
        return self.pick(self.pick(fitting))
