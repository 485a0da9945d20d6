"""English words that carry grammar, not content."""

_WORDS = """
a about above after all also am among an and another any are as at be been before being below
between both but by can could did do does during each either for from had has have having he her
here hers him his how i if in into is it its many me much my no nor not of off on one only onto or
other our out over s same shall she should so some such than that the their them then there these
they this those through to under until up upon us was we were what when where whether which while
who whom whose why will with within without would you your
find give identify list name named called show tell please
"""
STOP_WORDS = frozenset(_WORDS.split())
