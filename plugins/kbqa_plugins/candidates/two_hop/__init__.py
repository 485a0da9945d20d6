from kbqa_plugins.candidates.two_hop.generator import TwoHop as TwoHop
