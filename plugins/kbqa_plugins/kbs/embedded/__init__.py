from kbqa_plugins.kbs.embedded.backend import Embedded as Embedded
