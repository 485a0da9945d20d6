from kbqa_plugins.candidates.extended.generator import Extended as Extended
