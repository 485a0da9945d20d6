"""Draws questions that should be declined."""

from phrases import Phrases
from worlds import ATTRIBUTES, choices

_SMALL_TALK = (
    "hello|hi there|good morning|thanks a lot|thank you|how are you|who are you|what can you do|"
    "help|tell me a joke|what is the weather like today|what time is it|bye|ok|never mind|"
    "are you a robot|what is the meaning of life|how do i boil an egg|write a poem about spring|"
    "sing me a song|what is 2 plus 2|who won the election|translate this into French|"
    "that was wrong|good night|what day is it|where can i get lunch|how does this work|"
    "nice to meet you|what's up|test|do you like pizza|can you help me|i am bored|"
    "will it rain tomorrow|set an alarm for 7|what is your name|how do i reset my password|"
    "cheers mate|have a nice weekend|lol|great job"
)
_BEYOND = (
    "why is {name} so {adjective}|why do {things} have a {noun}|"
    "what will the {noun} of {name} be next year|what percentage of {things} are {adjective}|"
    "delete {name}|change the {noun} of {name} to 5|add a new one to the {things}|"
    "should i choose {name}|explain {things} to me|how do i become {adjective}|"
    "what is the ratio of {noun} to {other} for {name}|what do you think of {name}|"
    "draw a chart of {things}|what is the difference in {noun} between {name} and {second}|"
    "what is the median {noun} of {things}|which of the {things} has the second highest {noun}|"
    "send an email to {name}"
)


class Unanswerable(Phrases):
    def unanswerable(self, kind):
        name, things = self.named(kind)[1], self.noun_phrase(kind, [])
        if self.maybe(0.35):
            return None, self.pick(_SMALL_TALK)
        if self.maybe(0.35):
            nouns = [self.noun_for(self.attribute(kind, "range")) for _ in range(2)]
            words = {
                "noun": nouns[0],
                "other": nouns[1],
                "adjective": self.pick("good|popular|famous|bad"),
            }
            return None, self.pick(_BEYOND).format(
                name=name, second=self.named(kind)[1], things=things, **words
            )
        had = {
            w
            for k in self.world.kinds.values()
            for a in k.attributes
            for w in (a.label, *a.said("nouns"))
        }
        had |= {
            w
            for k in self.world.kinds.values()
            for link in k.links
            for w in (*link.nouns, *k.nouns)
        }
        entry = self.pick(
            e for e in ATTRIBUTES.values() if "nouns" in e and had.isdisjoint(choices(e["nouns"]))
        )
        noun = self.pick(entry["nouns"])
        return None, self.pick(
            f"what is the {noun} of {name}|{name}'s {noun}|list {things} with their {noun}|"
            f"which {things} have the highest {noun}"
        )
