from kbqa_plugins.searches.transduction.search import Transduction as Transduction
