from kbqa_plugins.generators.templates.generator import Templates as Templates
