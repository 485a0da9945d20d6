from kbqa_plugins.searches.reranking.search import Reranking as Reranking
