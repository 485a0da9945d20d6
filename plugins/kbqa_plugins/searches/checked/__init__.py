from kbqa_plugins.searches.checked.search import Checked

__all__ = ["Checked"]
