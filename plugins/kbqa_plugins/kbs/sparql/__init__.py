from kbqa_plugins.kbs.sparql.backend import Sparql as Sparql
